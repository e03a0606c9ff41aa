import { randomBytes } from 'node:crypto';
import { cp, mkdir, readdir, readFile, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { Level } from 'level';
import { inCheckout } from '../../../../../hack/checkout.js';
import { checkFiles } from '../../../../../src/apiserver/storage/backends/level/check-files.js';
import { eventually } from '../../../../../src/testing/control-plane/eventually.js';
import { checkFiles } from '../../../../../src/apiserver/storage/backends/level/check-files.js';
import { Child } from '../../../../../src/testing/programs/child.js';
import {
  directoryOf,
  manyNames,
  putShelves,
  serverOn,
  shelf,
  stateAt,
  stock,
  store,
  storeOk,
  usePlaces,
  using,
} from '../../../commands/store/support.js';
import { failureOf } from '../../support/stores.js';

const DAMAGE = { missing: (file) => rm(file), empty: (file) => truncate(file) };

async function filesOf(directory) {
  const describeFile = async (name) => {
    const { ino, mtimeMs } = await stat(join(directory, name));
    return { name, ino, mtimeMs, bytes: await readFile(join(directory, name), 'base64') };
  };
  return Promise.all((await readdir(directory)).map(describeFile));
}

const lastNamed = async (directory, pattern) =>
  (await readdir(directory)).sort().findLast((name) => pattern.test(name));

describe('the files of a level store', () => {
  const { level, path } = usePlaces();
  let whole, backup;
  before(async () => {
    [whole, backup] = [level(), path()];
    await stock(whole, manyNames(200));
    await storeOk(['backup', backup, '--storage', whole]);
    // The restart has moved those to a table, and this one is in the write-ahead log.
    await stock(whole, ['last']);
  });

  async function copyOf(source) {
    const url = level();
    await cp(source, directoryOf(url), { recursive: true });
    return [url, directoryOf(url)];
  }

  for (const [what, pattern] of Object.entries({
    CURRENT: /^CURRENT$/,
    'the manifest': /^MANIFEST-/,
    'a table': /\.ldb$/,
    'the write-ahead log': /\.log$/,
  })) {
    for (const [how, damage] of Object.entries(DAMAGE)) {
      it(`are refused by a server and by every command, untouched, when ${what} is ${how}`, async () => {
        const [url, directory] = await copyOf(directoryOf(whole));
        const [source] = await copyOf(directoryOf(whole));
        const name = await lastNamed(directory, pattern);
        await damage(join(directory, name));
        const before = await filesOf(directory);
        const error = `cannot open the store in ${directory}: its file ${name} is ${how}; put it back, or restore a backup into a new directory`;

        expect((await failureOf(serverOn(url))).message).to.equal(error);
        for (const args of [
          ['backup', path(), '--storage', url],
          ['restore', backup, '--yes', '--storage', url],
          ['verify', '--storage', url],
          ['migrate', '--storage', url],
          ['copy', '--from', url, '--to', level()],
          ['copy', '--from', source, '--to', url],
        ]) {
          expect((await store(args)).error, args[0]).to.equal(error);
        }
        expect(await filesOf(directory)).to.deep.equal(before);
      });
    }
  }

  it('give every object when any that holds no data is missing', async () => {
    const spare = (await readdir(directoryOf(whole))).filter((name) => !/^CURRENT$|^MANIFEST|\.(ldb|log)$/.test(name));
    expect(spare).to.include.members(['LOCK', 'LOG']);
    for (const name of spare) {
      const [url, directory] = await copyOf(directoryOf(whole));
      await rm(join(directory, name));
      expect((await stateAt(url)).objects, name).to.have.length(201);
    }
  });

  it('are refused when a table, the manifest or the write-ahead log is cut short', async () => {
    for (const pattern of [/\.ldb$/, /^MANIFEST-/, /\.log$/]) {
      const [url, directory] = await copyOf(directoryOf(whole));
      const name = await lastNamed(directory, pattern);
      await truncate(join(directory, name), (await stat(join(directory, name))).size - 5);
      expect((await failureOf(serverOn(url))).message).to.include(`its file ${name} is cut short`);
    }
  });

  it('are refused by name when any byte of the manifest or of CURRENT has a flipped bit', async () => {
    const [, directory] = await copyOf(directoryOf(whole));
    for (const name of ['CURRENT', await lastNamed(directory, /^MANIFEST-/)]) {
      const bytes = await readFile(join(directory, name));
      for (const offset of bytes.keys()) {
        await writeFile(join(directory, name), bytes.with(offset, bytes[offset] ^ 1));
        expect((await failureOf(checkFiles(directory))).message, `at ${offset}`).to.include(name);
      }
      await writeFile(join(directory, name), bytes);
    }
  });

  it("are refused with the manifest's name when it has lost the edit that replaced a log", async () => {
    const [url, directory] = await copyOf(directoryOf(whole));
    await using(new Level(directory), (db) => db.put('x', '').then(() => db.compactRange('x', 'y')));
    const name = await lastNamed(directory, /^MANIFEST-/);
    const bytes = await readFile(join(directory, name));
    const endOfEdit = (offset) => offset + 7 + bytes.readUInt16LE(offset + 4);
    await truncate(join(directory, name), endOfEdit(endOfEdit(0)) + 10);
    expect((await failureOf(serverOn(url))).message).to.include(`is missing, or ${name} is cut short`);
  });

  it('are refused when the log that a running server moved on to is emptied', async () => {
    const url = level();
    const first = await using(serverOn(url), async (server) => {
      const name = await lastNamed(directoryOf(url), /\.log$/);
      // More than LevelDB's write buffer, even when compressed.
      for (const large of 'abc')
        await putShelves(server, [shelf(large, { title: randomBytes(2_000_000).toString('base64') })]);
      await putShelves(server, [shelf('last')]);
      return name;
    });
    const name = await lastNamed(directoryOf(url), /\.log$/);
    expect(name).not.to.equal(first);
    await truncate(join(directoryOf(url), name));
    expect((await failureOf(serverOn(url))).message).to.include(`its file ${name} is empty`);
  });

  it('are refused when all that held data are gone', async () => {
    const [url, directory] = await copyOf(directoryOf(whole));
    for (const name of await readdir(directory)) {
      if (/^CURRENT$|^MANIFEST|\.(ldb|log)$/.test(name)) await rm(join(directory, name));
    }
    expect((await failureOf(serverOn(url))).message).to.include('its file CURRENT is missing');
  });

  it('are checked in a store that release 0.1.0 wrote', async () => {
    for (const name of await readdir(inCheckout('test/fixtures/formats/v1/level'))) {
      const [url, directory] = await copyOf(inCheckout('test/fixtures/formats/v1/level'));
      await rm(join(directory, name));
      expect((await failureOf(stateAt(url))).message).to.include(`its file ${name} is missing`);
    }
  });

  describe('in a directory with no marks on its logs, as release 0.1.0 left it', () => {
    async function writtenBy(work) {
      const [url, directory] = await copyOf(inCheckout('test/fixtures/formats/v1/level'));
      await using(new Level(directory), (db) => db.open().then(() => work(db, directory)));
      const name = await lastNamed(directory, /\.log$/);
      return { url, directory, name, log: join(directory, name) };
    }

    it('are refused when the log is emptied, if the manifest has counted a write to it', async () => {
      // LevelDB may, rarely, finish the table before it counts the second write. That leaves nothing to go by.
      await eventually(
        async () => {
          const { url, directory, name, log } = await writtenBy(async (db, directory) => {
            // The first fills the write buffer, so the second begins a log.
            await db.put('zz-large', randomBytes(24_000_000).toString('base64'));
            await db.put('zz-last', '');
            const manifest = join(directory, await lastNamed(directory, /^MANIFEST-/));
            await eventually(async () => expect(await readFile(manifest, 'latin1')).to.include('zz-large'));
          });
          await checkFiles(directory);
          await truncate(log);
          expect((await failureOf(stateAt(url))).message).to.include(`its file ${name} is empty`);
        },
        { timeoutMs: 25_000 },
      );
    });

    for (const [what, work] of Object.entries({
      'a restart': () => undefined,
      'a flush': (db) => db.put('zz', '').then(() => db.compactRange('!', '!')),
      'a compaction': (db) => db.put('zz', '').then(() => db.compactRange('!', '~')),
    })) {
      it(`give every object when ${what} has left the log empty`, async () => {
        const { url, log } = await writtenBy(work);
        expect((await stat(log)).size).to.equal(0);
        expect((await stateAt(url)).objects).to.have.length(3);
      });
    }
  });

  it('are refused when a table is overwritten with zeros, even one that a server would not look through', async () => {
    const [url, directory] = await copyOf(directoryOf(whole));
    const name = await lastNamed(directory, /\.ldb$/);
    const { size } = await stat(join(directory, name));
    await writeFile(join(directory, name), Buffer.alloc(size));
    const fault = `its file ${name} is damaged at offset ${size - 48}; put it back, or restore a backup into a new directory`;
    expect((await failureOf(serverOn(url))).message).to.equal(`cannot open the store in ${directory}: ${fault}`);
    expect((await failureOf(checkFiles(directory))).message).to.equal(fault);
  });

  it('are found in a manifest of several blocks', async () => {
    const url = level();
    await stock(url, ['a']);
    await using(new Level(directoryOf(url)), async (db) => {
      // A table's entry in the manifest holds its first and last key.
      for (const letter of 'xyz') await db.put(letter.repeat(20_000), '').then(() => db.compactRange('a', '~'));
    });
    const manifest = await lastNamed(directoryOf(url), /^MANIFEST-/);
    expect((await stat(join(directoryOf(url), manifest))).size).to.be.above(65_536);
    const [damaged, directory] = await copyOf(directoryOf(url));
    const table = await lastNamed(directory, /\.ldb$/);
    await rm(join(directory, table));
    expect((await failureOf(serverOn(damaged))).message).to.include(`its file ${table} is missing`);
    expect((await stateAt(url)).objects).to.have.length(1);
  });

  it("do not take the place of another program's numbered logs, which LevelDB would delete", async () => {
    const url = level();
    await mkdir(directoryOf(url));
    await writeFile(join(directoryOf(url), '2025.log'), 'mine');
    expect((await failureOf(serverOn(url))).message).to.include('its file CURRENT is missing');
    expect(await readdir(directoryOf(url))).to.deep.equal(['2025.log']);
  });

  describe('after a first start that was killed', () => {
    const startsAgain = async (url) => {
      await stock(url, ['a']);
      expect((await stateAt(url)).objects).to.have.length(1);
    };

    /** LevelDB's first manifest, which its first start replaces. */
    const FIRST_MANIFEST = Buffer.concat([
      Buffer.from('957cb9c5220001011a', 'hex'),
      Buffer.from('leveldb.BytewiseComparator'),
      Buffer.from('020003020400', 'hex'),
    ]);
    /** Each changes the directory as LevelDB does, in its order. */
    const STEPS = [
      { LOG: '' },
      { LOCK: '' },
      { 'MANIFEST-000001': '' },
      { 'MANIFEST-000001': FIRST_MANIFEST },
      { '000001.dbtmp': '' },
      { '000001.dbtmp': 'MANIFEST-000001\n' },
      { '000001.dbtmp': undefined, CURRENT: 'MANIFEST-000001\n' },
      { '000003.log': '' },
      { 'MANIFEST-000002': '' },
      { '000002.dbtmp': 'MANIFEST-000002\n' },
    ];

    it('start again from each step of making the database', async () => {
      for (let steps = 0; steps <= STEPS.length; steps++) {
        const url = level();
        await mkdir(directoryOf(url));
        for (const [name, content] of Object.entries(Object.assign({}, ...STEPS.slice(0, steps)))) {
          if (content !== undefined) await writeFile(join(directoryOf(url), name), content);
        }
        await startsAgain(url);
      }
    });

    it('start again when the first write is absent or torn', async () => {
      for (const written of ['', Buffer.from('00000000ff0001', 'hex')]) {
        const url = level();
        await using(new Level(directoryOf(url)), (db) => db.open());
        await writeFile(join(directoryOf(url), '000003.log'), written);
        await startsAgain(url);
      }
    });

    it('start again after a real kill, as each file appears', async () => {
      const script = `
        const [, directory, events] = process.argv;
        const { LevelBackend } = await import(${JSON.stringify(inCheckout('dist/apiserver/storage/backends/level/level.js'))});
        let left = Number(events);
        (await import('node:fs')).watch(directory, () => --left || process.kill(process.pid, 'SIGKILL')).unref();
        await LevelBackend.open(directory);`;
      for (const events of [1, 3, 6, 9, 12, 15, 18]) {
        const url = level();
        await mkdir(directoryOf(url));
        const args = ['--input-type=module', '--eval', script, directoryOf(url), String(events)];
        expect((await new Child([process.execPath, ...args]).ended).stderr).to.equal('');
        await startsAgain(url);
      }
    });
  });
});
