import { cp, readFile } from 'node:fs/promises';
import { expect } from 'chai';
import pg from 'pg';
import { inCheckout } from '../../../../hack/checkout.js';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { restaurant } from '../../../../src/restaurant/index.js';
import { logOf } from '../../../../src/testing/backend-contract/subject.js';
import { usePostgres } from '../../../support/postgres.js';
import { directoryOf, serverOn, signal, storeOk, usePlaces, using } from './support.js';

const fixture = (name) => inCheckout(`test/fixtures/formats/v1/${name}`);
const api = { name: 'pizza-apiserver', version: '0.1.0', ...restaurant };
const config = fixture('encryption.yaml');
const ALL = { prefix: 'restaurant.programming-kubernetes.info/' };

const parsed = ({ bytes }) => JSON.parse(bytes.toString());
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
  const objects = await using(serverOn(url, { api, config }), (server) => [...server.snapshot().scan(ALL)].flat());
  const expected = JSON.parse(await readFile(fixture('objects.json'), 'utf8'));
  expect(Object.fromEntries(objects.map((object) => [object.key, parsed(object)]))).to.deep.equal(expected);
}

describe('what format version 1 stored', () => {
  const { level } = usePlaces();

  it('opens as a level store, with its encrypted objects and its history', async () => {
    const url = level();
    await cp(fixture('level'), directoryOf(url), { recursive: true });
    expect(await identityAt(url)).to.deep.equal(IDENTITY);
    await expectAllObjects(url);
    const changes = await using(serverOn(url, { api, config }), (server) => server.watch(ALL, 1).next(signal));
    expect(changes.map(described)).to.deep.equal(HISTORY);
    expect(parsed(changes[4].before).spec.toppings).to.deep.equal([{ name: 'tomato', quantity: 1 }]);
  });

  it('restores from a backup', async () => {
    const url = level();
    await storeOk(['restore', fixture('store.backup'), '--storage', url, '--yes'], { api });
    await expectAllObjects(url);
  });

  describe('on PostgreSQL', () => {
    const postgres = usePostgres();

    it('opens from a dump, with its log', async () => {
      const url = await postgres().createDatabase();
      const client = new pg.Client(url);
      await client.connect();
      await client.query(await readFile(fixture('postgres.sql'), 'utf8')).finally(() => client.end());
      const log = await using(openBackend(url), logOf);
      expect(await identityAt(url)).to.deep.equal(IDENTITY);
      expect(log.flatMap(({ changes }) => changes).map(described)).to.deep.equal(HISTORY);
      await expectAllObjects(url);
    });
  });
});
