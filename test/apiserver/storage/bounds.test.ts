import { expect } from 'chai';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { openBackend } from '../../../src/apiserver/storage/backends/open-backend.js';
import { faultyBackend } from './support/faulty-backend.js';
import { ALL, collectGarbage, put, signal, SMALL_WINDOW, until, useStores } from './support/stores.js';

describe('Store bounds', () => {
  const { open, directory } = useStores();
  const loggedRevisions = (database) => database.log.map(({ position }) => position.revision);
  const update = async (store, times) => {
    for (let count = 0; count < times; count++) await put(store, 'k/a', 'x');
  };

  it('keeps in the log only what is in the window', async () => {
    const database = memoryDatabase();
    await update(await open(new MemoryBackend(database), SMALL_WINDOW), 50);
    await until(() => database.log.length <= 3);
    expect(loggedRevisions(database)).to.deep.equal([49, 50, 51]);
  });

  it('compacts in as many steps as it takes when it starts with a smaller window', async () => {
    const database = memoryDatabase();
    await update(await open(new MemoryBackend(database)), 2500);
    await open(new MemoryBackend(database), SMALL_WINDOW);
    await until(() => database.log.length <= 3);
    expect(loggedRevisions(database)).to.deep.equal([2499, 2500, 2501]);
  });

  it('goes on compacting after a failure', async () => {
    const database = memoryDatabase();
    const backend = faultyBackend(database);
    const store = await open(backend, SMALL_WINDOW);
    const compaction = backend.hold('compact');
    await update(store, 10);
    await compaction.reached;
    compaction.fail(new Error('deadlock detected'));
    await update(store, 1);
    await until(() => database.log.length <= 3);
    expect(loggedRevisions(database)).to.deep.equal([10, 11, 12]);
  });

  it('frees a state that has left the window, though a stalled watcher has not seen it', async () => {
    const store = await open(undefined, SMALL_WINDOW);
    const stalled = store.watch(ALL, 1);
    const first = new WeakRef(await put(store, 'k/a', 'first'));
    await update(store, 1);
    store.snapshot(2);
    await update(store, 10);
    await collectGarbage();
    expect(first.deref()).to.equal(undefined);
    expect(stalled.revision).to.equal(1);
  });

  it('holds each state once, in a buffer of its own size, when written and when loaded', async () => {
    const url = `level:${await directory()}`;
    const blockSizes = (changes) => changes.map(({ after }) => after.bytes.buffer.byteLength);
    const first = await open(await openBackend(url));
    await update(first, 2);
    expect(blockSizes(await first.watch(ALL, 1).next(signal))).to.deep.equal([3, 3]);
    await first.close();

    const store = await open(await openBackend(url));
    const changes = await store.watch(ALL, 1).next(signal);
    expect(blockSizes(changes)).to.deep.equal([3, 3]);
    expect(changes[1].before).to.equal(changes[0].after);
    expect(changes[1].after).to.equal(store.get('k/a'));
  });
});
