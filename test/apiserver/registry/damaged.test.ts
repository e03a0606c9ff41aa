import { expect } from 'chai';
import { failureIn, namesIn, shelf, SHELVES, shelvesIn } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';
import { flipped, observedBackend, onEachBackend, TINY_CACHE } from '../../support/on-disk.js';

const UNSAFE = 'ignoreStoreReadErrorWithClusterBreakingPotential';
const BY_NAME = /^500 StorageReadError: the stored object "library.example.com\/shelves\/east\/b" cannot be read: /;
const onB = (change) => (record) => (record.key.endsWith('/east/b') ? change(record) : record);

const DAMAGE = {
  'a flipped bit': (backend) => (backend.tamper = onB((record) => ({ ...record, bytes: flipped(record.bytes) }))),
  'another revision': (backend) => (backend.tamper = onB((record) => ({ ...record, revision: record.revision + 64 }))),
  'a flipped bit in its body': (backend) => (backend.tamperBody = flipped),
  'a lost body': (backend) => (backend.tamperBody = () => undefined),
};

describe('a damaged object', () => {
  onEachBackend((createUrl) => {
    const start = useApiServers();
    let url, backend, server, verbs, deniedVerb;
    const authorizer = {
      authorize(_user, info) {
        verbs.push(info.verb);
        return info.verb === deniedVerb ? { kind: 'deny', reason: 'no' } : { kind: 'allow' };
      },
    };
    beforeEach(async () => {
      [verbs, deniedVerb] = [[], undefined];
      backend = await observedBackend((url = await createUrl()));
      server = await start({ backend, limits: TINY_CACHE, authorizer });
      const labels = { a: 'b' };
      await server.post(SHELVES, shelf('a', {}, { labels }));
      await server.post(
        SHELVES,
        shelf('b', { extra: { text: 'x'.repeat(100_000) } }, { labels, finalizers: ['x.io/f'] }),
      );
      await server.post(shelvesIn('west'), shelf('c'));
    });

    for (const [what, damage] of Object.entries(DAMAGE)) {
      it(`with ${what} answers 500 by name, is left out of no list, and can be deleted by an admin`, async () => {
        damage(backend);
        const replies = [
          await server.get(`${SHELVES}/b`),
          await server.patch(`${SHELVES}/b`, { spec: { title: 'x' } }),
          await server.delete(`${SHELVES}/b`),
          await server.get(SHELVES),
          await server.get(`${SHELVES}?labelSelector=a%3Db`),
        ];
        for (const reply of replies) expect(failureIn(reply)).to.match(BY_NAME);
        expect((await server.post(SHELVES, shelf('b'))).code).to.be.oneOf([409, 500]);
        expect((await server.get(`${SHELVES}/a`)).code).to.equal(200);
        expect(namesIn(await server.get(shelvesIn('west')))).to.deep.equal(['c']);

        expect((await server.delete(`${SHELVES}/b?${UNSAFE}=true`)).code).to.equal(200);
        expect(namesIn(await server.get(SHELVES))).to.deep.equal(['a']);
        expect(namesIn(await server.get(`${SHELVES}?labelSelector=a%3Db`))).to.deep.equal(['a']);
      });
    }

    it('that a scan does not find fails the list, paged or not', async () => {
      await server.post(SHELVES, shelf('d'));
      const { continue: token } = (await server.get(`${SHELVES}?limit=1`)).body.metadata;
      backend.tamper = onB(() => undefined);
      for (const query of ['', `?continue=${token}`]) {
        expect(failureIn(await server.get(SHELVES + query))).to.match(
          /^500 StorageReadError: the store has lost 1 of the objects/,
        );
      }
    });

    it('that the index lists and a read does not find fails a list by label', async () => {
      backend.tamper = onB(() => undefined);
      expect(failureIn(await server.get(`${SHELVES}?labelSelector=a%3Db`))).to.match(
        /^500 StorageReadError: the store's index lists ".*east\/b"/,
      );
    });

    it('fails no list by a label that it does not have, also once its kind is in memory', async () => {
      await server.store.close();
      backend = await observedBackend(url);
      DAMAGE['a flipped bit'](backend);
      server = await start({ backend });
      while ((await backend.during(() => server.get(SHELVES))).records > 0);
      expect(namesIn(await server.get(`${SHELVES}?labelSelector=a%3Dc`))).to.deep.equal([]);
      expect(failureIn(await server.get(`${SHELVES}?labelSelector=a%3Db`))).to.match(BY_NAME);
    });

    it('that has been deleted since the first page makes the client list again', async () => {
      const { continue: token } = (await server.get(`${SHELVES}?limit=1`)).body.metadata;
      DAMAGE['a flipped bit'](backend);
      await server.delete(`${SHELVES}/b?${UNSAFE}=true`);
      expect((await server.get(`${SHELVES}?continue=${token}`)).code).to.equal(410);
    });

    it('sends a watcher what came before it, and then makes it list again', async () => {
      backend.tamperBody = flipped;
      const events = await (await server.watch(`${SHELVES}?resourceVersion=1`)).rest();
      expect(events.map(({ type, object }) => `${type} ${object.metadata.name ?? object.code}`)).to.deep.equal([
        'ADDED a',
        'ERROR 410',
      ]);
    });

    it('takes a right of its own to delete, and no other option', async () => {
      backend.tamperBody = flipped;
      expect(failureIn(await server.delete(`${SHELVES}/b`, { [UNSAFE]: true, dryRun: ['All'] }))).to.match(
        /^422 .*together with .dryRun/,
      );
      deniedVerb = 'unsafe-delete-ignore-read-errors';
      expect((await server.delete(`${SHELVES}/b`, { [UNSAFE]: true })).code).to.equal(403);
      expect(verbs.slice(-2)).to.deep.equal(['delete', deniedVerb]);
      expect(server.store.count('library.example.com/shelves/east/')).to.equal(2);
    });

    it('is the only kind that can be deleted so', async () => {
      expect(failureIn(await server.delete(`${SHELVES}/b?${UNSAFE}=true`))).to.match(
        /^422 .*only for an object that cannot be read/,
      );
      expect((await server.delete(`${SHELVES}/z?${UNSAFE}=true`)).code).to.equal(404);
      expect((await server.delete(`${SHELVES}?${UNSAFE}=true`)).code).to.equal(422);
      expect(namesIn(await server.get(SHELVES))).to.deep.equal(['a', 'b']);
    });
  });
});
