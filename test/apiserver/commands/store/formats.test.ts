import { cp, readFile } from 'node:fs/promises';
import { expect } from 'chai';
import pg from 'pg';
import { inCheckout } from '../../../../hack/checkout.js';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { readEncryptionConfig } from '../../../../src/apiserver/storage/encryption/encryption-config.js';
import { openRecord } from '../../../../src/apiserver/storage/records/open-record.js';
import { RecordView } from '../../../../src/apiserver/storage/records/record.js';
import { restaurant } from '../../../../src/restaurant/index.js';
import { logOf } from '../../../../src/testing/backend-contract/subject.js';
import { usePostgres } from '../../../support/postgres.js';
import { failureOf } from '../../storage/support/stores.js';
import { directoryOf, servedFrom, serverOn, signal, stateAt, store, storeOk, usePlaces, using } from './support.js';
import { formatOf } from './tamper.js';

const fixture = (name) => inCheckout(`test/fixtures/formats/v1/${name}`);
const api = { name: 'pizza-apiserver', version: '0.1.0', ...restaurant };
const config = inCheckout('test/fixtures/encryption.yaml');
const ALL = { prefix: 'restaurant.programming-kubernetes.info/' };

const described = ({ key, revision, before, after }) =>
  `${revision} ${key.split('/').at(-1)}: ${before?.revision ?? '-'} > ${after ? 'written' : 'deleted'}`;
const HISTORY = [
  '2 tomato: - > written',
  '3 basil: - > written',
  '4 margherita: - > written',
  '5 eaten: - > written',
  '6 margherita: 4 > written',
  '7 eaten: 5 > deleted',
];

const IDENTITY = { id: '5b0c7f0e-3d1a-4c56-9a53-0f6f1f0d8e21', turn: 3, run: 'e7a4c1d2-86b9-4f0b-b7c3-52d9a6e41f78' };
const identityAt = (url) => using(openBackend(url), (backend) => backend.identity());

async function expectAllObjects(url) {
  await storeOk(['verify', '--storage', url, '--encryption-provider-config', config], { api });
  const expected = JSON.parse(await readFile(fixture('objects.json'), 'utf8'));
  expect(await servedFrom(url, { api, config })).to.deep.equal(expected);
}

describe('what format version 1 stored', () => {
  const { level, path } = usePlaces();

  async function oldLevel() {
    const url = level();
    await cp(fixture('level'), directoryOf(url), { recursive: true });
    return url;
  }

  function testCommands(oldStore, newStore) {
    const withKeys = ['--encryption-provider-config', config];

    it('restores from a backup', async () => {
      const url = await newStore();
      await storeOk(['restore', fixture('store.backup'), '--storage', url, '--yes'], { api });
      await expectAllObjects(url);
    });

    it('is not upgraded by a command that only reads it, or that refuses it', async () => {
      const [url, file, restored, copied] = [await oldStore(), path(), level(), level()];
      await storeOk(['backup', file, '--storage', url], { api });
      expect(await storeOk(['verify', '--storage', url, ...withKeys], { api })).to.include('would rewrite 3 objects');
      expect((await store(['migrate', '--storage', url], { api })).error).to.match(/^1 of 3 objects cannot be read/);
      expect((await store(['restore', file, '--storage', url, '--yes'], { api })).error).to.include('is not empty');
      await storeOk(['restore', file, '--storage', restored, '--yes'], { api });
      expect((await store(['copy', '--from', restored, '--to', url], { api })).error).to.include('is not empty');
      await storeOk(['copy', '--from', url, '--to', copied], { api });
      expect(await formatOf(url)).to.equal(1);
      for (const each of [restored, copied]) await expectAllObjects(each);
    });

    it('gains checksums by store migrate, and no object changes but for its resourceVersion', async () => {
      const url = await oldStore();
      expect(await storeOk(['migrate', '--storage', url, ...withKeys], { api })).to.include('Rewrote 3 of 3 objects.');
      expect(await formatOf(url)).to.equal(2);
      const { objects } = await stateAt(url);
      expect(objects.filter((record) => RecordView.verified(record))).to.have.length(3);
      const expected = JSON.parse(await readFile(fixture('objects.json'), 'utf8'));
      for (const { key, revision } of objects) expected[key].metadata.resourceVersion = String(revision);
      expect(await servedFrom(url, { api, config })).to.deep.equal(expected);
      expect(await storeOk(['verify', '--storage', url, ...withKeys], { api })).not.to.include('would rewrite');
    });
  }

  it('opens as a level store, with its encrypted objects and its history', async () => {
    const url = await oldLevel();
    expect(await identityAt(url)).to.deep.equal(IDENTITY);
    await expectAllObjects(url);
    const changes = (await using(openBackend(url), logOf)).flatMap((batch) => batch.changes);
    expect(changes.map(described)).to.deep.equal(HISTORY);
    const before = openRecord({ key: changes[4].key, ...changes[4].before }, await readEncryptionConfig(config));
    expect(JSON.parse(before.toString()).spec.toppings).to.deep.equal([{ name: 'tomato', quantity: 1 }]);
    // The upgrade starts an epoch.
    const watching = using(serverOn(url, { api, config }), (server) => server.watch(ALL, 6).next(signal));
    expect(await failureOf(watching)).to.include({ code: 410 });
  });

  it('needs an entry for each resource that its encryption configuration left out', async () => {
    const args = ['verify', fixture('store.backup'), '--encryption-provider-config'];
    expect((await store([...args, fixture('encryption.yaml')], { api })).error).to.match(
      /no entry covers .*toppings\./,
    );
    expect(await storeOk([...args, config], { api })).to.include('is sound');
  });

  testCommands(oldLevel, level);

  describe('on PostgreSQL', () => {
    const postgres = usePostgres();

    async function oldDatabase() {
      const url = await postgres().createDatabase();
      const client = new pg.Client(url);
      await client.connect();
      await client.query(await readFile(fixture('postgres.sql'), 'utf8')).finally(() => client.end());
      return url;
    }

    it('opens from a dump, with its log', async () => {
      const url = await oldDatabase();
      const log = await using(openBackend(url), logOf);
      expect(await identityAt(url)).to.deep.equal(IDENTITY);
      expect(log.flatMap(({ changes }) => changes).map(described)).to.deep.equal(HISTORY);
      await expectAllObjects(url);
    });

    testCommands(oldDatabase, () => postgres().createDatabase());
  });
});
