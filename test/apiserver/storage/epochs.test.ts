import { expect } from 'chai';
import { memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { faultyBackend, standby } from './support/faulty-backend.js';
import { ALL, failureOf, listed, NO_POLLING, put, signal, useStores } from './support/stores.js';

describe('Stores on a database that went back in time', () => {
  const { open } = useStores();
  const connect = () => open(faultyBackend(database, { shared: true }), NO_POLLING);
  const epochs = () => database.log.filter(({ changes }) => changes.length === 0);
  let database, backend, store, bystander, witness, startedMicros;

  // Revision 3 is lost. `store` and `witness` have seen it, and `bystander` has not.
  beforeEach(async () => {
    startedMicros = Date.now() * 1000;
    database = memoryDatabase();
    backend = faultyBackend(database, { shared: true });
    store = await open(backend, NO_POLLING);
    await put(store, 'k/a', 'kept');
    bystander = await connect();
    const failOver = standby(database);
    await put(store, 'k/b', 'lost');
    witness = await connect();
    failOver();
  });

  it('reloads, jumps past every revision ever issued, and answers the old ones with 410', async () => {
    const watch = failureOf(store.watch(ALL, 3).next(signal));
    await store.refresh(signal);
    expect(await listed(store.snapshot())).to.deep.equal(['kept@2']);
    expect(store.revision).to.be.at.least(startedMicros);
    expect(await watch).to.include({ code: 410, message: `too old resource version: 3 (${store.revision})` });
    expect(() => store.snapshot(2)).to.throw(`too old resource version: 2 (${store.revision})`);
  });

  it('notices even when the head has the same revision again', async () => {
    await put(bystander, 'k/c', 'other');
    await store.refresh(signal);
    expect(await listed(store.snapshot())).to.deep.equal(['kept@2', 'other@3']);
    expect(epochs()).to.have.length(1);
  });

  it('runs a transaction only on the reloaded state', async () => {
    const seen = [];
    await store.transact((tx) => seen.push(tx.count('k/')), { signal });
    expect(seen).to.deep.equal([1]);
  });

  it('starts one epoch for all Stores, and ends the watches of those that lost nothing too', async () => {
    const watch = failureOf(bystander.watch(ALL, 2).next(signal));
    for (const each of [store, witness, bystander]) await each.refresh(signal);
    expect(epochs()).to.have.length(1);
    expect([witness.revision, bystander.revision]).to.deep.equal([store.revision, store.revision]);
    expect(await watch).to.include({ code: 410 });
  });

  it('keeps the old revisions expired after a restart, and serves watches in the new epoch', async () => {
    await store.refresh(signal);
    const epoch = store.revision;
    await put(store, 'k/c', 'new');
    const restarted = await connect();
    expect(await failureOf(restarted.watch(ALL, 2).next(signal))).to.include({ code: 410 });
    const [change] = await restarted.watch(ALL, epoch).next(signal);
    expect(change).to.include({ key: 'k/c', revision: epoch + 1 });
  });

  it('never shows a lower revision, and answers 503, while the epoch cannot be written', async () => {
    const sync = backend.hold('sync');
    const refresh = failureOf(store.refresh(signal));
    await sync.reached;
    sync.fail(new Error('read-only standby'));
    expect(await refresh).to.include({ code: 503 });
    expect(store.revision).to.equal(3);
    await store.refresh(signal);
    expect(await listed(store.snapshot())).to.deep.equal(['kept@2']);
  });

  it('takes in what others write while it reloads', async () => {
    const lock = backend.hold('lock');
    const refresh = store.refresh(signal);
    await lock.reached;
    await put(bystander, 'k/c', 'meanwhile');
    lock.open();
    await refresh;
    expect(await listed(store.snapshot())).to.deep.equal(['kept@2', 'meanwhile@3']);
  });
});

describe('a Store that is told to start an epoch', () => {
  const { open } = useStores();

  it("keeps its objects, and expires its own revisions and any other store's", async () => {
    const store = await open();
    await put(store, 'k/a', 'kept');
    const anothers = Date.now() * 1000 - 1;
    await store.startEpoch();
    expect(await listed(store.snapshot())).to.deep.equal(['kept@2']);
    for (const revision of [2, 5000, anothers]) {
      expect((await failureOf(store.watch(ALL, revision).next(signal))).code).to.equal(410);
    }
    expect((await put(store, 'k/b', 'new')).revision).to.be.above(anothers);
  });
});
