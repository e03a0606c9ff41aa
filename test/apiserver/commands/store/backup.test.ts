import { existsSync } from 'node:fs';
import { readdir, readFile, stat, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { backupFile } from '../../../../src/apiserver/storage/backup/backup-file.js';
import { serveBackups } from '../../../../src/apiserver/storage/backup/backup-socket.js';
import { silentLogger } from '../../../../src/machinery/logger.js';
import { commit, stateOf } from '../../../../src/testing/backend-contract/subject.js';
import { usePostgres } from '../../../support/postgres.js';
import {
  directoryOf,
  manyNames,
  putShelves,
  serverOn,
  shelf,
  shelfKey,
  stateAt,
  stock,
  store,
  storeOk,
  usePlaces,
  using,
} from './support.js';

describe('store backup', () => {
  const { path, level, keys } = usePlaces();

  it('writes every object and the position to a file that only its owner can read', async () => {
    const [url, file] = [level(), path()];
    await stock(url, manyNames(2500));
    const { stdout, stderr } = await store(['backup', file, '--storage', url]);
    expect({ stdout, stderr }).to.deep.equal({ stdout: 'Backed up 2500 objects at revision 2501.\n', stderr: '' });
    expect(await stateOf(backupFile(file))).to.deep.equal(await stateAt(url));
    expect((await stat(file)).mode & 0o777).to.equal(0o600);
    expect(await readdir(dirname(file))).to.deep.equal(['backup']);
  });

  it('writes the same bytes, and nothing else, to stdout for -', async () => {
    const [url, file] = [level(), path()];
    await stock(url, ['a']);
    await storeOk(['backup', file, '--storage', url]);
    const { bytes, stderr } = await store(['backup', '-', '--storage', url]);
    expect(bytes).to.deep.equal(await readFile(file));
    expect(stderr).to.equal('Backed up 1 object at revision 2.\n');
  });

  it('refuses to write to a terminal, or over a link', async () => {
    const [url, link] = [level(), path()];
    await stock(url, ['a']);
    await symlink(path(), link);
    const onTerminal = await store(['backup', '-', '--storage', url], { ttys: ['stdout'] });
    expect(onTerminal).to.include({ error: 'a backup is binary, and stdout is a terminal; redirect it', stdout: '' });
    const { error } = await store(['backup', link, '--storage', url]);
    expect(error).to.equal(`${link} is not a regular file; give - to write to stdout`);
  });

  it('replaces a backup, but not another file, and not a backup that holds objects with an empty one', async () => {
    const [url, empty, file, notes] = [level(), level(), path(), path()];
    await Promise.all([stock(url, ['a']), stock(empty, []), writeFile(notes, 'notes')]);
    expect((await store(['backup', notes, '--storage', url])).error).to.include('exists and is not a backup');
    expect(await readFile(notes, 'utf8')).to.equal('notes');

    for (const source of [empty, empty, url, url]) await storeOk(['backup', file, '--storage', source]);
    expect((await store(['backup', file, '--storage', empty])).error).to.include('the store is empty');
    expect(await storeOk(['verify', file])).to.include('is sound: 1 object');
  });

  it('leaves encrypted objects encrypted, and needs no key', async () => {
    const [url, file] = [level(), path()];
    await stock(url, ['a'], { config: await keys('one') });
    await storeOk(['backup', file, '--storage', url]);
    expect(await readFile(file, 'latin1'))
      .to.include('k8s:enc:aesgcm:v1:one:')
      .and.not.include('Poems');
  });

  describe('of a level store that a server holds', () => {
    const whileServed = (url, work, offered = (backend) => backend) =>
      using(openBackend(url), (backend) =>
        using(serveBackups(url, offered(backend), silentLogger), () => work(backend)),
      );

    it('holds the objects of one revision, though the server writes meanwhile', async () => {
      const [url, file] = [level(), path()];
      await stock(url, manyNames(2500));
      const before = await stateAt(url);
      const writingBetweenChunks = (backend) => ({
        snapshot: (visit) =>
          backend.snapshot(async (objects) => {
            await commit(backend, [
              [shelfKey('s999'), undefined],
              [shelfKey('z'), 'late'],
            ]);
            await visit(objects);
          }),
      });
      await whileServed(url, () => storeOk(['backup', file, '--storage', url]), writingBetweenChunks);
      expect(await stateOf(backupFile(file))).to.deep.equal(before);
      expect((await stateAt(url)).position.revision).to.be.above(2501);
    });

    it('keeps the last backup if the server fails half way', async () => {
      const [url, file] = [level(), path()];
      await stock(url, ['a']);
      await storeOk(['backup', file, '--storage', url]);
      const last = await readFile(file);
      const failing = (backend) => ({
        snapshot: (visit) => backend.snapshot(visit).then(() => Promise.reject(new Error('IO error'))),
      });
      const { error } = await whileServed(url, () => store(['backup', file, '--storage', url]), failing);
      expect(error).to.equal(`what the server on ${url} sent is damaged: it is cut short`);
      expect(await readFile(file)).to.deep.equal(last);
      expect(await readdir(dirname(file))).to.deep.equal(['backup']);
    });

    it('uses a private socket inside the directory, which goes with the server', async () => {
      const url = process.platform === 'linux' ? `level:${path('long'.repeat(40))}` : level();
      const socket = join(directoryOf(url), 'backup.sock');
      await stock(url, ['a']);
      await whileServed(url, async () => {
        expect((await stat(socket)).mode.toString(8)).to.equal('140600');
        expect(await storeOk(['backup', path(), '--storage', url])).to.equal('Backed up 1 object at revision 2.\n');
      });
      expect(existsSync(socket)).to.equal(false);
    });

    it('offers nothing, and says so, where no socket can be made', async () => {
      const warnings = [];
      const log = { ...silentLogger, warn: (_fields, message) => warnings.push(message) };
      await using(serveBackups('memory:', undefined, log), () => expect(warnings).to.deep.equal([]));
      await using(serveBackups(level(), undefined, log), () => undefined);
      expect(warnings).to.deep.equal(['cannot offer backups while the server runs']);
    });
  });

  describe('on PostgreSQL', () => {
    const postgres = usePostgres();

    it('reads the database beside a running server, and restores into another', async () => {
      const [url, other, file] = [await postgres().createDatabase(), await postgres().createDatabase(), path()];
      await using(serverOn(url), async (server) => {
        await putShelves(
          server,
          manyNames(2500).map((name) => shelf(name)),
        );
        expect(await storeOk(['backup', file, '--storage', url])).to.equal(
          'Backed up 2500 objects at revision 2501.\n',
        );
      });
      expect(await storeOk(['restore', file, '--storage', other, '--yes'])).not.to.include(postgres().password);
      expect((await stateAt(other)).objects).to.deep.equal((await stateAt(url)).objects);
      expect((await store(['restore', file, '--storage', other, '--yes'])).error).to.match(
        /^postgres:\S+ is not empty;/,
      );
    });
  });
});
