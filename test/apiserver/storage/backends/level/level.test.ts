import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdir, stat, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mock } from 'node:test';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import { expect } from 'chai';
import { Level } from 'level';
import { openBackend } from '../../../../../src/apiserver/storage/backends/open-backend.js';
import { countsOf, described, indexOf, recordOf, write } from '../../../../../src/testing/backend-contract/records.js';
import { compactThrough } from '../../../../../src/testing/backend-contract/subject.js';
import { eventually } from '../../../../../src/testing/control-plane/eventually.js';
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
  const replaceNextWrite = (instead) => mock.method(Level.prototype, '_batch', instead, { times: 1 });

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
    const heads = ['put head', 'put spare-head'];
    expect(seen).to.deep.equal([
      {
        sync: true,
        operations: ['put object/k/a', 'put exists/k/a', 'put counter/0 0 k/', 'put log/0000000000000002', ...heads],
      },
      {
        sync: true,
        operations: ['del object/k/a', 'del exists/k/a', 'del counter/0 0 k/', 'put log/0000000000000003', ...heads],
      },
    ]);
  });

  it('answers reads while a write waits for its sync, and does not show that write', async () => {
    const backend = await openBackend(`level:${await directory()}`);
    const { position } = await write(backend, [['k/a', { payload: 'old', terms: ['old'] }]]);
    let seen;
    replaceNextWrite(async function (...args) {
      await nativeWrite.apply(this, args);
      const { at, found } = await backend.reader.get(['k/a']);
      seen = [at, described(found), await indexOf(backend), await backend.read(2), await countsOf(backend)];
    });
    await write(backend, [['k/a', { payload: 'newer', terms: ['new'] }]]);
    expect(seen).to.deep.equal([
      position,
      ['k/a@2=old'],
      ['old k/a'],
      { head: position, batches: [] },
      ['2 3 k/: 1 30 0'],
    ]);
    await backend.close();
  });

  it('drops a released body at once while its disk is full, since it then keeps no log', async () => {
    const backend = await openBackend(`level:${await directory()}`);
    await write(backend, [['k/a', { body: Buffer.from('one') }]]);
    mock.method(backend, 'isFull', () => true);
    await write(backend, [['k/a', undefined]]);
    expect([await backend.reader.body(2), (await backend.read(0)).batches]).to.deep.equal([undefined, []]);
    await backend.close();
  });

  it('gives the space of compacted bodies back to the disk, with no further writes', async () => {
    const path = await directory();
    const backend = await openBackend(`level:${path}`);
    const keys = Array.from({ length: 20 }, (_, index) => `k/${index}`);
    for (const key of keys) await write(backend, [[key, { body: randomBytes(2_000_000) }]]);
    const { position } = await write(
      backend,
      keys.map((key) => [key, undefined]),
    );
    await compactThrough(backend, position.revision);
    await eventually(async () => {
      const files = await Promise.all((await readdir(path)).map((name) => stat(join(path, name))));
      expect(files.reduce((sum, { size }) => sum + size, 0)).to.be.below(8_000_000);
    });
    await backend.close();
  });

  it('tells the room on its disk', async () => {
    const path = await directory();
    const backend = await openBackend(`level:${path}`);
    const { bsize, blocks } = await statfs(path);
    expect(backend.freeBytes()).to.be.within(1, bsize * blocks);
    await backend.close();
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

  it('stores format version 2 as documented', async () => {
    const path = await directory();
    const backend = await openBackend(`level:${path}`);
    const after = recordOf('k/a', 2, { payload: 'b', terms: ['t'], body: Buffer.from('B') }).bytes;
    const changes = [{ key: 'k/a', revision: 2, before: undefined, after }];
    await backend.append(1, () => ({
      parent: { revision: 1, commit: 'p' },
      position: { revision: 2, commit: 'q' },
      changes,
    }));
    await backend.setIdentity({ id: 'i', turn: 3, run: 'r' });
    await backend.close();
    const entries = await withLevel(path, (db) => db.iterator({ valueEncoding: 'hex' }).all());
    const hex = (...fields) => fields.join('').replaceAll(' ', '');
    const checksum = (text, value) => crc32(Buffer.from(value, 'hex'), crc32(text)).toString(16).padStart(8, '0');
    const checked = (text, ...fields) => checksum(text, hex(...fields)) + hex(...fields);
    const record =
      'f2' +
      checked(
        '2 k/a',
        '0000004e 00000001 00000002 00000003 0001 01',
        `0000000000000002 00000001 00000000 4ad0cf31 ${'00'.repeat(32)}`,
        '74 62',
      );
    const counter = checked('counter/2 3 k/', '0000000000000001 000000000000004f 0000000000000001');
    const head = checked(
      'head',
      `0000000000000002 0000000000000001 0000000000000001 00000000${counter.slice(0, 8)} 0000000000000000 71`,
    );
    expect(Object.fromEntries(entries)).to.deep.equal({
      'body/0000000000000002/0': '42',
      'by-term/t k/a': checked('by-term/t k/a'),
      'counter/2 3 k/': counter,
      'exists/k/a': checked('exists/k/a', '0000000000000002'),
      format: '32',
      head,
      identity: hex('00000001 69 0000000000000003 00000001 72'),
      'log/0000000000000002':
        'b2000000' +
        checked(
          '',
          '0000000000000001 00000001 70',
          '0000000000000002 00000001 71',
          '00000001',
          `00000003 6b2f61 0000000000000002 00000002 0000004e ${record}`,
        ),
      'object/k/a': hex('0000000000000002', record),
      'spare-head': head,
      'term/t k/a': checked('term/t k/a'),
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
    ['a newer format', ['format', '3'], 'it has format version 3, and this release reads 2; run a newer release'],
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
});
