import { mock } from 'node:test';
import { expect } from 'chai';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { openBackend } from '../../../src/apiserver/storage/backends/open-backend.js';
import { faultyBackend } from './support/faulty-backend.js';
import { ALL, collectGarbage, got, listed, put, signal, SMALL_WINDOW, until, useStores } from './support/stores.js';

describe('Store bounds', () => {
  const { open, directory } = useStores();
  afterEach(() => mock.restoreAll());
  const loggedRevisions = (database) => database.log.map(({ position }) => position.revision);
  const update = async (store, times) => {
    for (let count = 0; count < times; count++) await put(store, 'k/a', 'x');
  };

  it('keeps in the log no more than a window of what is past its time', async () => {
    const database = memoryDatabase();
    await update(await open(new MemoryBackend(database), SMALL_WINDOW), 50);
    await until(() => database.log.length <= 4);
    expect(loggedRevisions(database)).to.deep.equal([48, 49, 50, 51]);
  });

  it('keeps an object of a kind that does not fit from its second read on, so that one pass pushes nothing out', async () => {
    const backend = await openBackend(`level:${await directory()}`);
    const store = await open(backend, { cacheBytes: 16_000 });
    const keys = Array.from({ length: 100 }, (_, index) => `g/k/${index}`);
    await Promise.all(keys.map((key) => put(store, key, 'x')));
    const reads = mock.method(backend.reader, 'get');
    const readsFor = async (key) => {
      reads.mock.resetCalls();
      expect(await got(store, key)).to.match(/^x@/);
      return reads.mock.callCount();
    };
    expect([await readsFor(keys[0]), await readsFor(keys[0]), await readsFor(keys[0])]).to.deep.equal([1, 1, 0]);
    for (const key of keys.slice(1)) await got(store, key);
    expect(await readsFor(keys[0])).to.equal(0);
  });

  it('compacts the log that it started with, in as many steps as it takes, once that has had its time', async () => {
    const database = memoryDatabase();
    await update(await open(new MemoryBackend(database)), 2500);
    const store = await open(new MemoryBackend(database), { ...SMALL_WINDOW, historyMs: 60_000 });
    await update(store, 1);
    expect(database.log).to.have.length(2501);
    const laterMs = performance.now() + 60_000;
    mock.method(performance, 'now', () => laterMs);
    await update(store, 1);
    await until(() => database.log.length <= 2);
    expect(loggedRevisions(database)).to.deep.equal([2502, 2503]);
  });

  it('keeps a change for its time whatever else is written, and no longer', async () => {
    let nowMs = Math.ceil(performance.now());
    mock.method(performance, 'now', () => nowMs);
    const store = await open(undefined, { ...SMALL_WINDOW, historyMs: 60_000 });
    await put(store, 'k/first', 'one');
    await update(store, 50);
    nowMs += 59_000;
    await update(store, 50);
    expect(await listed(store.snapshot(2))).to.deep.equal(['one@2']);
    nowMs += 1000;
    await update(store, 1);
    expect(() => store.snapshot(2)).to.throw('too old resource version: 2 (52)');
    expect(await listed(store.snapshot(52))).to.deep.equal(['x@52', 'one@2']);
  });

  it('keeps less history where that would take more room than is left', async () => {
    const database = memoryDatabase();
    const backend = Object.assign(new MemoryBackend(database), { freeBytes: () => 6000 });
    await update(await open(backend, { ...SMALL_WINDOW, historyMs: 60_000 }), 50);
    await until(() => database.log.length <= 10);
    expect(loggedRevisions(database)[0]).to.equal(42);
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
    await until(() => database.log.length <= 4);
    expect(loggedRevisions(database)).to.deep.equal([9, 10, 11, 12]);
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
    const hasOwnBlock = ({ record, object }) =>
      object.bytes.buffer === record.buffer && record.buffer.byteLength === record.length;
    const first = await open(await openBackend(url));
    await update(first, 2);
    const changes = await first.watch(ALL, 1).next(signal);
    expect(changes.map(({ after }) => hasOwnBlock(after))).to.deep.equal([true, true]);
    expect(changes[1].before).to.equal(changes[0].after);
    expect(changes[1].after).to.equal(await first.get('k/a', signal));
    await first.close();

    const second = await open(await openBackend(url));
    await second.get('k/a', signal);
    expect(hasOwnBlock(await second.get('k/a', signal))).to.equal(true);
  });
});
