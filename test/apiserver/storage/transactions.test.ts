import { expect } from 'chai';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { timeout } from '../../../src/machinery/errors/status.js';
import { faultyBackend } from './support/faulty-backend.js';
import { got, failureOf, listed, put, remove, signal, textOf, useStores } from './support/stores.js';

describe('Store transactions', () => {
  const { open } = useStores();
  const batchSizes = (database) => database.log.map(({ changes }) => changes.length);

  it('starts at revision 1, and gives each change its own revision', async () => {
    const store = await open();
    expect(store.revision).to.equal(1);
    const written = await store.transact((tx) => [tx.put('k/a', 'one'), tx.put('k/b', 'two')], { signal });
    expect(written.map(({ revision }) => revision)).to.deep.equal([2, 3]);
    expect(await store.read('k/a', signal)).to.equal(written[0]);
  });

  it('takes no revision for deleting what is not there', async () => {
    const store = await open();
    await remove(store, 'k/a');
    expect(store.revision).to.equal(1);
  });

  it('commits concurrent transactions as one batch, in which a refusal drops only its own writes', async () => {
    const database = memoryDatabase();
    const store = await open(new MemoryBackend(database));
    const refusal = new Error('refused');
    const refuse = (tx) => {
      tx.delete('k/a');
      tx.put('k/b', 'never');
      throw refusal;
    };
    const [, failure] = await Promise.all([
      put(store, 'k/a', 'one'),
      failureOf(store.transact(refuse, { signal })),
      store.transact((tx) => tx.put('k/c', `saw ${tx.count('k/')}, ${textOf(tx.get('k/a'))} `), { signal }),
    ]);
    expect(failure).to.equal(refusal);
    expect(await listed(store.snapshot())).to.deep.equal(['one@2', 'saw 1, one@2 @3']);
    expect(batchSizes(database)).to.deep.equal([2]);
  });

  for (const limits of [{ maxBatchTransactions: 2 }, { maxBatchBytes: 1000 }]) {
    it(`closes a batch at ${JSON.stringify(limits)}`, async () => {
      const database = memoryDatabase();
      const store = await open(new MemoryBackend(database), limits);
      await Promise.all([...'abcde'].map((name) => put(store, `k/${name}`, 'x')));
      expect(batchSizes(database)).to.deep.equal([2, 2, 1]);
    });
  }

  it('refuses with 429 when the queue is full', async () => {
    const store = await open(undefined, { maxQueuedTransactions: 2 });
    const results = await Promise.allSettled([...'abc'].map((name) => put(store, `k/${name}`, name)));
    expect(results.map(({ reason }) => reason?.code)).to.deep.equal([undefined, undefined, 429]);
    expect(await listed(store.snapshot())).to.deep.equal(['a@2', 'b@3']);
  });

  it('does not run a transaction whose signal has aborted', async () => {
    const store = await open();
    for (const dryRun of [false, true]) {
      const attempt = store.transact(() => expect.fail('it ran'), { signal: AbortSignal.abort(), dryRun });
      expect(await failureOf(attempt)).to.include({ code: 504 });
    }
  });

  it('lets a waiting transaction leave with the reason of its abort, but not one that has run', async () => {
    const backend = faultyBackend();
    const store = await open(backend);
    const request = new AbortController();
    const sync = backend.hold('sync');
    const running = store.transact((tx) => tx.put('k/a', 'one'), { signal: request.signal });
    await sync.reached;
    const waiting = store.transact((tx) => tx.put('k/b', 'never'), { signal: request.signal });
    request.abort(timeout('too slow'));
    expect((await failureOf(waiting)).message).to.equal('Timeout: too slow');
    sync.open();
    expect(textOf(await running)).to.equal('one@2');
    await put(store, 'k/c', 'two');
    expect(await listed(store.snapshot())).to.deep.equal(['one@2', 'two@3']);
  });

  it('encodes a dry run with no revision, shows it its own writes, and stores nothing', async () => {
    const database = memoryDatabase();
    const store = await open(new MemoryBackend(database));
    await put(store, 'k/a', 'one');
    const run = (tx) => [textOf(tx.put('k/a', 'two')), textOf(tx.put('k/b', 'three')), tx.count('k/')];
    expect(await store.transact(run, { signal, dryRun: true })).to.deep.equal(['two@dry', 'three@dry', 2]);
    expect(await listed(store.snapshot())).to.deep.equal(['one@2']);
    expect(database.head.revision).to.equal(2);
  });

  it('refuses a write made after the transaction returned', async () => {
    const store = await open();
    const late = store.transact(async (tx) => tx.put('k/a', await 'one'), { signal });
    expect((await failureOf(late)).message).to.equal('a transaction was used after it ended; it must be synchronous');
    expect(await got(store, 'k/a')).to.equal(undefined);
  });

  it('refuses a key that would not come back from disk as it was', async () => {
    const { message } = await failureOf(put(await open(), 'k/\ud800', 'one'));
    expect(message).to.equal('the key "k/\\ud800" is not valid Unicode');
  });

  it('finishes queued writes on closing, and refuses all that comes later with 503', async () => {
    const database = memoryDatabase();
    const backend = new MemoryBackend(database);
    const store = await open(backend, { maxBatchTransactions: 1 });
    const queued = Promise.all([put(store, 'k/a', 'one'), put(store, 'k/b', 'two')]);
    const waiting = failureOf(store.reach(99, signal));
    const closed = store.close();
    const refused = [waiting, failureOf(put(store, 'k/c', 'never')), failureOf(store.refresh(signal))];
    await closed;
    expect((await queued).map(textOf)).to.deep.equal(['one@2', 'two@3']);
    expect((await Promise.all(refused)).map(({ code }) => code)).to.deep.equal([503, 503, 503]);
    expect((await failureOf(backend.read(0))).message).to.equal('the memory backend is closed');
  });
});
