import { mock } from 'node:test';
import { expect } from 'chai';
import { BatchedWaitList } from '../../../src/apiserver/storage/history/wait-list.js';
import {
  ALL,
  collectGarbage,
  described,
  failureOf,
  isPending,
  put,
  remove,
  signal,
  SMALL_WINDOW,
  useStores,
} from './support/stores.js';

describe('Store watches', () => {
  const { open } = useStores();
  const writeElsewhere = async (store) => {
    for (let count = 0; count < 10; count++) await put(store, 'other/x', 'x');
  };

  it('gives each range its own changes, with previous values', async () => {
    const store = await open();
    const watchers = [ALL, { prefix: 'k/a/' }, { key: 'k/a/x' }].map((range) => store.watch(range, 1));
    for (const key of ['k/a/x', 'k/a/xx', 'k/ab/x']) await put(store, key, 'v');
    await remove(store, 'k/a/x');
    expect(await Promise.all(watchers.map(async (watcher) => described(await watcher.next(signal))))).to.deep.equal([
      ['2 k/a/x: - > v@2', '3 k/a/xx: - > v@3', '4 k/ab/x: - > v@4', '5 k/a/x: v@2 > -'],
      ['2 k/a/x: - > v@2', '3 k/a/xx: - > v@3', '5 k/a/x: v@2 > -'],
      ['2 k/a/x: - > v@2', '5 k/a/x: v@2 > -'],
    ]);
  });

  it('waits for a revision in the future, and starts after it', async () => {
    const store = await open();
    const watcher = store.watch(ALL, 3);
    const next = watcher.next(signal);
    for (const text of ['one', 'two', 'three']) await put(store, 'k/a', text);
    expect(described(await next)).to.deep.equal(['4 k/a: two@3 > three@4']);
  });

  it('gives nothing once the signal aborts, and can go on afterwards', async () => {
    const store = await open();
    const watcher = store.watch(ALL, 1);
    const bookmarkDue = new AbortController();
    const next = watcher.next(bookmarkDue.signal);
    bookmarkDue.abort();
    expect(await next).to.deep.equal([]);
    await put(store, 'k/a', 'one');
    expect(described(await watcher.next(signal))).to.deep.equal(['2 k/a: - > one@2']);
  });

  it('moves its revision past changes outside its range, but not past one that it still owes', async () => {
    const store = await open();
    const watcher = store.watch(ALL, 1);
    await put(store, 'other/x', 'x');
    expect(watcher.revision).to.equal(2);
    await put(store, 'k/a', 'one');
    await put(store, 'other/x', 'x');
    expect(watcher.revision).to.equal(2);
    await watcher.next(signal);
    expect(watcher.revision).to.equal(4);
  });

  it('never expires because of changes outside its range, whether it is waiting or not', async () => {
    const store = await open(undefined, SMALL_WINDOW);
    const waiting = store.watch(ALL, 1).next(signal);
    const resting = store.watch({ key: 'k/a' }, 1);
    await writeElsewhere(store);
    await put(store, 'k/a', 'one');
    expect(described(await waiting)).to.deep.equal(['12 k/a: - > one@12']);
    expect(described(await resting.next(signal))).to.deep.equal(['12 k/a: - > one@12']);
  });

  it('expires with 410 when a change that it owes has left the window, and so does a new watch from there', async () => {
    const store = await open(undefined, SMALL_WINDOW);
    const slow = store.watch(ALL, 1);
    await put(store, 'k/a', 'one');
    await writeElsewhere(store);
    expect(slow.revision).to.equal(1);
    for (const watcher of [slow, store.watch(ALL, 1)]) {
      expect(await failureOf(watcher.next(signal))).to.include({
        code: 410,
        message: 'too old resource version: 1 (8)',
      });
    }
  });

  it('delivers a batch that is larger than the window, a megabyte at a time', async () => {
    const store = await open(undefined, SMALL_WINDOW);
    const watcher = store.watch(ALL, 1);
    await store.transact((tx) => [...'abc'].map((name) => tx.put(`k/${name}`, 'x'.repeat(600_000))), { signal });
    const keysOf = (changes) => changes.map(({ key }) => key);
    expect(keysOf(await watcher.next(signal))).to.deep.equal(['k/a', 'k/b']);
    expect(keysOf(await watcher.next(signal))).to.deep.equal(['k/c']);
  });

  it('does not wake the watchers of other names and namespaces', async () => {
    const store = await open();
    // A watcher that wakes for nothing listens to its signal anew.
    let sleeps = 0;
    const counting = { aborted: false, addEventListener: () => sleeps++, removeEventListener() {} };
    const ranges = [{ key: 'k/a/y' }, { prefix: 'k/b/' }];
    const idle = Promise.race(ranges.map((range) => store.watch(range, 1).next(counting)));
    await put(store, 'k/a/x', 'one');
    expect(await isPending(idle)).to.equal(true);
    expect(sleeps).to.equal(2);
  });

  it('wakes a sleeping watcher that nothing else refers to', async () => {
    const store = await open();
    const next = store.watch(ALL, 1).next(new AbortController().signal);
    await collectGarbage();
    await put(store, 'k/a', 'one');
    expect(described(await next)).to.deep.equal(['2 k/a: - > one@2']);
  });

  it('leaves nothing behind once the last watcher of a range has closed', async () => {
    const store = await open();
    const feeds = [];
    const notify = mock.method(BatchedWaitList.prototype, 'notify', function () {
      feeds.push(new WeakRef(this));
    });
    // A function of its own, since a suspended one keeps its last watcher alive.
    async function watchAndClose() {
      const watchers = [store.watch(ALL, 1), store.watch(ALL, 1)];
      await put(store, 'k/a', 'one');
      for (const watcher of watchers) watcher.close();
    }
    try {
      await watchAndClose();
      await put(store, 'k/a', 'two');
    } finally {
      notify.mock.restore();
      notify.mock.resetCalls();
    }
    await collectGarbage();
    expect(feeds.map((feed) => feed.deref())).to.deep.equal([undefined]);
  });

  it('goes on when another watcher of its range closes, even twice', async () => {
    const store = await open();
    const [closed, watcher] = [store.watch(ALL, 1), store.watch(ALL, 1)];
    closed.close();
    closed.close();
    await put(store, 'k/a', 'one');
    expect(described(await watcher.next(signal))).to.deep.equal(['2 k/a: - > one@2']);
  });

  it('stays where it was once closed, and a new watcher resumes from there', async () => {
    const store = await open();
    const closed = store.watch(ALL, 1);
    closed.close();
    await put(store, 'k/a', 'one');
    expect((await failureOf(closed.next(signal))).message).to.equal('a watcher was used after it was closed');
    expect(described(await store.watch(ALL, closed.revision).next(signal))).to.deep.equal(['2 k/a: - > one@2']);
  });

  it('ends with 503 when the Store closes', async () => {
    const store = await open();
    const failure = failureOf(store.watch(ALL, 1).next(signal));
    await store.close();
    expect(await failure).to.include({ code: 503, message: 'the store is shutting down' });
  });
});
