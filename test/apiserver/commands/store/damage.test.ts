import { existsSync } from 'node:fs';
import { readdir, readFile, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { backupFile } from '../../../../src/apiserver/storage/backup/backup-file.js';
import { dropLogThrough } from '../../../../src/apiserver/storage/backup/check-log.js';
import { headOf, stateOf } from '../../../../src/testing/backend-contract/subject.js';
import { usePostgres } from '../../../support/postgres.js';
import {
  directoryOf,
  largeShelf,
  openedAsServer,
  putShelves,
  serverOn,
  shelfKey,
  signal,
  stateAt,
  stock,
  store,
  storeOk,
  usePlaces,
  using,
} from './support.js';
import { countTooFew, damageBodies, damageRecord, loseRecord } from './tamper.js';

describe('the store commands, on a store with damage', () => {
  const { path, level, keys } = usePlaces();
  const postgres = usePostgres();
  const quoted = (name) => `"${shelfKey(name)}"`;
  const listed = (stdout) => stdout.split('\n').filter((line) => line.startsWith('  '));
  const forgetLog = (url) =>
    using(openBackend(url), async (backend) => dropLogThrough(backend, (await headOf(backend)).revision));

  for (const [name, newStore] of Object.entries({ level, PostgreSQL: () => postgres().createDatabase() })) {
    describe(`on ${name}`, () => {
      async function stocked() {
        const url = await newStore();
        await stock(url, ['a', 'b', 'c']);
        return url;
      }

      it('verify lists every object that cannot be read, in the store and in its backup, and says what to do', async () => {
        const [url, file] = [await stocked(), path()];
        await stock(url, ['d'], { config: await keys('lost', 'identity') });
        await using(serverOn(url), (server) => putShelves(server, [largeShelf('e')]));
        await stock(url, ['f'], { title: 7 });
        await damageRecord(url, shelfKey('b'));
        await damageBodies(url);
        await store(['backup', file, '--storage', url]);
        for (const args of [['--storage', url], [file]]) {
          const { error, stdout } = await store(['verify', ...args]);
          expect(error).to.equal(
            `4 of 6 objects cannot be read; the first is ${quoted('b')}: its checksum does not match`,
          );
          expect(listed(stdout).map((line) => line.slice(0, line.indexOf('": ') + 1))).to.deep.equal([
            `  damaged: ${quoted('b')}`,
            `  cannot be decrypted: ${quoted('d')}`,
            `  damaged: ${quoted('e')}`,
            `  cannot be converted: ${quoted('f')}`,
          ]);
          expect(stdout).to.match(/To mend a damaged .*\nTo decrypt .*\nTo convert .*\n$/);
        }
      });

      it('backup saves the rest and then fails, and restore takes that only when told to', async () => {
        const [url, file, target] = [await stocked(), path(), level()];
        await damageRecord(url, shelfKey('b'));
        const complaint = `holds 1 damaged object, such as ${quoted('b')}`;
        const error = `the backup was written, but it ${complaint}; run "store verify"`;
        expect(await store(['backup', file, '--storage', url])).to.include({ error });
        const piped = await store(['backup', '-', '--storage', url]);
        expect([piped.error, piped.bytes]).to.deep.equal([error, await readFile(file)]);

        const restore = ['restore', file, '--storage', target, '--yes'];
        expect((await store(restore)).error).to.equal(
          `${file} ${complaint}; restore an older backup, or pass --even-if-damaged`,
        );
        expect(existsSync(directoryOf(target))).to.equal(false);
        await storeOk([...restore, '--even-if-damaged']);
        const causes = await using(serverOn(target), (server) =>
          Promise.all(['a', 'b', 'c'].map(async (each) => (await server.get(shelfKey(each), signal)).damage?.cause)),
        );
        expect(causes).to.deep.equal([undefined, 'corrupt', undefined]);
      });

      it('backup notices a damaged body', async () => {
        const url = await stocked();
        await using(serverOn(url), (server) => putShelves(server, [largeShelf('e')]));
        await damageBodies(url);
        expect((await store(['backup', path(), '--storage', url])).error).to.include(`such as ${quoted('e')}`);
      });

      it('backup does not overwrite the last one that has the object, and keeps no more than that', async () => {
        const [url, file] = [await stocked(), path()];
        await storeOk(['backup', file, '--storage', url]);
        const whole = await readFile(file);
        await damageRecord(url, shelfKey('b'));
        const { stdout } = await store(['backup', file, '--storage', url]);
        const [, kept] = /is now (.+\.kept)/.exec(stdout);
        await stock(url, ['d']);
        await store(['backup', file, '--storage', url]);
        expect((await readdir(dirname(file))).map((each) => join(dirname(file), each))).to.have.members([file, kept]);
        expect(await readFile(kept)).to.deep.equal(whole);
        expect((await stateOf(backupFile(file))).objects).to.have.length(4);
      });

      it('a lost object is named while the log has it, and counted after that, beside a server too', async () => {
        const [url, file] = [await stocked(), path()];
        await loseRecord(url, shelfKey('b'));
        const { error, stdout } = await store(['verify', '--storage', url]);
        expect(error).to.equal(`the store has lost 1 object that nobody deleted, such as ${quoted('b')}`);
        expect(listed(stdout)).to.deep.equal([`  lost: ${quoted('b')}`]);

        await forgetLog(url);
        expect((await using(openedAsServer(url), () => store(['backup', file, '--storage', url]))).error).to.equal(
          'the backup was written, but it lacks 1 object that the store had lost; run "store verify"',
        );
        expect((await stateOf(backupFile(file))).objects.map(({ key }) => key)).to.deep.equal(['a', 'c'].map(shelfKey));
        expect((await store(['verify', file])).error).to.equal('the store has lost 1 object that nobody deleted');
      });

      it('copy and migrate do not cover up a loss, until it is accepted', async () => {
        const [url, to] = [await stocked(), level()];
        await loseRecord(url, shelfKey('b'));
        const copy = ['copy', '--from', url, '--to', to];
        expect((await store(copy)).error).to.include('has lost objects, and is not retired');
        expect((await store(['migrate', '--storage', url])).error).to.include('or pass --accept-losses');
        expect(await storeOk(['migrate', '--storage', url, '--accept-losses'])).to.include('Gave up 1 lost object.');
        expect(await storeOk(['verify', '--storage', url])).to.include('is sound: 2 objects');
        expect(await storeOk(copy)).to.include('Copied 2 objects');
      });

      it('copy takes a damaged object along as it is, and says so', async () => {
        const [url, to] = [await stocked(), await newStore()];
        await damageRecord(url, shelfKey('b'));
        const { error, stderr } = await store(['copy', '--from', url, '--to', to]);
        expect(error).to.equal(undefined);
        expect(stderr).to.equal(
          `Like its source, it holds 1 damaged object, such as ${quoted('b')}; run "store verify".\n`,
        );
        expect((await store(['verify', '--storage', to])).error).to.include('1 of 3 objects cannot be read');
      });

      it('verify finds wrong counters, which stop no backup, and migrate corrects them', async () => {
        const url = await stocked();
        await countTooFew(url, shelfKey('z'));
        expect((await store(['verify', '--storage', url])).error).to.include('the counters do not match the objects');
        expect(await storeOk(['backup', path(), '--storage', url])).to.include('Backed up 3 objects');
        expect(await storeOk(['migrate', '--storage', url])).to.include('Corrected the counters.');
        expect(await storeOk(['verify', '--storage', url])).to.include('is sound: 3 objects');
      });

      it('the store is sound again once the damaged object is deleted, and migrate has run', async () => {
        const url = await stocked();
        await damageRecord(url, shelfKey('b'));
        const before = await stateAt(url);
        expect((await store(['migrate', '--storage', url])).error).to.match(/^1 of 3 objects cannot be read/);
        expect(await stateAt(url)).to.deep.equal(before);
        await using(serverOn(url), (server) => server.transact((tx) => tx.delete(shelfKey('b')), { signal }));
        await storeOk(['backup', path(), '--storage', url]);
        await storeOk(['migrate', '--storage', url]);
        expect(await storeOk(['verify', '--storage', url])).to.include('is sound: 2 objects');
      });
    });
  }

  describe('prune', () => {
    /** Takes a backup after each step, and gives the steps whose backups are left. */
    async function leftAfter(steps, keep) {
      const [url, directory] = [level(), dirname(path())];
      for (const [index, step] of steps.entries()) {
        const file = join(directory, String(index));
        await step(url);
        await store(['backup', file, '--storage', url]);
        await utimes(file, index, index);
        await storeOk(['prune', directory, `--keep=${keep}`, '--match=.']);
      }
      return (await readdir(directory)).map(Number).sort((a, b) => a - b);
    }
    const add = (name) => (url) => stock(url, [name]);
    const damage = (name) => (url) => damageRecord(url, shelfKey(name));
    const lose = (name) => (url) => loseRecord(url, shelfKey(name)).then(() => forgetLog(url));

    for (const [what, harm] of Object.entries({ damaged: damage, lost: lose })) {
      it(`keeps the last backup of each ${what} object, and no other old one`, async () => {
        const steps = [add('a'), add('z'), harm('a'), add('b'), add('c'), harm('b'), add('d'), add('e')];
        expect(await leftAfter(steps, 2)).to.deep.equal([1, 4, 6, 7]);
      });
    }

    it('lets that backup go once the object is mended in all that are kept', async () => {
      const mend = (url) =>
        using(serverOn(url), (server) => server.transact((tx) => tx.delete(shelfKey('a')), { signal }));
      const steps = [add('a'), damage('a'), add('b'), mend];
      expect(await leftAfter(steps, 2)).to.deep.equal([0, 2, 3]);
      expect(await leftAfter([...steps, add('c')], 2)).to.deep.equal([3, 4]);
    });

    it('leaves an old backup that it cannot read, while an object has no other', async () => {
      const [url, directory] = [level(), dirname(path())];
      await stock(url, ['a']);
      const { bytes } = await store(['backup', '-', '--storage', url]);
      await writeFile(join(directory, 'old'), bytes.subarray(0, -1));
      await utimes(join(directory, 'old'), 1, 1);
      await damageRecord(url, shelfKey('a'));
      await store(['backup', join(directory, 'new'), '--storage', url]);
      await storeOk(['prune', directory, '--keep=1', '--match=.']);
      expect(await readdir(directory)).to.have.members(['old', 'new']);
    });
  });
});
