import { expect } from 'chai';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { openBackend } from '../../../src/apiserver/storage/backends/open-backend.js';
import {
  ALL,
  got,
  scanned,
  codec,
  described,
  failureOf,
  listed,
  put,
  remove,
  signal,
  SMALL_WINDOW,
  useStores,
} from './support/stores.js';

describe('Store snapshots', () => {
  const { open, directory } = useStores();

  it('lists a range in key order, without its neighbours', async () => {
    const store = await open();
    for (const key of ['k/a0/x', 'k/a/y', 'k/a-b/x', 'k/a/x', 'k/a/xx']) await put(store, key, key);
    const snapshot = store.snapshot();
    expect(await listed(snapshot, { prefix: 'k/a/' })).to.deep.equal(['k/a/x@5', 'k/a/xx@6', 'k/a/y@3']);
    expect(await listed(snapshot, { prefix: 'k/a/' }, 'k/a/x')).to.deep.equal(['k/a/xx@6', 'k/a/y@3']);
    expect(await listed(snapshot, { prefix: 'k/a0/' }, 'k/')).to.deep.equal(['k/a0/x@2']);
    expect(await listed(snapshot, { key: 'k/a/x' })).to.deep.equal(['k/a/x@5']);
    expect(await listed(snapshot, { key: 'k/a/x' }, 'k/a/x')).to.deep.equal([]);
  });

  it('counts what it would list, now and in the past, among thousands of objects', async () => {
    const store = await open();
    const keys = Array.from({ length: 6000 }, (_, index) => `k/${index % 3}/${(index * 7919) % 6000}`);
    await store.transact((tx) => keys.forEach((key) => tx.put(key, 'x')), { signal });
    const full = store.snapshot();
    await store.transact((tx) => keys.slice(2400).forEach((key) => tx.delete(key)), { signal });
    for (const [snapshot, count] of [
      [store.snapshot(), 2400],
      [full, 6000],
    ]) {
      expect([await snapshot.count('k/', signal), await snapshot.count('k/1/', signal)]).to.deep.equal([
        count,
        count / 3,
      ]);
      expect((await scanned(snapshot, { range: ALL })).map(({ key }) => key)).to.deep.equal(
        keys.slice(0, count).sort(),
      );
    }
  });

  it('stays as it was while its history is kept, though that has left the window, and then answers 410', async () => {
    for (const historyMs of [60_000, 0]) {
      const store = await open(undefined, { ...SMALL_WINDOW, historyMs });
      await put(store, 'k/a', 'one');
      const snapshot = store.snapshot();
      for (const name of 'abcde') await put(store, `k/${name}`, 'later');
      const outcome = await listed(snapshot).catch(({ code, message }) => `${code} ${message}`);
      expect(outcome).to.deep.equal(historyMs > 0 ? ['one@2'] : '410 too old resource version: 2 (3)');
    }
  });

  it('refuses a revision in the future', async () => {
    const store = await open();
    expect(() => store.snapshot(9))
      .to.throw('Too large resource version: 9, current: 1')
      .with.property('code', 504);
  });

  it('lists and watches from past revisions after a restart on level', async () => {
    const url = `level:${await directory()}`;
    const first = await open(await openBackend(url));
    await put(first, 'k/a', 'one');
    await put(first, 'k/b', 'two');
    await put(first, 'k/a', 'three');
    await remove(first, 'k/b');
    await first.close();

    const store = await open(await openBackend(url));
    const states = await Promise.all([1, 2, 3, 4, 5].map((revision) => listed(store.snapshot(revision))));
    expect(states).to.deep.equal([[], ['one@2'], ['one@2', 'two@3'], ['three@4', 'two@3'], ['three@4']]);
    expect(described(await store.watch(ALL, 3).next(signal))).to.deep.equal([
      '4 k/a: one@2 > three@4',
      '5 k/b: two@3 > -',
    ]);
  });

  it('revives current and past objects alike', async () => {
    const database = memoryDatabase();
    const first = await open(new MemoryBackend(database));
    await put(first, 'k/a', 'one');
    await put(first, 'k/a', 'two');
    const revive = (_key, bytes) => ({ bytes: Buffer.from(`new ${bytes}`) });
    const store = await open(new MemoryBackend(database), {}, { codec: { ...codec, revive } });
    expect([await listed(store.snapshot(2)), await listed(store.snapshot(3))]).to.deep.equal([
      ['new one@2'],
      ['new two@3'],
    ]);
  });

  it('names an object that it cannot revive, and serves the others', async () => {
    const database = memoryDatabase();
    const first = await open(new MemoryBackend(database));
    for (const key of ['k/a', 'k/b']) await put(first, key, 'one');
    const revive = (key, bytes) => (key === 'k/a' ? expect.fail('no') : { bytes });
    const store = await open(new MemoryBackend(database), {}, { codec: { ...codec, revive } });
    const { code, message } = await failureOf(got(store, 'k/a'));
    expect(`${code} ${message}`).to.match(/^500 the stored object "k\/a" cannot be read: no\./);
    expect(await got(store, 'k/b')).to.equal('one@3');
  });
});
