import { expect } from 'chai';
import { openBackend } from '../../../src/apiserver/storage/backends/open-backend.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { usePostgres } from '../../support/postgres.js';
import { ALL, described, failureOf, put, remove, signal, SMALL_WINDOW, useStores } from './support/stores.js';

describe('compaction', () => {
  const { open, directory } = useStores();

  describe('on level', () => behaviours(async () => `level:${await directory()}`));
  describe('on PostgreSQL', () => {
    const postgres = usePostgres();
    behaviours(() => postgres().createDatabase());
  });

  function behaviours(createUrl) {
    it('keeps the log to the window under endless updates', async () => {
      const backend = await openBackend(await createUrl());
      const store = await open(backend, SMALL_WINDOW);
      for (let count = 0; count < 100; count++) await put(store, 'k/a', 'x');
      const logged = async () => (await backend.read(0)).batches.map(({ position }) => position.revision);
      await eventually(async () => expect(await logged()).to.deep.equal([98, 99, 100, 101]));
    });

    it('leaves the log whole while it is to be kept, and catches up afterwards', async () => {
      const backend = await openBackend(await createUrl());
      let isKept = true;
      const store = await open(backend, SMALL_WINDOW, { keepsLog: () => isKept });
      for (let count = 0; count < 20; count++) await put(store, 'k/a', 'x');
      expect((await backend.read(0)).batches).to.have.length(20);
      isKept = false;
      await put(store, 'k/a', 'x');
      await eventually(async () => expect((await backend.read(0)).batches).to.have.length(4));
    });

    it('gives a watch the delete or 410, after a restart too', async () => {
      const url = await createUrl();
      const first = await open(await openBackend(url), SMALL_WINDOW);
      for (const key of ['k/early', 'k/late']) await put(first, key, 'x');
      await remove(first, 'k/early');
      for (let count = 0; count < 5; count++) await put(first, 'other/a', 'x');
      await remove(first, 'k/late');
      await first.close();

      const store = await open(await openBackend(url), SMALL_WINDOW);
      expect((await failureOf(store.watch(ALL, 3).next(signal))).code).to.equal(410);
      expect(described(await store.watch(ALL, 8).next(signal))).to.deep.equal(['10 k/late: x@3 > -']);
    });

    it('never lowers the revision, with every object and the whole log gone', async () => {
      const url = await createUrl();
      const backend = await openBackend(url);
      const first = await open(backend);
      await put(first, 'k/a', 'x');
      await remove(first, 'k/a');
      await backend.compact(3);
      expect((await backend.read(0)).batches).to.deep.equal([]);
      await first.close();
      expect((await put(await open(await openBackend(url)), 'k/a', 'y')).revision).to.equal(4);
    });
  }
});
