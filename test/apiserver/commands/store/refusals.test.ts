import { existsSync } from 'node:fs';
import { expect } from 'chai';
import { Level } from 'level';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { stateOf } from '../../../../src/testing/backend-contract/subject.js';
import { usePostgres } from '../../../support/postgres.js';
import { directoryOf, stock, store, storeOk, usePlaces, using } from './support.js';

describe('every store command', () => {
  const { path, level } = usePlaces();
  let backup;
  before(async () => {
    const url = level();
    await stock(url, ['a']);
    await storeOk(['backup', (backup = path()), '--storage', url]);
  });

  /** Runs each command that reads a store, and sees that none leaves a file or a store behind. */
  async function expectReadersToRefuse(url, error) {
    const [file, target] = [path(), level()];
    for (const args of [
      ['backup', file, '--storage', url],
      ['verify', '--storage', url],
      ['migrate', '--storage', url],
      ['copy', '--from', url, '--to', target],
    ]) {
      expect(await store(args), args[0]).to.include({ error, stdout: '' });
    }
    expect([file, directoryOf(target)].filter(existsSync)).to.deep.equal([]);
  }

  async function expectAllToRefuse(url, error) {
    await expectReadersToRefuse(url, error);
    const source = level();
    await stock(source, ['a']);
    expect(await store(['restore', backup, '--storage', url, '--yes'])).to.include({ error });
    expect(await store(['copy', '--from', source, '--to', url])).to.include({ error });
    await storeOk(['verify', '--storage', source]);
  }

  it('refuses a source that does not exist, and does not make it', async () => {
    const url = level();
    await expectReadersToRefuse(url, `cannot open the store in ${directoryOf(url)}: there is no store there`);
    expect(existsSync(directoryOf(url))).to.equal(false);
  });

  it('refuses a store that is locked', async () => {
    const url = level();
    await using(openBackend(url), async (holder) => {
      const before = await stateOf(holder);
      const reason = 'it is locked by another process; a level store can be used by one server at a time';
      await expectAllToRefuse(url, `cannot open the store in ${directoryOf(url)}: ${reason}`);
      expect(await stateOf(holder)).to.deep.equal(before);
    });
  });

  it('refuses a store from a newer release', async () => {
    const url = level();
    await using(new Level(directoryOf(url)), (db) => db.put('format', '3'));
    const reason = 'it has format version 3, and this release reads 2; run a newer release';
    await expectAllToRefuse(url, `cannot open the store in ${directoryOf(url)}: ${reason}`);
    expect(await using(new Level(directoryOf(url)), (db) => db.iterator().all())).to.deep.equal([['format', '3']]);
  });

  it('refuses memory:, where a copy would be lost', () =>
    expectAllToRefuse('memory:', 'a "memory:" store ends with its process, so no command can work on it'));

  describe('on PostgreSQL', () => {
    const postgres = usePostgres();

    it('refuses a database with no store, and makes no tables', async () => {
      const url = await postgres().createDatabase();
      await expectReadersToRefuse(url, 'there is no store in the PostgreSQL database');
      expect(await postgres().query("SELECT FROM pg_tables WHERE schemaname = 'public'", url)).to.deep.equal([]);
    });

    it('refuses a store from a newer release', async () => {
      const url = await postgres().createDatabase();
      await using(openBackend(url), () => postgres().query('UPDATE apiserver_head SET format = 3', url));
      await expectAllToRefuse(
        url,
        'the store was written by a newer release: its format is version 3, and this release reads 2',
      );
      expect(await postgres().query('SELECT FROM apiserver_objects', url)).to.deep.equal([]);
    });
  });
});
