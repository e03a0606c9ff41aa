import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { mock } from 'node:test';
import { expect } from 'chai';
import pg from 'pg';
import { inCheckout } from '../../../../hack/checkout.js';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { usePostgres } from '../../../support/postgres.js';
import { failureOf } from '../../storage/support/stores.js';
import {
  openedAsServer,
  putShelves,
  shelf,
  shelfKey,
  signal,
  stateAt,
  stock,
  store,
  storeOk,
  usePlaces,
  using,
} from './support.js';

describe('a store that is not whole', () => {
  const { path, level } = usePlaces();
  const postgres = usePostgres();
  afterEach(() => mock.restoreAll());

  async function dieAt(url, method) {
    const prototype = await using(openBackend(url), Object.getPrototypeOf);
    mock.method(prototype, method, () => Promise.reject(new Error('died')), { times: 1 });
  }

  async function expectRefused(url, error) {
    const file = path();
    for (const args of [
      ['backup', file, '--storage', url],
      ['verify', '--storage', url],
      ['migrate', '--storage', url],
      ['copy', '--from', url, '--to', level()],
    ]) {
      expect((await store(args)).error, args[0]).to.include(error);
    }
    expect(existsSync(file)).to.equal(false);
    expect((await failureOf(openedAsServer(url))).message).to.include(error);
  }

  for (const [name, newStore] of Object.entries({ level, PostgreSQL: () => postgres().createDatabase() })) {
    describe(`on ${name}`, () => {
      /** The target has one of the source's two objects. */
      async function cutOffCopy() {
        const [from, to] = [level(), await newStore()];
        await stock(from, ['a']);
        await dieAt(from, 'retire');
        expect((await store(['copy', '--from', from, '--to', to])).error).to.equal('died');
        await stock(from, ['b']);
        return { from, to };
      }

      it('is refused after a copy that was cut off, until that is run again', async () => {
        const { from, to } = await cutOffCopy();
        await expectRefused(to, `the store is an unfinished copy of ${from}`);
        await storeOk(['copy', '--from', from, '--to', to]);
        expect(await storeOk(['backup', path(), '--storage', to])).to.include('Backed up 2 objects');
      });

      it('gives a backup only when asked to, which nothing takes for sound', async () => {
        const [{ from, to }, file, target] = [await cutOffCopy(), path(), level()];
        await storeOk(['backup', file, '--storage', to, '--even-if-unfinished']);
        const error = `${file} is a backup of an unfinished copy of ${from}`;
        expect((await store(['verify', file])).error).to.include(error);
        expect((await store(['restore', file, '--storage', target, '--yes'])).error).to.include(error);
        await storeOk(['restore', file, '--storage', target, '--yes', '--even-if-unfinished']);
        expect(await storeOk(['verify', '--storage', target])).to.include('is sound: 1 object');
      });

      it('is refused after a copy that was cut off before it wrote an object', async () => {
        const [from, to] = [level(), await newStore()];
        await stock(from, ['a']);
        await dieAt(to, 'fill');
        await store(['copy', '--from', from, '--to', to]);
        await expectRefused(to, `the store is an unfinished copy of ${from}`);
        expect(await storeOk(['copy', '--from', from, '--to', to])).to.include('Copied 1 object');
      });

      it('is refused after a restore that was cut off, until that is run again', async () => {
        const [from, to, file] = [level(), await newStore(), path()];
        await stock(from, ['a']);
        await storeOk(['backup', file, '--storage', from]);
        await dieAt(to, 'fill');
        await store(['restore', file, '--storage', to, '--yes']);
        await expectRefused(to, 'the store is an unfinished restore; run "store restore" again');
        await storeOk(['restore', file, '--storage', to, '--yes']);
        expect(await storeOk(['verify', '--storage', to])).to.include('is sound: 1 object');
      });
    });
  }

  it('takes no write from a server that already ran on the target, until the copy is finished', async () => {
    const [from, to] = [level(), await postgres().createDatabase()];
    await stock(from, ['a']);
    await using(openedAsServer(to), async ({ store: server }) => {
      await dieAt(from, 'retire');
      await store(['copy', '--from', from, '--to', to]);
      expect(await failureOf(putShelves(server, [shelf('early')]))).to.include({ code: 503 });
      await storeOk(['copy', '--from', from, '--to', to]);
      await server.refresh(signal);
      await putShelves(server, [shelf('b')]);
    });
    expect((await stateAt(to)).objects.map(({ key }) => key)).to.deep.equal([shelfKey('a'), shelfKey('b')]);
  });

  it('is still refused after a failover, which starts an epoch', async () => {
    const [from, to] = [level(), await postgres().createDatabase()];
    await stock(from, ['a']);
    await dieAt(from, 'retire');
    await store(['copy', '--from', from, '--to', to]);
    await postgres().query("UPDATE apiserver_head SET lineage = 'the old primary'", to);
    await expectRefused(to, `the store is an unfinished copy of ${from}`);
    expect(await storeOk(['copy', '--from', from, '--to', to])).to.include('Copied 1 object');
  });

  it('is refused while a dump is being loaded', async () => {
    const url = await postgres().createDatabase();
    const dump = await readFile(inCheckout('test/fixtures/formats/v1/postgres.sql'), 'utf8');
    const client = new pg.Client(url);
    await client.connect();
    await client.query(dump.slice(0, dump.search(/INSERT INTO \S*apiserver_objects/))).finally(() => client.end());
    await expectRefused(url, 'a dump may still be loading');
  });

  it('is not sound, nor is its backup, when rows were removed from under it', async () => {
    const url = await postgres().createDatabase();
    await stock(url, ['a']);
    await postgres().query('TRUNCATE apiserver_objects', url);
    expect((await store(['backup', path(), '--storage', url])).error).to.include(
      `it lacks 1 object that the store had lost, such as "${shelfKey('a')}"`,
    );
    expect((await store(['verify', '--storage', url])).error).to.equal(
      `the store has lost 1 object that nobody deleted, such as "${shelfKey('a')}"`,
    );
  });

  it('is backed up when only its log is damaged', async () => {
    const url = await postgres().createDatabase();
    for (const name of ['a', 'b', 'c']) await stock(url, [name]);
    await postgres().query('DELETE FROM apiserver_log WHERE revision = (SELECT max(revision) FROM apiserver_log)', url);
    expect((await store(['verify', '--storage', url])).error).to.include('its log does not lead');
    expect(await storeOk(['backup', path(), '--storage', url])).to.include('Backed up 3 objects');
  });

  it('is not mistaken for one whose server deletes an object during the backup', async () => {
    const url = await postgres().createDatabase();
    await stock(url, ['a', 'b']);
    await using(openedAsServer(url), async ({ store: server, backend }) => {
      const prototype = Object.getPrototypeOf(backend);
      const { snapshot } = prototype;
      async function deleteFirst(visit) {
        await server.transact((tx) => tx.delete(shelfKey('a')), { signal });
        return snapshot.call(this, visit);
      }
      mock.method(prototype, 'snapshot', deleteFirst, { times: 1 });
      expect(await storeOk(['backup', path(), '--storage', url])).to.include('Backed up 1 object');
    });
  });
});
