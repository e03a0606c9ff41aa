import { expect } from 'chai';
import { defineResource } from '../../../src/apiserver/index.js';
import { rewriteUnserved } from '../../../src/apiserver/registry/stored/rewrite-unserved.js';
import { storeCodec } from '../../../src/apiserver/registry/stored/store-codec.js';
import { openBackend } from '../../../src/apiserver/storage/backends/open-backend.js';
import { aesGcm, encryptionWith, NO_ENCRYPTION } from '../../../src/apiserver/storage/encryption/encryption.js';
import { RecordCodec } from '../../../src/apiserver/storage/records/record-codec.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { hubTypes, useScratchApis } from '../../codegen/scratch-api.js';
import { NOW, useApiServers } from '../../support/api-server.js';
import { signal, useStores } from '../storage/support/stores.js';

const V1 = '/apis/home.example.com/v1';
const LAMPS = `${V1}/namespaces/east/lamps`;
const KEY = 'home.example.com/lamps/east/a';

const under = (...names) => {
  const keys = names.map((name) => aesGcm(name, 'aes-256-gcm', Buffer.alloc(32, name)));
  return encryptionWith(() => keys);
};

/** A cluster whose namespace `east` was made that many milliseconds after the objects. */
function clusterWith(uid, afterMs) {
  const namespace = (uid, ms) => ({ uid, createdMs: Date.parse(NOW) + ms, isTerminating: false });
  const find = (name) => (name === 'east' ? namespace(uid, afterMs) : namespace(name, -1e9));
  return { hasSynced: true, cached: find, lookUp: async (name) => find(name), onChange() {} };
}

describe('a field that was removed from the types', () => {
  const { generate } = useScratchApis();
  const { directory } = useStores();
  const startServer = useApiServers();
  let earlier, later, url, server;
  before(async () => {
    const lampWith = async (gone, marker) => {
      const spec = `${marker} text: string; free: JsonObject; bulbs: { id: string; ${gone} }[]; ${gone}`;
      const text = `export interface Lamp extends HubObject { spec: {\n${spec} } }`;
      return (await generate({ 'v1/types.ts': hubTypes(text) })).kinds.Lamp;
    };
    earlier = await lampWith('gone?: string', '');
    later = await lampWith('', '/** @selectable */');
  });
  beforeEach(async () => ([url, server] = [`level:${await directory()}`]));

  async function restart(kind, options) {
    await server?.close();
    const api = { name: 'lamps', version: '1', resources: [defineResource(kind)] };
    server = await startServer({ api, backend: await openBackend(url), ...options });
  }
  const specNow = async () => (await server.get(`${LAMPS}/a`)).body.spec;

  for (const [size, text] of Object.entries({ small: 'x', large: 'x'.repeat(100_000) })) {
    const pruned = { text, free: { gone: 'kept' }, bulbs: [{ id: 'a' }] };
    const whole = { ...pruned, bulbs: [{ id: 'a', gone: 'b' }], gone: 'a' };
    async function create(options) {
      await restart(earlier, options);
      expect((await server.post(LAMPS, { metadata: { name: 'a' }, spec: whole })).code).to.equal(201);
    }

    it(`is not served, and stays through reads and reindexing until a client writes: ${size}`, async () => {
      await create();
      await restart(later);
      expect(await server.store.reindex(signal)).to.equal(1);
      await restart(later);
      expect([await specNow(), (await server.get(LAMPS)).body.items[0].spec]).to.deep.equal([pruned, pruned]);
      await restart(earlier);
      expect(await specNow()).to.deep.equal(whole);

      await restart(later);
      const { body } = await server.get(`${LAMPS}/a`);
      expect((await server.put(`${LAMPS}/a?fieldValidation=Strict`, body)).code).to.equal(200);
      await restart(earlier);
      expect(await specNow()).to.deep.equal(pruned);
    });

    it(`stays when its object is set aside, moved to a new key and adopted: ${size}`, async () => {
      await create({ encryption: under('old'), namespaces: clusterWith('first', -1e6) });
      const namespaces = clusterWith('second', 1e6);
      await restart(later, { encryption: under('old'), namespaces });
      expect((await server.get(`${LAMPS}/a`)).code).to.equal(404);

      const encryption = under('new', 'old');
      await restart(later, { encryption });
      const { store } = server;
      const { revision } = store.snapshot();
      const rewriting = rewriteUnserved({ store, kinds: [later], encryption, log: silentLogger, mayWrite: () => true });
      await eventually(() => expect(store.snapshot().revision).to.equal(revision + 1));
      await rewriting.close();

      await restart(later, { encryption: under('new'), namespaces });
      expect((await server.post(`${V1}/set-aside-objects/east/adopt?uid=first`, {})).code).to.equal(200);
      expect(await specNow()).to.deep.equal(pruned);
      await restart(earlier, { encryption: under('new'), namespaces });
      expect(await specNow()).to.deep.equal(whole);
    });
  }

  it("is not looked for in an object that was written under today's types", () => {
    const codec = { ...storeCodec([defineResource(later)]), revive: () => expect.fail('it was parsed') };
    const records = new RecordCodec({ codec, encryption: NO_ENCRYPTION, hasReader: true });
    const lamp = { apiVersion: 'home.example.com/v1', kind: 'Lamp', metadata: { name: 'a' }, spec: { text: 'x' } };
    const { entry, object } = records.encode(KEY, lamp, 2, undefined);
    expect(records.decode({ key: KEY, revision: 2, bytes: entry.record }).head.bytes).to.deep.equal(object.bytes);
  });
});
