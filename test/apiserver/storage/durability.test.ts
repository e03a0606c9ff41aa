import { expect } from 'chai';
import { faultyBackend } from './support/faulty-backend.js';
import {
  got,
  ALL,
  described,
  failureOf,
  isPending,
  listed,
  NO_POLLING,
  put,
  signal,
  textOf,
  useStores,
} from './support/stores.js';

describe('Store durability', () => {
  const { open } = useStores();
  let backend, store;
  beforeEach(async () => {
    backend = faultyBackend();
    store = await open(backend, NO_POLLING);
  });

  const createUnlessThere = (tx) => {
    if (tx.get('k/a')) throw new Error('already exists');
    return tx.put('k/a', 'one');
  };
  /** A write, and in the same batch a refusal and a no-op that rest on it. */
  const dependentTransactions = () =>
    [createUnlessThere, createUnlessThere, (tx) => tx.get('k/a')].map((run) => store.transact(run, { signal }));

  it('neither acknowledges, shows nor announces a write before its sync', async () => {
    const sync = backend.hold('sync');
    const watcher = store.watch(ALL, 1);
    const [event, reached, write] = [watcher.next(signal), store.reach(2, signal), put(store, 'k/a', 'one')];
    await sync.reached;
    const pending = await Promise.all([write, event, reached].map(isPending));
    await store.refresh(signal);
    const seen = {
      revisions: [store.revision, watcher.revision],
      get: await got(store, 'k/a'),
      list: await listed(store.snapshot()),
      dryRun: await store.transact((tx) => tx.get('k/a'), { signal, dryRun: true }),
    };
    sync.open();

    expect(pending).to.deep.equal([true, true, true]);
    expect(seen).to.deep.equal({ revisions: [1, 1], get: undefined, list: [], dryRun: undefined });
    expect(textOf(await write)).to.equal('one@2');
    expect(await got(store, 'k/a')).to.equal('one@2');
    expect(described(await event)).to.deep.equal(['2 k/a: - > one@2']);
    expect(await reached).to.equal(true);
  });

  it('holds back a refusal and a no-op until the write that they saw is durable', async () => {
    const sync = backend.hold('sync');
    const [write, refusal, noOp] = dependentTransactions();
    await sync.reached;
    const pending = await Promise.all([write, refusal, noOp].map(isPending));
    sync.open();
    expect(pending).to.deep.equal([true, true, true]);
    expect((await failureOf(refusal)).message).to.equal('already exists');
    expect(textOf(await noOp)).to.equal('one@2');
  });

  it('reports a failed write as unknown, and 503 in place of answers that rested on it', async () => {
    const sync = backend.hold('sync');
    const failures = Promise.all(dependentTransactions().map(failureOf));
    await sync.reached;
    sync.fail(new Error('disk failure'));
    expect((await failures).map(({ code, message }) => `${code} ${message}`)).to.deep.equal([
      '504 Timeout: the storage backend failed during the write, and its outcome is unknown',
      '503 the storage backend is unavailable',
      '503 the storage backend is unavailable',
    ]);
    await put(store, 'k/b', 'two');
    expect(await listed(store.snapshot())).to.deep.equal(['two@2']);
  });

  it('settles from the log a write that was committed though its reply was lost', async () => {
    const reply = backend.hold('append-reply');
    const event = store.watch(ALL, 1).next(signal);
    const write = failureOf(put(store, 'k/a', 'one'));
    await reply.reached;
    reply.fail(new Error('connection reset'));
    expect(await write).to.include({ code: 504 });
    expect(described(await event)).to.deep.equal(['2 k/a: - > one@2']);
  });

  it('refuses fresh reads until an unknown outcome is settled', async () => {
    const reply = backend.hold('append-reply');
    const write = failureOf(put(store, 'k/a', 'one'));
    await reply.reached;
    backend.down = true;
    reply.fail(new Error('connection reset'));
    await write;
    expect(await failureOf(store.refresh(signal))).to.include({ code: 503 });
    backend.down = false;
    await store.refresh(signal);
    expect(await got(store, 'k/a')).to.equal('one@2');
  });

  it('answers 503, without running the transaction or quoting the backend, when it cannot get the lock', async () => {
    backend.down = true;
    const failure = await failureOf(store.transact(() => expect.fail('it ran'), { signal }));
    expect(failure).to.include({ code: 503, message: 'the storage backend is unavailable' });
  });

  it('does not ask a healthy exclusive backend for a fresh read', async () => {
    await put(store, 'k/a', 'one');
    await store.refresh(signal);
    expect(backend.calls['read-reply']).to.equal(1, 'the one read of loading');
  });
});
