import { expect } from 'chai';
import { readFile, writeFile } from 'node:fs/promises';
import { selfSignedFiles } from '../../../src/apiserver/certificates/self-signed.js';
import { refuseStranding } from '../../../src/apiserver/crd/stranding.js';
import { loadCrds } from '../../../src/apiserver/index.js';
import { setAsideKeyOf } from '../../../src/apiserver/registry/stored/keys.js';
import { rewriteUnserved } from '../../../src/apiserver/registry/stored/rewrite-unserved.js';
import { adminToken } from '../../../src/apiserver/server/hosts/admin-files.js';
import { DEFAULT_OPTIONS } from '../../../src/apiserver/server/options.js';
import { startServer } from '../../../src/apiserver/server/server.js';
import { NO_ENCRYPTION } from '../../../src/apiserver/storage/encryption/encryption.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { HttpsClient } from '../../../src/testing/control-plane/https-client.js';
import { kites, object, text, version } from '../../fixtures/crds/kites.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { usePostgres } from '../../support/postgres.js';
import { openedAsServer, serverOn, signal, storeOk, usePlaces, using } from '../commands/store/support.js';

const inVersions = (...names) => kites({ versions: names.map((name) => version(name)) });
const [V1, BOTH, V2] = [inVersions('v1'), inVersions('v2', 'v1'), inVersions('v2')];
const REELS = kites({ names: { kind: 'Reel', plural: 'reels' } });
const KEY = 'sky.example.com/kites/a/one';
const STILL_IN_V1 =
  'objects of the CRD kites.sky.example.com, such as "a/one", are still stored in v1. Keep that version';

const apiOf = async (...crds) => ({ name: 'kites', version: '1', resources: (await loadCrds(...crds)).resources() });
const kite = (name, inVersion = 'v1') => ({
  apiVersion: `sky.example.com/${inVersion}`,
  kind: 'Kite',
  metadata: { name, namespace: 'a' },
  spec: { colour: 'red' },
});

describe('a start with other CRDs than the store was written with', function () {
  this.timeout(90_000);
  const { path, level, keys } = usePlaces();
  const running = new Set();
  /** Shared, since making a certificate would take most of each start. */
  let certDir;
  before(() => (certDir = path('certificates')));
  afterEach(() => Promise.all([...running].map((server) => server.stop())));

  async function start(storage, crd, api = undefined) {
    const logged = [];
    const log = { ...silentLogger, info: (_, message) => void logged.push(message) };
    const options = { ...DEFAULT_OPTIONS, standalone: true, bindAddress: '127.0.0.1', securePort: 0, certDir, storage };
    const { port, close: stop } = await startServer(api ?? (await apiOf(crd)), options, { log, signal });
    const ca = await readFile(selfSignedFiles(certDir).certFile, 'utf8');
    const client = new HttpsClient({ port, ca, admin: { token: await adminToken(certDir) } });
    const inVersion = crd?.spec.versions[0].name;
    const url = `/apis/sky.example.com/${inVersion}/namespaces/a/kites`;
    const server = {
      client,
      hasScanned: logged.some((message) => message.startsWith('reading the stored objects')),
      tryToCreate: (name) => client.request(url, { body: kite(name, inVersion) }),
      create: (name) => client.requestOk(url, { body: kite(name, inVersion) }),
      get: (name) => client.requestOk(`${url}/${name}`),
      delete: (name) => client.requestOk(`${url}/${name}`, { method: 'DELETE' }),
      stop: () => running.delete(server) && stop(),
    };
    running.add(server);
    return server;
  }
  /** Runs a server for the length of some work. */
  async function run(storage, crd, work: (server) => unknown = ({ hasScanned }) => hasScanned) {
    const server = await start(storage, crd);
    const result = await work(server);
    await server.stop();
    return result;
  }
  const refusal = (storage, crd, api = undefined) =>
    start(storage, crd, api).then(
      () => 'it started',
      ({ message }) => message,
    );
  async function stocked(storage = level()) {
    await run(storage, V1, (server) => server.create('one'));
    return storage;
  }
  async function command(args, storage, crd) {
    const file = path('crd.json');
    await writeFile(file, JSON.stringify(crd));
    return storeOk([...args, `--storage=${storage}`, `--crd=${file}`]);
  }

  for (const [change, crd, message] of [
    ['a stored version is gone', V2, STILL_IN_V1],
    [
      'the scope has changed',
      kites({ scope: 'Cluster' }),
      'has the scope Cluster, and its objects are stored with Namespaced',
    ],
    [
      'the kind has changed',
      kites({ names: { kind: 'Glider' } }),
      'has the kind Glider, and its objects are stored with Kite',
    ],
    [
      'the plural has changed',
      kites({ names: { plural: 'kiten' } }),
      'the CRD kites.sky.example.com, which is not given',
    ],
    ['the CRD is left out', REELS, 'the CRD kites.sky.example.com, which is not given'],
  ]) {
    it(`is refused if ${change}, loses nothing, and goes through once the objects are deleted`, async () => {
      const storage = await stocked();
      expect(await refusal(storage, crd)).to.contain(message);
      await run(storage, V1, async (server) => {
        expect((await server.get('one')).spec).to.deep.equal({ colour: 'red' });
        await server.delete('one');
      });
      expect(await run(storage, crd)).to.equal(false);
    });
  }

  it('is refused for a program that is given no CRD at all', async () => {
    expect(await refusal(await stocked(), undefined, libraryApi)).to.contain('which is not given. Give it with --crd');
  });

  it('counts the objects that are set aside', async () => {
    const storage = level();
    await using(serverOn(storage, { api: await apiOf(V1) }), (store) =>
      store.transact((tx) => tx.put(setAsideKeyOf(KEY, 'uid'), kite('one')), { signal }),
    );
    expect(await refusal(storage, V2)).to.contain(STILL_IN_V1);
    expect(await refusal(storage, REELS)).to.contain('which is not given');
  });

  it('reads no object while every stored version is there, served or not', async () => {
    const storage = await stocked();
    expect(await run(storage, kites({ versions: [version('v2'), version('v1', { served: false })] }))).to.equal(false);
    // Nothing was written in v2, so it can be taken back.
    expect(await run(storage, V1)).to.equal(false);
  });

  it('keeps a field that a CRD leaves out for a while', async () => {
    const storage = await stocked();
    const selectableFields = [{ jsonPath: '.spec.size' }];
    const lacking = kites({ versions: [version('v1', { spec: object({ size: text() }), selectableFields })] });
    expect(await run(storage, lacking, async (server) => (await server.get('one')).spec)).to.deep.equal({});
    await using(serverOn(storage, { api: await apiOf(lacking) }), (store) => store.reindex(signal));
    expect(await run(storage, V1, async (server) => (await server.get('one')).spec)).to.deep.equal({ colour: 'red' });
  });

  it('keeps it in an object that is set aside too, even as it moves that to a new key', async () => {
    const [storage, oldKey, newKey] = [level(), await keys('old'), await keys('new', 'old')];
    const [kept, rotated] = ['a', 'b'].map((uid) => setAsideKeyOf(KEY, uid));
    const open = async (crd, config, work) => using(openedAsServer(storage, { api: await apiOf(crd), config }), work);
    await open(V1, oldKey, ({ store }) => store.transact((tx) => tx.put(rotated, kite('one')), { signal }));
    await open(V1, newKey, ({ store }) => store.transact((tx) => tx.put(kept, kite('one')), { signal }));
    const lacking = kites({ versions: [version('v1', { spec: object({ size: text() }) })] });
    await open(lacking, newKey, async ({ store, keys: { current: encryption } }) => {
      const { kinds } = await loadCrds(lacking);
      const revisionOf = async (key) => (await store.read(key, signal)).revision;
      const before = await revisionOf(rotated);
      await using(rewriteUnserved({ store, encryption, kinds, log: silentLogger, mayWrite: () => true }), () =>
        eventually(async () => expect(await revisionOf(rotated)).to.be.above(before)),
      );
    });
    for (const key of [kept, rotated]) {
      const { bytes } = await open(V1, await keys('new'), ({ store }) => store.read(key, signal));
      expect(JSON.parse(bytes).spec).to.deep.equal({ colour: 'red' });
    }
  });

  it('lets a version go after store migrate, without reading an object', async () => {
    const storage = await stocked();
    expect(await command(['verify'], storage, BOTH)).to.contain('"store migrate" would rewrite 1 object');
    expect(await command(['migrate'], storage, BOTH)).to.contain('Rewrote 1 of 1 object');
    expect(await run(storage, V2)).to.equal(false);
    expect(await run(storage, V2, async (server) => (await server.get('one')).spec)).to.deep.equal({ colour: 'red' });
    expect(await refusal(storage, V1)).to.contain('are still stored in v2');
  });

  it('lets a version go that clients have emptied, and reads the objects only once for that', async () => {
    const storage = await stocked();
    await run(storage, BOTH, (server) => server.create('two').then(() => server.delete('one')));
    expect([await run(storage, V2), await run(storage, V2)]).to.deep.equal([true, false]);
  });

  it('checks objects that a typed kind has stored, and records what it finds', async () => {
    const storage = level();
    await using(serverOn(storage), (store) => store.transact((tx) => tx.put(KEY, kite('one')), { signal }));
    expect(await refusal(storage, V2)).to.contain(STILL_IN_V1);
    expect(await refusal(storage, kites({ scope: 'Cluster' }))).to.contain('stored with Namespaced');
    expect([await run(storage, V1), await run(storage, V1)]).to.deep.equal([true, false]);
  });

  it('goes by what a restored backup holds', async () => {
    const [storage, file, restored] = [await stocked(), path(), level()];
    await storeOk(['backup', file, `--storage=${storage}`]);
    await command(['migrate'], storage, BOTH);
    await storeOk(['restore', file, '--yes', `--storage=${restored}`]);
    expect(await refusal(restored, V2)).to.contain(STILL_IN_V1);
    expect(await run(restored, V1)).to.equal(false);
  });

  it('remembers a version that is written while the objects are being read', async () => {
    const storage = await stocked();
    await run(storage, BOTH, (server) => server.create('two').then(() => server.delete('one')));
    const [api, { kinds }] = [await apiOf(BOTH), await loadCrds(V2)];
    await using(openedAsServer(storage, { api }), ({ store, backend }) => {
      const reader = {
        async scan(...query) {
          const answer = await backend.reader.scan(...query);
          if (answer.found.length === 0) await store.transact((tx) => tx.put(KEY, kite('one')), { signal });
          return answer;
        },
      };
      const stored = { store, backend: { reader }, encryption: NO_ENCRYPTION, kinds, log: silentLogger, signal };
      return refuseStranding(stored);
    });
    expect(await refusal(storage, V2)).to.contain(STILL_IN_V1);
  });

  describe('in a rolling restart on PostgreSQL', () => {
    const postgres = usePostgres();

    it('knows of what an older server writes after a migration', async () => {
      const storage = await postgres().createDatabase();
      const [older, newer] = [await start(storage, V1), await start(storage, BOTH)];
      await Promise.all([older.create('first'), newer.create('second')]);
      await command(['migrate'], storage, BOTH);
      await older.create('one');
      expect(await refusal(storage, V2)).to.contain(STILL_IN_V1);
      await older.stop();
      await command(['migrate'], storage, BOTH);
      expect((await (await start(storage, V2)).get('one')).apiVersion).to.equal('sky.example.com/v2');
    });

    it('keeps two servers from storing one resource as two kinds', async () => {
      const storage = await postgres().createDatabase();
      const [older, newer] = [await start(storage, V1), await start(storage, kites({ scope: 'Cluster' }))];
      await newer.client.requestOk('/apis/sky.example.com/v1/kites', {
        body: { ...kite('one'), metadata: { name: 'one' } },
      });
      const { status, text: why } = await older.tryToCreate('two');
      expect(status).to.equal(503);
      expect(why).to.contain('another server has stored kites as the kind Kite with the scope Cluster');
    });
  });
});
