import { expect } from 'chai';
import { register, servedVersions, unregister } from '../../../src/testing/control-plane/api-services.js';
import { usePlaces } from '../../apiserver/commands/store/support.js';
import { postgres, usePostgres } from '../../support/postgres.js';
import { freshStoreRecord } from '../support/cluster.js';
import { eventually, freshNamespace, plane } from '../support/index.js';
import { GROUP, newShelf, Shelf, shelvesIn } from './api.js';
import { startForwarder } from './forwarder.js';
import { SERVICE, useOwnServers } from './own-servers.js';

const PATIENCE = { timeoutMs: 60_000 };

describe('two servers on PostgreSQL, of which one is broken but up', function () {
  this.timeout(240_000);
  const start = useOwnServers();
  usePostgres();
  const { keys } = usePlaces();
  const versions = servedVersions({ kinds: [Shelf] });
  const cleanUps = [];
  let storage, record, shelves;

  beforeEach(async () => {
    storage = await postgres.createDatabase();
    record = await freshStoreRecord(SERVICE.namespace);
    shelves = shelvesIn(await freshNamespace());
  });
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });

  async function forward(port) {
    const forwarder = await startForwarder(port);
    cleanUps.push(() => forwarder.close());
    return forwarder;
  }
  async function serve(name, ...args) {
    const link = await forward(postgres.port);
    const url = Object.assign(new URL(storage), { port: link.port });
    url.searchParams.set('application_name', name);
    const server = await start(name, { args: [`--storage=${url.href}`, `--store-record=${record}`, ...args] });
    cleanUps.push(() => server.daemon.stop());
    return { ...server, link };
  }
  /** Gives the Service, whose target stands for the endpoint that new connections get. */
  async function putBehindAggregator(server) {
    const service = await forward(server.port);
    cleanUps.push(() => unregister(plane.client, versions));
    await register(plane.client, versions, { ...SERVICE, port: service.port, ca: plane.authorities.serving.cert });
    await plane.client.requestOk(shelves);
    return service;
  }
  const statusOf = async ({ client }, path, options = {}) => (await client.request(path, options)).status;
  const becomesReady = ({ client }) => eventually(() => client.requestOk('/readyz'), PATIENCE);
  const leaves = ({ client }) =>
    eventually(async () => expect((await client.request('/readyz')).text).to.include('[-]storage failed'), PATIENCE);

  it('moves the aggregator off one that cannot reach the database, and keeps both when neither can', async () => {
    const [broken, sound] = await Promise.all([serve('broken'), serve('sound')]);
    const service = await putBehindAggregator(broken);
    broken.link.stop();
    expect(await statusOf(plane, shelves)).to.equal(503);
    await leaves(broken);
    expect([await statusOf(broken, '/livez'), await statusOf(sound, '/readyz')]).to.deep.equal([200, 200]);
    service.target = sound.port;
    await eventually(() => plane.client.requestOk(shelves), PATIENCE);

    sound.link.stop();
    await becomesReady(broken);
    for (const server of [broken, sound]) {
      const paths = [shelves, '/readyz', `/apis/${GROUP}/v1`];
      expect(await Promise.all(paths.map((path) => statusOf(server, path)))).to.deep.equal([503, 200, 200]);
    }

    await broken.link.resume();
    await leaves(sound);
    await sound.link.resume();
    await becomesReady(sound);
    expect(await statusOf(sound, shelves, { body: newShelf })).to.equal(201);
  });

  it('takes out one that cannot decrypt, until the other has stopped', async () => {
    const [broken, sound] = await Promise.all([
      serve('broken', `--encryption-provider-config=${await keys('old')}`),
      serve('sound', `--encryption-provider-config=${await keys('new', 'old')}`),
    ]);
    await sound.client.requestOk(shelves, { body: newShelf });
    await leaves(broken);
    expect([await statusOf(broken, shelves), await statusOf(sound, '/readyz')]).to.deep.equal([500, 200]);
    await sound.daemon.stop();
    await becomesReady(broken);
  });

  it('takes out one that can read and cannot write, until it can', async () => {
    const [broken, sound] = await Promise.all([serve('broken'), serve('sound')]);
    const check = "CHECK (current_setting('application_name') <> 'broken') NOT VALID";
    await postgres.query(`ALTER TABLE apiserver_log ADD CONSTRAINT refusal ${check}`, storage);
    expect(await statusOf(broken, shelves, { body: newShelf })).to.be.oneOf([503, 504]);
    await leaves(broken);
    expect(await statusOf(broken, shelves)).to.equal(200);
    expect(await statusOf(sound, shelves, { body: newShelf })).to.equal(201);

    await postgres.query('ALTER TABLE apiserver_log DROP CONSTRAINT refusal', storage);
    await becomesReady(broken);
    expect(await statusOf(broken, shelves, { body: newShelf })).to.equal(201);
  });

  it('moves the aggregator off one whose store has been taken over from', async () => {
    const refused = await serve('refused');
    const service = await putBehindAggregator(refused);
    const other = await start('other');
    cleanUps.push(() => other.daemon.stop());
    const [namespace, name] = record.split('/');
    const body = { metadata: { name }, data: { id: 'another' } };
    await plane.client.requestOk(`/api/v1/namespaces/${namespace}/configmaps/${name}`, { method: 'PUT', body });
    await eventually(async () => expect(await statusOf(plane, shelves)).to.equal(503), PATIENCE);
    service.target = other.port;
    await eventually(() => plane.client.requestOk(shelves), PATIENCE);
  });
});
