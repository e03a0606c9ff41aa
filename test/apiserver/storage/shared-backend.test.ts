import { expect } from 'chai';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { faultyBackend } from './support/faulty-backend.js';
import {
  got,
  ALL,
  described,
  failureOf,
  listed,
  NO_POLLING,
  put,
  remove,
  signal,
  SMALL_WINDOW,
  textOf,
  useStores,
} from './support/stores.js';

describe('Stores on a shared backend', () => {
  const { open } = useStores();
  let database, backend, writer, store;
  const notifying = () => new MemoryBackend(database, { shared: true });
  const silent = () => faultyBackend(database, { shared: true });
  beforeEach(async () => {
    database = memoryDatabase();
    backend = silent();
    writer = await open(notifying(), NO_POLLING);
    store = await open(backend, NO_POLLING);
  });

  it('catches up inside the append, with no read of its own', async () => {
    await put(writer, 'k/a', 'one');
    await store.transact((tx) => tx.put('k/b', `saw ${textOf(tx.get('k/a'))} `), { signal });
    expect(await listed(store.snapshot())).to.deep.equal(['one@2', 'saw one@2 @3']);
    expect(backend.calls).to.include({ lock: 1, 'read-reply': 1 });
  });

  it('catches up before the append when it has missed more than a page', async () => {
    for (const name of 'abc') await put(writer, `k/${name}`, 'x'.repeat(9_000_000));
    expect(await store.transact((tx) => tx.count('k/'), { signal })).to.equal(3);
  });

  it('admits exactly 50 of 200 transactions that race through three Stores for 50 places', async () => {
    const stores = await Promise.all([1, 2, 3].map(() => open(notifying(), { maxBatchTransactions: 7 })));
    const claim = (index) => (tx) => tx.count('k/') < 50 && Boolean(tx.put(`k/${index}`, 'x'));
    const claims = Array.from({ length: 200 }, (_, index) => stores[index % 3].transact(claim(index), { signal }));
    const winners = (await Promise.all(claims)).flatMap((won, index) => (won ? [index % 3] : []));
    expect(winners).to.have.length(50).and.to.include.members([0, 1, 2]);
    expect(database.objects.size).to.equal(50);
  });

  it("shows another Store's write after a refresh, to a dry run, and on reaching its revision", async () => {
    await put(writer, 'k/a', 'one');
    await store.refresh(signal);
    expect(await got(store, 'k/a')).to.equal('one@2');
    await put(writer, 'k/a', 'two');
    expect(textOf(await store.transact((tx) => tx.get('k/a'), { signal, dryRun: true }))).to.equal('two@3');
    await put(writer, 'k/a', 'three');
    expect(await store.reach(4, signal)).to.equal(true);
    expect(await got(store, 'k/a')).to.equal('three@4');
  });

  it('lets fresh reads share the next query, never the one in flight', async () => {
    const reply = backend.hold('read-reply');
    const inFlight = store.refresh(signal);
    await reply.reached;
    await put(writer, 'k/a', 'one');
    const reads = [1, 2, 3].map(() => store.refresh(signal).then(() => got(store, 'k/a')));
    reply.open();
    await inFlight;
    expect(await Promise.all(reads)).to.deep.equal(['one@2', 'one@2', 'one@2']);
    expect(backend.calls['read-reply']).to.equal(3, 'one to load, the one in flight, and the next');
  });

  it('stops waiting for a fresh read or a revision when the signal aborts', async () => {
    const reply = backend.hold('read-reply');
    const request = new AbortController();
    const [refresh, reach] = [failureOf(store.refresh(request.signal)), store.reach(9, request.signal)];
    request.abort();
    expect(await refresh).to.include({ code: 504 });
    expect(await reach).to.equal(false);
    reply.open();
  });

  it('answers fresh reads with 503 during an outage, and keeps its objects', async () => {
    await put(store, 'k/a', 'one');
    backend.down = true;
    expect(await failureOf(store.refresh(signal))).to.include({ code: 503 });
    expect(await listed(store.snapshot())).to.deep.equal(['one@2']);
    backend.down = false;
    await store.refresh(signal);
  });

  for (const [how, connect, limits] of [
    ['a notification', notifying, NO_POLLING],
    ['polling', silent, { pollIntervalMs: 1 }],
  ]) {
    it(`brings another Store's write to a watcher by ${how} alone`, async () => {
      const next = (await open(connect(), limits)).watch(ALL, 1).next(signal);
      await put(writer, 'k/a', 'one');
      expect(described(await next)).to.deep.equal(['2 k/a: - > one@2']);
    });
  }

  it('announces its own write once when a read finds it before the append returns', async () => {
    const watcher = store.watch(ALL, 1);
    const reply = backend.hold('append-reply');
    const write = put(store, 'k/a', 'one');
    await reply.reached;
    await put(writer, 'k/a', 'two');
    await store.refresh(signal);
    reply.open();
    expect(textOf(await write)).to.equal('one@2');
    expect(await got(store, 'k/a')).to.equal('two@3');
    expect(described(await watcher.next(signal))).to.deep.equal(['2 k/a: - > one@2', '3 k/a: one@2 > two@3']);
  });

  it('is not set back by a read that its own write overtook', async () => {
    await put(writer, 'k/a', 'one');
    const reply = backend.hold('read-reply');
    const refresh = store.refresh(signal);
    await reply.reached;
    await put(store, 'k/a', 'two');
    reply.open();
    await refresh;
    expect(described(await store.watch(ALL, 1).next(signal))).to.deep.equal([
      '2 k/a: - > one@2',
      '3 k/a: one@2 > two@3',
    ]);
  });

  it('reloads when the log was compacted past it, and ends watches with 410 instead of hiding a delete', async () => {
    await put(store, 'k/a', 'one');
    const watch = failureOf(store.watch({ key: 'k/a' }, 2).next(signal));
    const busy = await open(notifying(), SMALL_WINDOW);
    await remove(busy, 'k/a');
    for (let count = 0; count < 5; count++) await put(busy, 'k/b', 'x');
    await busy.close();
    await put(store, 'k/c', 'two');
    expect(await listed(store.snapshot())).to.deep.equal(['x@8', 'two@9']);
    expect(await watch).to.include({ code: 410 });
  });

  it('starts with the history that is left when the log is compacted while it loads', async () => {
    for (const name of 'abcd') await put(writer, `k/${name}`, 'x'.repeat(name < 'c' ? 9_000_000 : 1));
    const loading = silent();
    const firstPage = loading.hold('read-reply');
    const opening = open(loading, NO_POLLING);
    await firstPage.reached;
    await backend.compact(4);
    firstPage.open();
    const late = await opening;
    expect(await late.snapshot(4).count('k/', signal)).to.equal(3);
    expect((await failureOf(listed(late.snapshot(3)))).message).to.equal('too old resource version: 3 (4)');
  });
});
