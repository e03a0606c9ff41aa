import { expect } from 'chai';
import { loadCrds } from '../../../src/apiserver/index.js';
import { MoveIn } from '../../../src/apiserver/move/in/move-in.js';
import { MoveRecord } from '../../../src/apiserver/move/record.js';
import { storeCodec } from '../../../src/apiserver/registry/stored/store-codec.js';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { Store } from '../../../src/apiserver/storage/store.js';
import { ApiError } from '../../../src/client/index.js';
import { silentLogger as log } from '../../../src/machinery/logger.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';

const GROUP = 'sky.example.com';
const CRD = { name: `kites.${GROUP}`, uid: 'crd', plural: 'kites', servedVersions: ['v1'], storageVersion: 'v1' };
const ADDRESS = { service: { namespace: 'a', name: 'api', port: 443 }, caBundle: '' };
const { signal } = new AbortController();

const keyOf = (name) => `${GROUP}/kites/default/${name}`;
const kite = (name, resourceVersion = '5', colour = 'red') => ({
  apiVersion: `${GROUP}/v1`,
  kind: 'Kite',
  metadata: { name, namespace: 'default', uid: name, resourceVersion, creationTimestamp: '2020-01-01T00:00:00Z' },
  spec: { colour },
});

/** Stands in for the moments and the failures that a real cluster cannot be held in. */
function clusterWith({ objects = [], uid = 'crd', annotations = {}, pages = [{ items: objects }] } = {}) {
  const writes = [];
  const send = async ({ method, path }) => {
    if (method !== 'GET') writes.push(`${method} ${path}`);
    if (path.includes('apiservices')) return { metadata: { annotations }, spec: { service: ADDRESS.service } };
    return { metadata: { uid, resourceVersion: '9' }, spec: { group: GROUP, versions: [{ name: 'zz-etcd' }] } };
  };
  async function* bytes() {
    const page = pages.length > 1 ? pages.shift() : pages[0];
    if (page instanceof Error) throw page;
    yield Buffer.from(
      JSON.stringify({ items: page.items, metadata: { resourceVersion: '9', continue: page.continue } }),
    );
  }
  return { send, bytes, writes };
}

describe("the server's side of a move in", () => {
  const opened = [];
  let resources, database;
  before(async () => (resources = (await loadCrds('test/fixtures/crds/kites.yaml')).resources()));
  beforeEach(() => (database = memoryDatabase()));
  afterEach(async () => {
    for (const each of opened.splice(0).reverse()) await each.close();
  });

  async function startServer(client, mayWrite = () => true) {
    const backend = new MemoryBackend(database, { shared: true });
    const store = await Store.open({ backend, codec: storeCodec(resources), log });
    const move = new MoveIn({ group: GROUP, resources, store, client, log, mayWrite });
    opened.push(store, move);
    const record = new MoveRecord(store, 'in', GROUP, (state) => state);
    const transact = (run) => store.transact(run, { signal });
    return {
      move,
      transact,
      /** Stores copies, and then the state of a move that has made them. */
      async resume(names, state) {
        await transact((tx) => names.forEach((name) => tx.put(keyOf(name), kite(name))));
        const common = { crds: [CRD], address: ADDRESS, copiedThrough: { [CRD.name]: 5 }, pausedAtMs: Date.now() };
        const now = { atMs: Date.now(), revision: store.revision };
        await transact((tx) => record.write(tx, { ...common, opened: now, ...state }));
      },
      reach: (phase) => eventually(() => expect(move.state()?.phase).to.equal(phase)),
      count: () => store.count(`${GROUP}/`),
    };
  }

  async function compared(names, cluster, state = {}) {
    const server = await startServer(clusterWith(cluster));
    await server.resume(names, { phase: 'comparing', ...state });
    await server.reach('compared');
    const { comparison, problem } = server.move.state();
    return { problem, carried: comparison?.carried, conflicts: comparison?.conflicts, objects: server.count() };
  }

  const many = Array.from({ length: 101 }, (_, index) => `kite-${index}`);
  const longAgo = { opened: { atMs: 0, revision: Number.MAX_SAFE_INTEGER } };
  for (const [name, names, cluster, state, expected] of [
    [
      'carries a late deletion over',
      ['a', 'b'],
      { objects: [kite('a')] },
      {},
      { carried: 1, conflicts: 0, objects: 1 },
    ],
    ['carries no deletion over long after the switch', ['a'], {}, longAgo, { carried: 0, conflicts: 1, objects: 1 }],
    ['does not follow someone who empties etcd', many, {}, {}, { carried: 0, conflicts: 101, objects: 101 }],
    [
      'takes nothing from a CRD that was made anew',
      ['a'],
      { uid: 'new' },
      {},
      { carried: 0, conflicts: 0, objects: 1 },
    ],
    ['reports a copy that is wrong', ['a'], { objects: [kite('a', '5', 'blue')] }, {}, { conflicts: 1, objects: 1 }],
    [
      'deletes nothing on a list that is out of order',
      ['a', 'b'],
      { objects: [kite('b'), kite('a')] },
      {},
      { problem: `the cluster did not list ${CRD.name} in order`, objects: 2 },
    ],
  ]) {
    it(name, async () => {
      expect(await compared(names, cluster, state)).to.include(expected);
    });
  }

  it('goes on with a list that has outlasted the history of etcd', async () => {
    const expired = new ApiError(410, { metadata: { continue: 'renewed' } });
    const pages = [{ items: [kite('a')], continue: 'old' }, expired, { items: [kite('b')] }];
    expect(await compared(['a', 'b'], { pages })).to.include({ problem: undefined, conflicts: 0, objects: 2 });
  });

  it('asks every client of every server to retry during the pause', async () => {
    const [first, second] = [await startServer(undefined, () => false), await startServer(undefined, () => false)];
    await first.resume([], { phase: 'paused' });
    const refusal = await second.transact((tx) => second.move.fence(tx)).catch((error) => error);
    expect(refusal.status).to.deep.include({ code: 429, details: { retryAfterSeconds: 1 } });
    expect(() => second.move.gate()).to.throw('moving out of etcd');
    expect(second.move.isWritable()).to.equal(false);
  });

  it('is taken over from a server that has gone, by just one of the others', async () => {
    const client = clusterWith();
    const [first] = [await startServer(client), await startServer(client)];
    await first.resume(['a'], { phase: 'reverting', holder: 'gone' });
    await first.reach('stopped');
    expect(client.writes.filter((write) => write.startsWith('DELETE'))).to.have.length(1);
  });

  for (const phase of ['paused', 'reverting']) {
    it(`serves a backup from the phase "${phase}" as it is, once etcd has been emptied`, async () => {
      const client = clusterWith({ annotations: { [`move.${GROUP}/emptied`]: 'true' } });
      const server = await startServer(client);
      await server.resume(['a'], { phase });
      await server.reach(undefined);
      expect([server.count(), client.writes]).to.deep.equal([1, []]);
    });
  }
});
