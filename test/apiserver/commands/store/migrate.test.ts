import { mock } from 'node:test';
import { expect } from 'chai';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { RecordView } from '../../../../src/apiserver/storage/records/record.js';
import { Store } from '../../../../src/apiserver/storage/store.js';
import { logOf } from '../../../../src/testing/backend-contract/subject.js';
import { usePostgres } from '../../../support/postgres.js';
import {
  manyNames,
  objectIn,
  putShelves,
  serverOn,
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

const FORMAT = 'The store has format version 2, the newest that this release knows.\n';

describe('store migrate', () => {
  const { level, keys } = usePlaces();
  afterEach(() => mock.restoreAll());

  const summaryOf = async (url) =>
    (await stateAt(url)).objects
      .map(objectIn)
      .map(({ apiVersion, metadata, spec }) => `${metadata.uid} ${apiVersion.split('/')[1]} ${spec.title}`);

  it('rewrites only what is in another version, which a start leaves as it is', async () => {
    const url = level();
    await stock(url, ['a'], { version: 'v1beta1' });
    await stock(url, ['b']);
    expect(await summaryOf(url)).to.deep.equal(['uid-a v1beta1 Poems', 'uid-b v1 Poems']);
    expect(await storeOk(['migrate', '--storage', url])).to.equal(`Rewrote 1 of 2 objects.\n${FORMAT}`);
    expect(await summaryOf(url)).to.deep.equal(['uid-a v1 Poems', 'uid-b v1 Poems']);

    const migrated = await stateAt(url);
    const [rewritten, untouched] = migrated.objects.map(({ revision }) => revision);
    expect(rewritten).to.equal(migrated.position.revision).and.be.above(1.7e15);
    expect(untouched).to.equal(3);
    expect(await storeOk(['migrate', '--storage', url])).to.equal(`Rewrote 0 of 2 objects.\n${FORMAT}`);
    expect(await stateAt(url)).to.deep.equal(migrated);
  });

  for (const old of ['old', 'identity']) {
    it(`leaves nothing under the provider "${old}", in the objects or in the log`, async () => {
      const url = level();
      await using(serverOn(url, { config: await keys(old) }), async (server) => {
        await putShelves(
          server,
          [...manyNames(600), 'deleted'].map((name) => shelf(name)),
        );
        await server.transact((tx) => tx.delete(shelfKey('deleted')), { signal });
      });
      const stdout = await storeOk([
        'migrate',
        '--storage',
        url,
        '--encryption-provider-config',
        await keys('new', old),
      ]);
      expect(stdout).to.equal(`Rewrote 600 of 600 objects.\n${FORMAT}`);

      const changes = (await using(openBackend(url), logOf)).flatMap((batch) => batch.changes);
      const values = [
        ...(await stateAt(url)).objects.map(({ bytes }) => bytes),
        ...changes.flatMap(({ before, after }) => [before.bytes, after]),
      ];
      expect([...new Set(values.map((bytes) => RecordView.of(bytes).payload.toString('latin1', 0, 22)))]).to.deep.equal(
        ['k8s:enc:aesgcm:v1:new:'],
      );
      await storeOk(['verify', '--storage', url, '--encryption-provider-config', await keys('new')]);
    });
  }

  it('changes nothing if one object cannot be read', async () => {
    const url = level();
    await stock(url, ['a'], { version: 'v1beta1' });
    await stock(url, ['b'], { config: await keys('lost', 'identity') });
    const before = await stateAt(url);
    expect((await store(['migrate', '--storage', url])).error).to.match(/^1 of 2 objects cannot be read/);
    expect(await stateAt(url)).to.deep.equal(before);
  });

  describe('beside a server on PostgreSQL', () => {
    const postgres = usePostgres();

    /** The server writes when `migrate` has loaded the store, and is about to write itself. */
    async function migrateRacing(url, write, release = {}) {
      await stock(url, ['a', 'b', 'c'], { version: 'v1beta1' });
      return using(serverOn(url, release), (server) => {
        const open = Store.open.bind(Store);
        mock.method(Store, 'open', (options) => open(options).finally(() => write(server)));
        return store(['migrate', '--storage', url]);
      });
    }

    it('undoes no update, and brings back nothing that was deleted', async () => {
      const url = await postgres().createDatabase();
      const { stdout } = await migrateRacing(url, async (server) => {
        await putShelves(server, [shelf('a', { title: 'Plays' })]);
        await server.transact((tx) => tx.delete(shelfKey('b')), { signal });
      });
      expect(stdout).to.equal(`Rewrote 2 of 3 objects.\n${FORMAT}`);
      expect(await summaryOf(url)).to.deep.equal(['uid-a v1 Plays', 'uid-c v1 Poems']);
    });

    it('fails if the server still writes the old version', async () => {
      const url = await postgres().createDatabase();
      const old = { version: 'v1beta1' };
      const { error } = await migrateRacing(url, (server) => putShelves(server, [shelf('a2', old)]), old);
      expect(error).to.equal(
        'a server wrote 1 object with another key or storage version meanwhile; update it, and run this again',
      );
    });
  });
});
