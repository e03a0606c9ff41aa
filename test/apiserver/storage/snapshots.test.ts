import { expect } from 'chai';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { openBackend } from '../../../src/apiserver/storage/backends/open-backend.js';
import {
  ALL,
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
    expect(listed(snapshot, { prefix: 'k/a/' })).to.deep.equal(['k/a/x@5', 'k/a/xx@6', 'k/a/y@3']);
    expect(listed(snapshot, { prefix: 'k/a/' }, 'k/a/x')).to.deep.equal(['k/a/xx@6', 'k/a/y@3']);
    expect(listed(snapshot, { prefix: 'k/a0/' }, 'k/')).to.deep.equal(['k/a0/x@2']);
    expect(listed(snapshot, { key: 'k/a/x' })).to.deep.equal(['k/a/x@5']);
    expect(listed(snapshot, { key: 'k/a/x' }, 'k/a/x')).to.deep.equal([]);
  });

  it('counts what it would list, at any place among thousands of objects', async () => {
    const store = await open();
    const keys = Array.from({ length: 6000 }, (_, index) => `k/${index % 3}/${(index * 7919) % 6000}`);
    await store.transact((tx) => keys.forEach((key) => tx.put(key, 'x')), { signal });
    await store.transact((tx) => keys.slice(2400).forEach((key) => tx.delete(key)), { signal });
    const snapshot = store.snapshot();
    expect([snapshot.count(ALL), snapshot.count({ prefix: 'k/1/' })]).to.deep.equal([2400, 800]);
    const scanned = [...snapshot.scan(ALL)].flat().map(({ key }) => key);
    expect(scanned).to.deep.equal(keys.slice(0, 2400).sort());
    const kept = keys.slice(0, 2400).filter((key) => key.startsWith('k/1/'));
    for (const afterKey of keys.filter((_, index) => index % 7 === 0)) {
      expect(snapshot.count({ prefix: 'k/1/' }, afterKey)).to.equal(kept.filter((key) => key > afterKey).length);
    }
  });

  it('stays as it was, even after its revision has left the window', async () => {
    const store = await open(undefined, SMALL_WINDOW);
    await put(store, 'k/a', 'one');
    const snapshot = store.snapshot();
    for (const name of 'abcde') await put(store, `k/${name}`, 'later');
    expect(listed(snapshot)).to.deep.equal(['one@2']);
    expect(() => store.snapshot(2))
      .to.throw('too old resource version: 2 (4)')
      .with.property('code', 410);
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
    const states = [1, 2, 3, 4, 5].map((revision) => listed(store.snapshot(revision)));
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
    const revive = (key, bytes) => ({ bytes: Buffer.from(`new ${bytes}`), labels: { key } });
    const store = await open(new MemoryBackend(database), {}, { codec: { ...codec, revive } });
    expect([2, 3].flatMap((revision) => listed(store.snapshot(revision)))).to.deep.equal(['new one@2', 'new two@3']);
    expect(store.get('k/a').labels).to.deep.equal({ key: 'k/a' });
  });

  it('names an object that it cannot revive, and closes the backend', async () => {
    const database = memoryDatabase();
    await put(await open(new MemoryBackend(database)), 'k/a', 'one');
    const backend = new MemoryBackend(database);
    const { message } = await failureOf(open(backend, {}, { codec: { ...codec, revive: () => expect.fail('no') } }));
    expect(message).to.equal('cannot read the stored object "k/a": no');
    expect((await failureOf(backend.read(0))).message).to.equal('the memory backend is closed');
  });
});
