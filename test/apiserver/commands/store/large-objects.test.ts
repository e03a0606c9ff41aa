import { mock } from 'node:test';
import { expect } from 'chai';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { indexEntry } from '../../../../src/apiserver/storage/backends/writes.js';
import { dropLogThrough } from '../../../../src/apiserver/storage/backup/check-log.js';
import { RecordView } from '../../../../src/apiserver/storage/records/record.js';
import { Store } from '../../../../src/apiserver/storage/store.js';
import { headOf, stateOf } from '../../../../src/testing/backend-contract/subject.js';
import { usePostgres } from '../../../support/postgres.js';
import {
  largeShelf,
  manyNames,
  putShelves,
  servedFrom,
  serverOn,
  shelf,
  shelfKey,
  signal,
  stateAt,
  store,
  storeOk,
  usePlaces,
  using,
} from './support.js';
import { apiWithPlainBackend } from './tamper.js';

describe('the store commands, with bodies and an index', () => {
  const { path, level, keys } = usePlaces();
  const postgres = usePostgres();
  afterEach(() => mock.restoreAll());

  const labelled = (object, colour) => ({ ...object, metadata: { ...object.metadata, labels: { colour } } });
  const put = (url, shelves, options = {}) => using(serverOn(url, options), (server) => putShelves(server, shelves));
  const assorted = () => [
    labelled(shelf('a'), 'red'),
    labelled(largeShelf('b'), 'red'),
    largeShelf('c'),
    largeShelf('d'),
  ];

  /** With no history left to keep a body alive. Gives the number of index entries. */
  async function expectConsistent(url, ...flags) {
    const entries = await using(openBackend(url), async (backend) => {
      await dropLogThrough(backend, (await headOf(backend)).revision);
      const { objects } = await stateOf(backend);
      const expected = objects.flatMap(({ key, bytes }) =>
        RecordView.of(bytes).terms.map((term) => indexEntry(term, key)),
      );
      expect((await backend.reader.index([['', '\x7f']], 10_000)).found).to.deep.equal([expected.sort()]);
      return expected.length;
    });
    expect(await storeOk(['verify', '--storage', url, ...flags])).to.match(
      /is sound: .*\nIts log holds 0 changes.*\n$/,
    );
    return entries;
  }

  async function copyUntilRetirement(from, to) {
    const prototype = await using(openBackend(from), Object.getPrototypeOf);
    mock.method(prototype, 'retire', () => Promise.reject(new Error('died')), { times: 1 });
    expect((await store(['copy', '--from', from, '--to', to])).error).to.equal('died');
  }

  for (const [name, newStore] of Object.entries({ level, PostgreSQL: () => postgres().createDatabase() })) {
    describe(`on ${name}`, () => {
      it('restore and copy into a store whose own past had bodies with the same ids', async () => {
        const [from, file, targets] = [level(), path(), [await newStore(), await newStore()]];
        await put(from, assorted());
        for (const target of targets) {
          await put(target, assorted());
          await using(serverOn(target), (server) =>
            server.transact((tx) => ['a', 'b', 'c', 'd'].forEach((each) => tx.delete(shelfKey(each))), { signal }),
          );
        }
        const served = await servedFrom(from);
        await storeOk(['backup', file, '--storage', from]);
        await storeOk(['restore', file, '--storage', targets[0], '--yes']);
        await storeOk(['copy', '--from', from, '--to', targets[1]]);
        for (const target of targets) {
          expect(await expectConsistent(target)).to.be.at.least(2);
          expect(await servedFrom(target)).to.deep.equal(served);
        }
      });

      it('copy catches up with a kept, a replaced and a deleted body, and writes nothing else', async () => {
        const [from, to, shelves] = [await newStore(), await newStore(), assorted()];
        await put(from, [...shelves, ...manyNames(1500).map((each) => shelf(each))]);
        await copyUntilRetirement(from, to);
        await put(from, [labelled(shelves[1], 'blue'), largeShelf('c'), largeShelf('e')]);
        await using(serverOn(from), (server) => server.transact((tx) => tx.delete(shelfKey('d')), { signal }));

        const prototype = await using(openBackend(to), Object.getPrototypeOf);
        const [{ append }, written] = [prototype, []];
        mock.method(prototype, 'append', function (after, build) {
          return append.call(this, after, (missed) => {
            const batch = build(missed);
            written.push(...batch.changes.map(({ key, after }) => `${after ? '+' : '-'}${key.split('/').at(-1)}`));
            return batch;
          });
        });
        await storeOk(['copy', '--from', from, '--to', to]);
        expect(written).to.deep.equal(['-b', '-c', '-d', '+b', '+c', '+e']);
        await expectConsistent(to);
        expect((await stateAt(to)).objects).to.deep.equal((await stateAt(from)).objects);
      });

      it('copy finishes after dying at any write while it catches up', async () => {
        for (let writes = 0, error = 'died'; error === 'died'; writes++) {
          const [from, to, shelves] = [level(), await newStore(), assorted()];
          await put(from, shelves);
          await copyUntilRetirement(from, to);
          await put(from, [labelled(shelves[1], 'blue')]);
          const prototype = await using(openBackend(to), Object.getPrototypeOf);
          let left = writes;
          for (const method of ['append', 'compact']) {
            const original = prototype[method];
            mock.method(prototype, method, function (...args) {
              return left-- > 0 ? original.apply(this, args) : Promise.reject(new Error('died'));
            });
          }
          ({ error } = await store(['copy', '--from', from, '--to', to]));
          mock.restoreAll();
          if (error !== undefined) await storeOk(['copy', '--from', from, '--to', to]);
          await expectConsistent(to);
          expect((await stateAt(to)).objects).to.deep.equal((await stateAt(from)).objects);
        }
      }).timeout(60_000);

      it('copy goes to a backend with no reader and back, and migrate indexes what that one wrote', async () => {
        const [api, from, back] = [apiWithPlainBackend(), await newStore(), await newStore()];
        await put(from, assorted());
        const served = await servedFrom(from);
        await storeOk(['copy', '--from', from, '--to', 'plain:one'], { api });
        expect(await servedFrom('plain:one', { api })).to.deep.equal(served);
        await put('plain:one', [labelled(largeShelf('c'), 'green')], { api });
        expect(await storeOk(['verify', '--storage', 'plain:one'], { api })).to.include('is sound: 4 objects');
        const changed = await servedFrom('plain:one', { api });

        await storeOk(['copy', '--from', 'plain:one', '--to', back], { api });
        const entries = await expectConsistent(back);
        expect(await servedFrom(back)).to.deep.equal(changed);
        await storeOk(['migrate', '--storage', back]);
        expect(await expectConsistent(back)).to.be.above(entries);
      });

      it('migrate puts bodies under the new key, and leaves none under the old', async () => {
        const url = await newStore();
        await put(url, assorted(), { config: await keys('old') });
        const flag = '--encryption-provider-config';
        expect(await storeOk(['migrate', '--storage', url, flag, await keys('new', 'old')])).to.include(
          'Rewrote 4 of 4',
        );
        const oldBodies = await using(openBackend(url), ({ reader }) =>
          Promise.all([3, 4, 5].map((id) => reader.body(id))),
        );
        expect(oldBodies).to.deep.equal([undefined, undefined, undefined]);
        await expectConsistent(url, flag, await keys('new'));
      });

      it('migrate leaves a sound store when it dies half way, and the next run does the rest', async () => {
        const url = await newStore();
        await put(
          url,
          manyNames(600).map((each) => labelled(shelf(each, { version: 'v1beta1' }), 'red')),
          { version: 'v1beta1' },
        );
        const { transact } = Store.prototype;
        let left = 300;
        mock.method(Store.prototype, 'transact', function (...args) {
          return left-- > 0 ? transact.apply(this, args) : Promise.reject(new Error('died'));
        });
        expect((await store(['migrate', '--storage', url])).error).to.equal('died');
        mock.restoreAll();
        const [, outdated] = /would rewrite (\d+)/.exec(await storeOk(['verify', '--storage', url]));
        expect(Number(outdated)).to.be.within(300, 344);
        expect(await storeOk(['migrate', '--storage', url])).to.include(`Rewrote ${outdated} of 600 objects.`);
        await expectConsistent(url);
      });
    });
  }

  it('carry an object of 64 MiB from level to PostgreSQL and back', async () => {
    const [stores, file] = [[level(), await postgres().createDatabase(), level()], path()];
    await put(stores[0], [largeShelf('a', 64 * 1024 * 1024)]);
    for (const step of [0, 1]) {
      await storeOk(['backup', file, '--storage', stores[step]]);
      await storeOk(['restore', file, '--storage', stores[step + 1], '--yes']);
    }
    expect(await storeOk(['verify', '--storage', stores[2]])).to.include('is sound: 1 object');
  }).timeout(180_000);
});
