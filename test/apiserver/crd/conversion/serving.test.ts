import { expect } from 'chai';
import { base64 } from '../../../../src/apiserver/cluster/kubeconfig-text.js';
import {
  defineAdmissionPlugin,
  defineResource,
  fieldError,
  inGroup,
  loadCrds,
  stream,
} from '../../../../src/apiserver/index.js';
import { silentLogger } from '../../../../src/machinery/logger.js';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { startInProcessServer } from '../../../../src/testing/in-process-server.js';
import { boatsCrd, startBoatsWebhook, unavailable } from '../../../fixtures/boats.js';
import { loopback } from '../../../support/certificates.js';
import { objectIn, stateAt, store, storeOk, usePlaces } from '../../commands/store/support.js';

const GROUP = 'sea.example.com';
const pathOf = (version, rest = '', group = GROUP) => `/apis/${group}/${version}/namespaces/default/boats${rest}`;
const namesIn = ({ items }) => items.map(({ metadata }) => metadata.name);

describe('a server of a CRD with several versions', () => {
  const { level } = usePlaces();
  let webhook, server, storage;
  beforeEach(async () => {
    webhook = await startBoatsWebhook(loopback);
    storage = level();
  });
  async function stop() {
    await server?.stop();
    server = undefined;
  }
  afterEach(async () => {
    await stop();
    await webhook.close();
  });

  async function apiOf({ code = () => ({}), ...options } = {}) {
    const clientConfig = { url: webhook.url, caBundle: base64(loopback.cert) };
    const crds = await loadCrds(boatsCrd(GROUP, { clientConfig, ...options }));
    return { name: 'boats', version: '1', resources: crds.resources(), ...code(crds.kind('Boat')) };
  }
  async function start(options = {}) {
    await stop();
    server = await startInProcessServer(await apiOf(options), { storage, log: silentLogger });
  }
  const withStrategy = (strategy) => (kind) => ({ resources: [defineResource(kind, strategy)] });

  const boat = (version, name, spec, metadata = {}) => ({
    apiVersion: `${GROUP}/${version}`,
    kind: 'Boat',
    metadata: { name, ...metadata },
    spec,
  });
  const create = (version, ...rest) => server.client.requestOk(pathOf(version), { body: boat(version, ...rest) });
  const get = (version, rest = '', headers = {}) => server.client.requestOk(pathOf(version, rest), { headers });
  const patch = (type, version, rest, body) =>
    server.client.request(pathOf(version, rest), {
      method: 'PATCH',
      headers: { 'content-type': `application/${type}` },
      body,
    });
  const merge = (...args) => patch('merge-patch+json', ...args);
  const apply = (version, manager, spec) =>
    patch('apply-patch+yaml', version, `/a?fieldManager=${manager}`, boat(version, 'a', spec));
  const createMany = (count, spec) =>
    Promise.all(Array.from({ length: count }, (_, index) => create('v1', `b${index}`, spec)));
  const storedVersions = async () =>
    (await stateAt(storage)).objects
      .filter(({ key }) => key.includes('/boats/'))
      .map((record) => objectIn(record).apiVersion.split('/')[1]);

  describe('calls its webhook', () => {
    it('once for a change that 100 watchers are sent', async () => {
      await start();
      const watches = await Promise.all(
        Array.from({ length: 100 }, () => server.client.stream(pathOf('v2', '?watch=true'))),
      );
      await create('v1', 'a', { colour: 'red' });
      const events = await Promise.all(watches.map((watch) => watch.next()));
      for (const watch of watches) watch.close();
      expect(events.map(({ object }) => object.spec.hull.colour)).to.deep.equal(Array(100).fill('red'));
      expect(webhook.reviews).to.have.length(1);
    });

    it('with batches of bounded bytes for a list, and with a large object by itself', async () => {
      await start();
      await createMany(24, { sail: 'x'.repeat(50_000) });
      await create('v1', 'large', { sail: 'x'.repeat(5_000_000), colour: 'red' });
      expect((await get('v2')).items).to.have.length(25);
      expect(webhook.reviews.map(({ request }) => request.objects.length)).to.deep.equal([10, 10, 4, 1]);
      expect(namesIn(await get('v2', '?fieldSelector=spec.hull.colour=red'))).to.deep.equal(['large']);
    });

    it('one object at a time if it refuses more', async () => {
      await start();
      await createMany(3, { colour: 'red' });
      webhook.tamper = ({ response }) => void response.convertedObjects.splice(1);
      expect((await get('v2')).items.map(({ spec }) => spec.hull.colour)).to.deep.equal(['red', 'red', 'red']);
    });

    it('before it selects by label, since the webhook may change those', async () => {
      await start();
      await createMany(2, {});
      webhook.tamper = ({ response }) => {
        for (const { metadata } of response.convertedObjects) metadata.labels = { called: metadata.name };
      };
      expect(namesIn(await get('v2', '?labelSelector=called=b1&limit=1'))).to.deep.equal(['b1']);
    });

    it('in its own group, for a kind that is served under another too', async () => {
      const other = 'lake.example.com';
      await start({ code: (kind) => ({ resources: [defineResource(kind), inGroup(defineResource(kind), other)] }) });
      await apply('v1', 'ann', { colour: 'red' });
      const { status, body } = await server.client.request(pathOf('v2', '/a', other), {
        method: 'PATCH',
        headers: { 'content-type': 'application/merge-patch+json' },
        body: { spec: { hull: { oars: 2 } } },
      });
      expect([status, body.apiVersion, body.spec.hull]).to.deep.equal([200, `${other}/v2`, { colour: 'red', oars: 2 }]);
      expect(
        JSON.stringify(
          webhook.reviews.map(({ request }) => [request.desiredAPIVersion, request.objects[0].apiVersion]),
        ),
      ).not.to.contain(other);
    });

    it('only if it has a URL, when there is no cluster', async () => {
      await start({ clientConfig: { service: { namespace: 'yard', name: 'boats' } } });
      await create('v1', 'a', {});
      const { status, body } = await server.client.request(pathOf('v2', '/a'));
      expect([status, body.message]).to.satisfy(
        ([code, message]) => code === 500 && message.includes('give the webhook a url'),
      );
    });
  });

  describe('whose webhook is down', () => {
    it('updates the storage version, and the managers of other versions keep their fields', async () => {
      await start();
      await apply('v2', 'ann', { hull: { colour: 'red' } });
      webhook.tamper = unavailable;
      const { status, body } = await merge('v1', '/a?fieldManager=bob', { spec: { oars: 2 } });
      expect(status).to.equal(200);
      expect(body.metadata.managedFields.map(({ manager, fieldsV1 }) => [manager, fieldsV1])).to.deep.equal([
        ['ann', { 'f:spec': { 'f:hull': { 'f:colour': {} } } }],
        ['bob', { 'f:spec': { 'f:oars': {} } }],
      ]);
      // Its conflicts cannot be told.
      expect((await apply('v1', 'cy', { colour: 'blue' })).status).to.equal(500);
    });

    it('starts, takes no old object for damaged, and serves it once the webhook is back', async () => {
      await start();
      await create('v1', 'a', { colour: 'red' });
      webhook.tamper = unavailable;
      await start({ storage: 'v2' });
      await server.client.requestOk('/readyz');
      await create('v2', 'b', {});
      expect((await get('v1', '/a')).spec.colour).to.equal('red');
      const { status, body } = await server.client.request(pathOf('v2', '/a'));
      expect(status).to.equal(500);
      expect(body.message).to.contain('conversion webhook for sea.example.com/v1, Kind=Boat failed');
      const unsafe = { method: 'DELETE', body: { ignoreStoreReadErrorWithClusterBreakingPotential: true } };
      expect((await server.client.request(pathOf('v2', '/a'), unsafe)).status).to.equal(422);
      webhook.tamper = undefined;
      expect((await get('v2', '/a')).spec.hull.colour).to.equal('red');
    });

    it('ends a watch of another version with an error', async () => {
      await start();
      const watch = await server.client.stream(pathOf('v2', '?watch=true'));
      webhook.tamper = unavailable;
      await create('v1', 'a', {});
      expect(await watch.next()).to.nested.include({ type: 'ERROR', 'object.code': 500 });
      expect(await watch.next()).to.equal(undefined);
    });

    it('gives up on one that never answers when the request does', async () => {
      await start();
      await create('v1', 'a', {});
      webhook.tamper = () => new Promise(() => undefined);
      expect((await server.client.request(pathOf('v2', '/a?timeout=200ms'))).status).to.equal(504);
      webhook.tamper = undefined;
      await get('v2', '/a');
    });
  });

  describe('has its objects rewritten by store migrate,', () => {
    it('through the webhook, and not while that is down', async () => {
      await start();
      await createMany(2, { colour: 'red' });
      await stop();
      const [api, args] = [await apiOf({ storage: 'v2' }), ['migrate', '--storage', storage]];
      webhook.tamper = unavailable;
      await storeOk(['verify', '--storage', storage], { api });
      expect((await store(args, { api })).error).to.contain(
        'conversion webhook for sea.example.com/v1, Kind=Boat failed',
      );
      expect(await storedVersions()).to.deep.equal(['v1', 'v1']);
      webhook.tamper = undefined;
      await storeOk(args, { api });
      expect(await storedVersions()).to.deep.equal(['v2', 'v2']);
      webhook.tamper = unavailable;
      await start({ storage: 'v2' });
      expect(namesIn(await get('v2', '?fieldSelector=spec.hull.colour=red'))).to.deep.equal(['b0', 'b1']);
    });

    it('by the strategy None, into a version that is not served', async () => {
      await start({ clientConfig: undefined });
      await create('v1', 'a', { colour: 'red' });
      await stop();
      await storeOk(['migrate', '--storage', storage], {
        api: await apiOf({ clientConfig: undefined, storage: 'v1alpha1' }),
      });
      expect(await storedVersions()).to.deep.equal(['v1alpha1']);
    });
  });

  it('keeps the objects of a CRD that has no served version', async () => {
    await start();
    await create('v1', 'a', {});
    await start({ served: [] });
    expect((await server.client.requestOk('/apis')).groups).to.deep.equal([]);
    expect((await server.client.request(pathOf('v1', '/a'))).status).to.equal(404);
    await start();
    await get('v1', '/a');
  });

  it('tracks managers across versions whose fields differ, by the strategy None', async () => {
    await start({ clientConfig: undefined });
    await apply('v2', 'ann', { colour: 'red', oars: 2 });
    expect((await apply('v1', 'bob', { one: '1', colour: 'blue' })).status).to.equal(409);
    await apply('v1', 'bob', { one: '1', oars: 2 });
    expect((await apply('v1', 'ann', {})).body.spec).to.deep.equal({ one: '1', oars: 2, sail: 'main' });
  });

  describe("shows an author's code the storage version", () => {
    it('in prepare, validate, the grace period, columns and streams', async () => {
      const strategy = {
        prepare: ({ spec }, { old }) => void (spec.sail = `${old?.spec.colour} to ${spec.colour}`),
        validate: ({ spec }) => (spec.oars % 2 ? [fieldError.forbidden('spec.oars', 'they come in pairs')] : []),
        gracePeriodSeconds: ({ spec }) => spec.oars * 100,
        columns: [{ name: 'Oars', type: 'integer', description: '', cell: ({ spec }) => spec.oars }],
        subresources: { paint: stream({ read: ({ spec }) => [spec.colour] }) },
      };
      await start({ code: withStrategy(strategy) });
      await create('v2', 'a', { hull: { colour: 'red', oars: 2 } });
      expect((await merge('v2', '/a', { spec: { hull: { colour: 'blue' } } })).body.spec.sail).to.equal('red to blue');
      expect((await merge('v2', '/a', { spec: { hull: { oars: 3 } } })).status).to.equal(422);
      const { rows } = await get('v2', '', { accept: 'application/json;as=Table;g=meta.k8s.io;v=v1' });
      expect(rows[0].cells).to.deep.equal(['a', 2, 'blue']);
      expect((await server.client.request(pathOf('v2', '/a/paint'))).text).to.equal('blue');
      const deleted = await server.client.requestOk(pathOf('v2', '/a'), { method: 'DELETE' });
      expect(deleted.metadata.deletionGracePeriodSeconds).to.equal(200);
    });

    it('in an admission plugin and its look-ups, also of an old object', async () => {
      await start({ storage: 'v2' });
      await create('v2', 'old', { hull: { colour: 'gold' } });
      const plugin = (kind) =>
        defineAdmissionPlugin(kind, {
          name: 'Paint',
          async mutate({ object, objects }) {
            const { spec } = await objects.get(kind, 'old', 'default');
            return { ...object, spec: { colour: spec.colour, oars: object.spec.oars * 2 } };
          },
        });
      await start({ code: (kind) => ({ admission: [plugin(kind)] }) });
      expect((await create('v2', 'a', { hull: { oars: 2 } })).spec.hull).to.deep.equal({ colour: 'gold', oars: 4 });
    });

    it('in a transaction that reads old objects, even if it catches every error', async () => {
      await start({ storage: 'v2' });
      for (const colour of ['red', 'gold']) await create('v2', colour, { hull: { colour } });
      const code = (kind) =>
        withStrategy({
          commit(tx, { before, after }) {
            try {
              after.spec.sail = `${before.spec.colour} and ${tx.get(kind, 'gold', 'default').spec.colour}`;
            } catch {
              after.spec.sail = 'torn';
            }
          },
        })(kind);
      await start({ code });
      expect((await merge('v2', '/red', { spec: { motto: 'row' } })).body.spec.sail).to.equal('red and gold');
    });

    it('in the expiry of old objects', async () => {
      await start({ storage: 'v2' });
      await create('v2', 'due', { hull: { colour: '2000-01-01T00:00:00Z' } });
      await create('v2', 'later', { hull: { colour: '2999-01-01T00:00:00Z' } });
      await start({ code: withStrategy({ expiry: { from: ({ spec }) => spec.colour, afterSeconds: 1 } }) });
      await eventually(async () => expect(namesIn(await get('v1'))).to.deep.equal(['later']));
    });
  });
});
