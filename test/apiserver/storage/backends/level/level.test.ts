import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mock } from 'node:test';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { Level } from 'level';
import { openBackend } from '../../../../../src/apiserver/storage/backends/open-backend.js';
import { failureOf, listed, put, remove, signal, useStores } from '../../support/stores.js';

async function withLevel(path, work) {
  const db = new Level(path);
  try {
    return await work(db);
  } finally {
    await db.close();
  }
}

describe('the level backend', () => {
  const { open, directory } = useStores();
  afterEach(() => mock.restoreAll());

  // `_batch` is the last stop before LevelDB's native code.
  const nativeWrite = Level.prototype._batch;
  const replaceNextWrite = (write) => mock.method(Level.prototype, '_batch', write, { times: 1 });

  it('asks LevelDB to sync each append, as one write', async () => {
    const backend = await openBackend(`level:${await directory()}`);
    const store = await open(backend);
    const writes = mock.method(Level.prototype, '_batch');
    await put(store, 'k/a', 'one');
    await remove(store, 'k/a');
    const seen = writes.mock.calls.map(({ arguments: [operations, { sync }] }) => ({
      sync,
      operations: operations.map(({ type, key }) => `${type} ${key}`),
    }));
    expect(seen).to.deep.equal([
      { sync: true, operations: ['put object/k/a', 'put log/0000000000000002', 'put head'] },
      { sync: true, operations: ['del object/k/a', 'put log/0000000000000003', 'put head'] },
    ]);
  });

  it('shows a write that reached the disk though its sync reported a failure', async () => {
    const store = await open(await openBackend(`level:${await directory()}`));
    replaceNextWrite(async function (...args) {
      await nativeWrite.apply(this, args);
      throw new Error('IO error: fdatasync');
    });
    expect(await failureOf(put(store, 'k/a', 'one'))).to.include({ code: 504 });
    await store.refresh(signal);
    await put(store, 'k/b', 'two');
    expect(await listed(store.snapshot())).to.deep.equal(['one@2', 'two@3']);
  });

  it('writes nothing more through a handle on which a write failed', async () => {
    const store = await open(await openBackend(`level:${await directory()}`));
    const failed = replaceNextWrite(() => Promise.reject(new Error('IO error: No space left on device')));
    await failureOf(put(store, 'k/a', 'one'));
    await put(store, 'k/b', 'two');
    expect(failed.mock.calls[0].this.status).to.equal('closed');
    expect(await listed(store.snapshot())).to.deep.equal(['two@2']);
  });

  it('loses no acknowledged write, and goes on, when a limit on file size tears its writes', async () => {
    const path = await directory();
    const writer = [process.execPath, '--import=tsx', 'test/apiserver/storage/support/write-and-exit.ts', path];
    // The limit must not tear the loader's cache too.
    const limited = 'ulimit -f 200 && TSX_DISABLE_CACHE=1 exec "$@"';
    const { stdout } = await promisify(execFile)('sh', ['-c', limited, 'sh', ...writer]);
    const acknowledged = JSON.parse(stdout);
    const store = await open(await openBackend(`level:${path}`));
    expect(acknowledged.length).to.be.within(280, 299);
    expect(acknowledged.filter((key) => !store.get(key))).to.deep.equal([]);
  });

  it('answers 503 for as long as it cannot reopen after a failed write', async () => {
    const store = await open(await openBackend(`level:${await directory()}`));
    const fullDisk = () => Promise.reject(new Error('IO error: No space left on device'));
    replaceNextWrite(fullDisk);
    const opening = mock.method(Level.prototype, '_open', fullDisk);
    await failureOf(put(store, 'k/a', 'one'));
    expect(await failureOf(store.refresh(signal))).to.include({ code: 503 });
    expect(await failureOf(put(store, 'k/a', 'two'))).to.include({ code: 503 });
    opening.mock.restore();
    await put(store, 'k/a', 'three');
    expect(await listed(store.snapshot())).to.deep.equal(['three@2']);
  });

  it('stores format version 1 as documented', async () => {
    const path = await directory();
    const backend = await openBackend(`level:${path}`);
    await backend.append(1, () => ({
      parent: { revision: 1, commit: 'p' },
      position: { revision: 2, commit: 'q' },
      changes: [{ key: 'k', revision: 2, before: { revision: 1, bytes: Buffer.from('a') }, after: Buffer.from('b') }],
    }));
    await backend.setIdentity({ id: 'i', turn: 3, run: 'r' });
    await backend.close();
    const entries = await withLevel(path, (db) => db.iterator({ valueEncoding: 'hex' }).all());
    const hex = (...fields) => fields.join('').replaceAll(' ', '');
    expect(Object.fromEntries(entries)).to.deep.equal({
      format: '31',
      head: hex('0000000000000002 00000001 71'),
      identity: hex('00000001 69 0000000000000003 00000001 72'),
      'log/0000000000000002': hex(
        '0000000000000001 00000001 70',
        '0000000000000002 00000001 71',
        '00000001',
        '00000001 6b 0000000000000002 00000003',
        '0000000000000001 00000001 61',
        '00000001 62',
      ),
      'object/k': hex('0000000000000002 62'),
    });
  });

  it('makes a missing directory, for its owner only', async () => {
    const path = join(await directory(), 'a', 'b');
    await open(await openBackend(`level:${path}`));
    expect((await stat(path)).mode & 0o777).to.equal(0o700);
  });

  it('refuses a directory that another process holds', async () => {
    const path = await directory();
    const script = `new (require('level').Level)(process.argv[1]).open().then(() => console.log('held')); process.stdin.resume()`;
    const holder = spawn(process.execPath, ['-e', script, path], { stdio: ['pipe', 'pipe', 'inherit'] });
    try {
      await once(holder.stdout, 'data');
      expect((await failureOf(openBackend(`level:${path}`))).message).to.equal(
        `cannot open the store in ${path}: it is locked by another process; a level store can be used by one server at a time`,
      );
    } finally {
      holder.stdin.end();
      await once(holder, 'exit');
    }
  });

  for (const [what, entry, reason] of [
    ['a newer format', ['format', '2'], 'it has format version 2, and this release reads 1; run a newer release'],
    ["another program's database", ['other', 'data'], 'it holds a LevelDB database that is not a store'],
  ]) {
    it(`refuses ${what}, and leaves it as it was`, async () => {
      const path = await directory();
      await withLevel(path, (db) => db.put(...entry));
      const { message } = await failureOf(openBackend(`level:${path}`));
      expect(message).to.equal(`cannot open the store in ${path}: ${reason}`);
      expect(await withLevel(path, (db) => db.iterator().all())).to.deep.equal([entry]);
    });
  }

  it('names the cause when the path is a file', async () => {
    const path = join(await directory(), 'file');
    await writeFile(path, '');
    expect((await failureOf(openBackend(`level:${path}`))).message).to.include(`${path}: EEXIST`);
  });

  it('refuses to load a record that is cut short', async () => {
    const path = await directory();
    await (await openBackend(`level:${path}`)).close();
    await withLevel(path, (db) => db.put('object/k/a', 'abc'));
    const { message } = await failureOf(open(await openBackend(`level:${path}`)));
    expect(message).to.equal('the store is damaged: a record is cut short');
  });
});
