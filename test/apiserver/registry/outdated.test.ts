import { expect } from 'chai';
import { setAsideKeyOf } from '../../../src/apiserver/registry/stored/keys.js';
import { rewriteUnserved } from '../../../src/apiserver/registry/stored/rewrite-unserved.js';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { aesGcm, encryptionWith } from '../../../src/apiserver/storage/encryption/encryption.js';
import { partsOf } from '../../../src/apiserver/storage/records/open-record.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { commit } from '../../../src/testing/backend-contract/subject.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { GROUP, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';

const KEY = `${GROUP}/shelves/east/a`;
const PATH = `${SHELVES}/a`;

describe('a write that changes nothing', () => {
  const startServer = useApiServers();
  let database;
  beforeEach(() => (database = memoryDatabase()));
  const plain = () => new MemoryBackend(database, { shared: true });
  const under = (...names) => {
    const keys = names.map((name) => aesGcm(name, 'aes-256-gcm', Buffer.alloc(32, name)));
    return { backend: plain(), encryption: encryptionWith(() => keys) };
  };
  async function stored(key = KEY) {
    let found;
    await plain().snapshot((records) => void (found ??= records.find((each) => each.key === key)));
    return partsOf(found).payload.toString();
  }
  const WAYS = {
    PUT: async (server) => server.put(PATH, (await server.get(PATH)).body),
    'merge patch': (server) => server.patch(PATH, {}),
  };

  for (const [way, write] of Object.entries(WAYS)) {
    it(`moves an object to the newest key, once: ${way}`, async () => {
      const { body: created } = await (await startServer({ ...under('old') })).post(SHELVES, shelf('a'));
      const server = await startServer({ ...under('new', 'old') });
      const { body: rewritten } = await write(server);
      expect(await stored()).to.match(/^k8s:enc:aesgcm:v1:new:/);
      const { resourceVersion } = rewritten.metadata;
      expect(rewritten).to.deep.equal({ ...created, metadata: { ...created.metadata, resourceVersion } });
      expect((await write(server)).body).to.deep.equal(rewritten);
    });

    it(`moves what another server has just written under the old key: ${way}`, async () => {
      const server = await startServer({ ...under('new', 'old') });
      await (await startServer({ ...under('old', 'new') })).post(SHELVES, shelf('a'));
      await write(server);
      expect(await stored()).to.match(/^k8s:enc:aesgcm:v1:new:/);
    });

    it(`moves an object to the storage version: ${way}`, async () => {
      const metadata = { name: 'a', namespace: 'east', uid: 'u', resourceVersion: '2', generation: 1 };
      const old = { apiVersion: `${GROUP}/v1beta1`, kind: 'Shelf', metadata, spec: { title: 't', keeper: 'Ann' } };
      await commit(plain(), [[KEY, JSON.stringify(old)]]);
      expect((await write(await startServer({ backend: plain() }))).body.metadata.generation).to.equal(1);
      expect(JSON.parse(await stored())).to.include({ apiVersion: `${GROUP}/v1` });
    });
  }

  it('is not needed for objects that no client can reach, once the server may write', async () => {
    const object = JSON.stringify({ ...shelf('a'), apiVersion: `${GROUP}/v1`, kind: 'Shelf' });
    const unserved = [setAsideKeyOf(KEY, 'uid'), `${GROUP}/desks/a`];
    const sealed = (key) => under('old').encryption.seal(key, Buffer.from(object));
    await commit(
      plain(),
      [KEY, ...unserved].map((key) => [key, sealed(key)]),
    );
    const { store } = await startServer({ ...under('new', 'old') });
    let asked = 0;
    const rewriting = rewriteUnserved({ store, kinds: [kinds.Shelf], log: silentLogger, mayWrite: () => asked++ > 0 });
    await eventually(async () => {
      for (const key of unserved) expect(await stored(key)).to.match(/^k8s:enc:aesgcm:v1:new:/);
    });
    await rewriting.close();
    expect(asked).to.equal(2);
    expect(await stored()).to.match(/^k8s:enc:aesgcm:v1:old:/);
  });
});
