import { randomBytes } from 'node:crypto';
import { mock } from 'node:test';
import { expect } from 'chai';
import { defineResource } from '../../../src/apiserver/index.js';
import { decodeDocument } from '../../../src/machinery/protobuf/envelope.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { AUTHORS, BETA_SHELVES, namesIn, shelf, SHELVES, shelvesIn } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';
import { observedBackend, onEachBackend, TINY_CACHE } from '../../support/on-disk.js';
import { signal } from '../storage/support/stores.js';

const METADATA_LIST = { accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' };
const nameAt = (index) => `s${String(index).padStart(4, '0')}`;
const large = (name, bytes, metadata) =>
  shelf(name, { extra: { text: randomBytes(bytes / 2).toString('hex') } }, metadata);

describe('a server whose objects are on disk', () => {
  onEachBackend((createUrl) => {
    const start = useApiServers();
    let url, backend, server;
    async function serve(options) {
      backend = await observedBackend(url);
      server = await start({ backend, limits: TINY_CACHE, ...options });
    }
    async function restart(options) {
      await server.store.close();
      await serve(options);
    }
    beforeEach(async () => {
      url = await createUrl();
      await serve();
    });

    async function stock(count, make) {
      for (let first = 0; first < count; first += 100) {
        const indexes = Array.from({ length: Math.min(100, count - first) }, (_, index) => first + index);
        const replies = await Promise.all(indexes.map((index) => server.post(SHELVES, make(nameAt(index), index))));
        expect(new Set(replies.map(({ code }) => code))).to.deep.equal(new Set([201]));
      }
    }
    const byTens = (name, index) =>
      shelf(
        name,
        { title: `t${index % 100}`, curator: `c${index % 100}` },
        { labels: { ten: `${index % 10}`, hundred: `${index % 100}` } },
      );

    async function select(query, path = SHELVES) {
      let names;
      const { records } = await backend.during(async () => (names = namesIn(await server.get(`${path}?${query}`))));
      return { names, records };
    }

    it('reads only the matches of a label or a selectable field, and every object for another field', async () => {
      await stock(300, byTens);
      const sevens = ['s0007', 's0107', 's0207'];
      expect(await select('labelSelector=hundred%3D7')).to.deep.equal({ names: sevens, records: 3 });
      expect(await select('labelSelector=ten%3D7,hundred+in+(7,8)')).to.deep.equal({ names: sevens, records: 3 });
      expect(await select('labelSelector=hundred%3D7', shelvesIn('west'))).to.deep.equal({ names: [], records: 0 });
      for (const path of [SHELVES, BETA_SHELVES]) {
        expect(await select('fieldSelector=spec.title%3Dt7', path)).to.deep.equal({ names: sevens, records: 3 });
      }
      expect(await select('fieldSelector=spec.curator%3Dc7')).to.deep.equal({ names: sevens, records: 300 });
    });

    it('finds an object with thousands of labels by any of them', async () => {
      const labels = Object.fromEntries(Array.from({ length: 6000 }, (_, index) => [`l${index}`, 'x']));
      await server.post(SHELVES, shelf('many', {}, { labels }));
      expect((await select('labelSelector=l5999%3Dx')).names).to.deep.equal(['many']);
      expect((await select('labelSelector=l5999%3Dy')).names).to.deep.equal([]);
    });

    it('scans for a field that has just become selectable, until it has reindexed, which no client notices', async () => {
      await stock(250, byTens);
      const versions = kinds.Shelf.versions.map((version) => ({
        ...version,
        selectableFields: version.name === 'v1' ? ['spec.curator'] : [],
      }));
      await restart({
        api: { ...libraryApi, admission: [], resources: [defineResource({ ...kinds.Shelf, versions })] },
      });
      const before = (await server.get(SHELVES)).body;
      const names = ['s0007', 's0107', 's0207'];
      expect(await select('fieldSelector=spec.curator%3Dc7')).to.deep.equal({ names, records: 250 });

      expect(await server.store.reindex(signal)).to.equal(250);
      expect(await server.store.reindex(signal)).to.equal(0);
      expect(await select('fieldSelector=spec.curator%3Dc7')).to.deep.equal({ names, records: 3 });
      expect((await server.get(SHELVES)).body.items).to.deep.equal(before.items);
      await server.delete(`${SHELVES}/s0001`);
      const [event] = await (
        await server.watch(`${SHELVES}?resourceVersion=${before.metadata.resourceVersion}`)
      ).take(1);
      expect([event.type, event.object.metadata.name]).to.deep.equal(['DELETED', 's0001']);
    });

    it('gives each page as it was at the first, whatever is written meanwhile, and after a restart', async () => {
      await stock(30, byTens);
      const all = (await server.get(SHELVES)).body.items;
      const [items, remaining] = [[], []];
      for (let token = ''; token !== undefined;) {
        const { body } = await server.get(`${SHELVES}?limit=10&continue=${token}`);
        items.push(...body.items);
        remaining.push(body.metadata.remainingItemCount);
        token = body.metadata.continue;
        await server.delete(`${SHELVES}/${nameAt(items.length + 3)}`);
        await server.post(SHELVES, shelf(`${nameAt(items.length)}x`));
        for (const index of [12, 14, 25])
          await server.patch(`${SHELVES}/${nameAt(index)}`, { spec: { title: `at ${items.length}` } });
        if (items.length === 20) await restart();
      }
      expect(items).to.deep.equal(all);
      expect(remaining).to.deep.equal([20, 10, undefined]);
    });

    it('ends a page that has looked for five seconds, and goes on from there', async () => {
      await stock(20, byTens);
      const now = performance.now.bind(performance);
      let laterMs = 0;
      backend.tamper = (record) => ((laterMs += 2000), record);
      const clock = mock.method(performance, 'now', () => now() + laterMs);
      const pages = [];
      try {
        for (let token = ''; token !== undefined;) {
          const page = await server.get(`${SHELVES}?fieldSelector=spec.curator%3Dc19&limit=1&continue=${token}`);
          pages.push(namesIn(page));
          token = page.body.metadata.continue;
        }
      } finally {
        clock.mock.restore();
      }
      expect([pages[0], pages.flat()]).to.deep.equal([[], ['s0019']]);
    });

    it('reads a page at any depth without reading what comes before it', async () => {
      await stock(300, byTens);
      const token = (await server.get(`${SHELVES}?limit=280`)).body.metadata.continue;
      expect(await select(`limit=2&continue=${token}`)).to.deep.equal({ names: ['s0280', 's0281'], records: 3 });
    });

    it('writes no body for a change of metadata, and reads none for a list or a watch of metadata', async () => {
      const created = (await server.post(SHELVES, large('a', 500_000))).body;
      const { writtenBytes } = await backend.during(() =>
        server.patch(`${SHELVES}/a`, { metadata: { labels: { a: 'b' } } }),
      );
      expect(writtenBytes).to.be.within(1, 2000);
      const { bodies } = await backend.during(async () => {
        expect((await server.get(SHELVES, METADATA_LIST)).body.items[0].metadata.labels).to.deep.equal({ a: 'b' });
        const accept = METADATA_LIST.accept.replace('List', '');
        const watch = await server.watch(`${SHELVES}?resourceVersion=${created.metadata.resourceVersion}`, { accept });
        expect((await watch.take(1))[0].object.metadata.labels).to.deep.equal({ a: 'b' });
      });
      expect(bodies).to.equal(0);
      await restart();
      expect((await server.get(`${SHELVES}/a`)).body.spec).to.deep.equal(created.spec);
    });

    it('watches large objects through changes and deletion, from the log', async () => {
      const states = [(await server.post(SHELVES, large('a', 200_000))).body];
      states.push((await server.patch(`${SHELVES}/a`, { spec: large('a', 200_000).spec })).body);
      await server.delete(`${SHELVES}/a`);
      await restart();
      const events = await (await server.watch(`${SHELVES}?resourceVersion=1`)).take(3);
      expect(events.map(({ type, object }) => [type, object.spec])).to.deep.equal([
        ['ADDED', states[0].spec],
        ['MODIFIED', states[1].spec],
        ['DELETED', states[1].spec],
      ]);
    });

    for (const [what, count, bytes] of [
      ['large objects', 6, 2_000_000],
      ['many objects', 100, 50_000],
    ]) {
      it(`sends whole lists, whole pages and initial events of more ${what} than it holds at once`, async () => {
        await stock(count, (name) => large(name, bytes));
        const names = Array.from({ length: count }, (_, index) => nameAt(index));
        expect(namesIn(await server.get(SHELVES))).to.deep.equal(names);
        const page = await server.get(`${SHELVES}?limit=${count - 1}`);
        expect([namesIn(page), page.body.metadata.remainingItemCount]).to.deep.equal([names.slice(0, -1), 1]);
        expect(namesIn(await server.get(`${SHELVES}?continue=${page.body.metadata.continue}`))).to.deep.equal(
          names.slice(-1),
        );
        const events = await (await server.watch(SHELVES)).take(count);
        expect(events.map(({ object }) => object.metadata.name)).to.deep.equal(names);

        const { protobuf } = kinds.Shelf.versions.find(({ name }) => name === 'v1');
        const list = {
          root: 'List',
          messages: {
            ...protobuf.messages,
            List: [{ name: 'items', number: 2, type: { list: { message: protobuf.root } } }],
          },
        };
        const deleted = await server.delete(SHELVES, undefined, { accept: 'application/vnd.kubernetes.protobuf' });
        expect(decodeDocument(list, deleted.bytes).items.map(({ metadata }) => metadata.name)).to.deep.equal(names);
        expect(namesIn(await server.get(SHELVES))).to.deep.equal([]);
      }).timeout(90_000);
    }

    it("pages an informer's first list once that would be too long for one reply", async () => {
      const firstList = async () => namesIn(await server.get(`${SHELVES}?resourceVersion=0&limit=2`, METADATA_LIST));
      await stock(3, byTens);
      expect(await firstList()).to.have.length(3);
      for (let index = 0; index < 10; index++) await server.post(SHELVES, large(`z${index}`, 2_900_000));
      expect(await firstList()).to.have.length(2);
    });

    it('never lets a commit take an object that is not in memory for absent, even if it catches errors', async () => {
      const shelves = defineResource(kinds.Shelf, {
        commit(tx, { after }) {
          try {
            after.spec.title = tx.get(kinds.Author, 'ann')?.spec.penName ?? 'nobody';
          } catch {
            after.spec.title = 'caught';
          }
        },
      });
      await restart({ api: { ...libraryApi, resources: [shelves, defineResource(kinds.Author)] } });
      await server.post(AUTHORS, { metadata: { name: 'ann' }, spec: { penName: 'Ann' } });
      for (const query of ['?dryRun=All', '']) {
        expect((await server.post(SHELVES + query, shelf('a'))).body.spec.title).to.equal('Ann');
      }
    });

    it('reads nothing at the start but a sample, and nothing more once a kind that fits is in memory', async () => {
      await stock(300, byTens);
      await restart({ limits: {} });
      expect(backend.traffic.records).to.equal(10);
      while ((await select('')).records > 0);
      const { records } = await backend.during(async () => {
        expect((await server.get(`${SHELVES}/s0299`)).code).to.equal(200);
        expect((await server.post(SHELVES, shelf('new'))).code).to.equal(201);
      });
      expect(records).to.equal(0);
    });
  });
});
