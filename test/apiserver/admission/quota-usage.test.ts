import { expect } from 'chai';
import { QuotaUsage } from '../../../src/apiserver/admission/plugins/quota-usage.js';
import { Quotas } from '../../../src/apiserver/admission/plugins/quotas.js';
import { defineExternalResource } from '../../../src/apiserver/index.js';
import { serveResources } from '../../../src/apiserver/registry/serve-resources.js';
import { objectCounter } from '../../../src/apiserver/server/count-objects.js';
import { workerPools } from '../../../src/examples/workers/workers.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { recordingLogger, rejection, startFakeCluster } from '../../client/fake-cluster.js';

const kinds = workerPools.map(({ kind }) => kind);
const KEY = 'count/workerpools.fleet.example.org';
const quota = (revision, used, spec = {}) => ({
  metadata: { name: 'q', namespace: 'n', resourceVersion: String(revision) },
  spec: { hard: { [KEY]: '5k', pods: '1' }, ...spec },
  status: { used: { [KEY]: used } },
});

describe("a quota's status.used", () => {
  let fake, quotas, usage, log, watch, objects, counts;
  async function start(first, delayMs = 1) {
    [fake, log, counts] = [await startFakeCluster(), recordingLogger(), 0];
    const count = async () => ++counts && objects;
    const cluster = { client: fake.client, log };
    quotas = new Quotas(cluster, kinds);
    (await fake.next()).answer(200, { metadata: { resourceVersion: '1' }, items: [first] });
    watch = await fake.next();
    usage = new QuotaUsage({ cluster, quotas, count, delayMs });
  }
  async function written(code = 200) {
    const call = await fake.next();
    expect([call.request.method, call.path]).to.eql(['PATCH', '/api/v1/namespaces/n/resourcequotas/q/status']);
    call.answer(code, {});
    return call.body;
  }
  const showing = (count) => ({ status: { used: { [KEY]: count } } });
  afterEach(async () => {
    await usage.close();
    quotas.close();
    fake.close();
  });

  it('is put right at start-up, after a write, and after a stale figure from elsewhere', async () => {
    objects = 2;
    await start(quota(1, '0'));
    expect(await written()).to.eql(showing('2'));
    objects = 3;
    usage.recount('n');
    expect(await written()).to.eql(showing('3'));
    watch.emit('MODIFIED', quota(2, '1'));
    expect(await written()).to.eql(showing('3'));
  });

  it('is left alone if it is right, however it is spelt', async () => {
    objects = 1000;
    await start(quota(1, '1k'));
    await usage.close();
    expect([counts, fake.calls.length]).to.eql([1, 2]);
  });

  it('is left alone if the quota has a scope', async () => {
    await start(quota(1, '0', { scopes: ['BestEffort'] }));
    usage.recount('n');
    await usage.close();
    expect(counts).to.equal(0);
  });

  it('is written once for many writes, and before the server stops', async () => {
    await start(quota(1, '0'), 3_600_000);
    for (objects = 0; objects < 50; objects++) usage.recount('n');
    const closed = usage.close();
    expect(await written()).to.eql(showing('50'));
    await closed;
    expect(fake.calls).to.have.length(3);
  });

  it('is tried again until the server is given the right, which the log names', async () => {
    objects = 1;
    await start(quota(1, '0'));
    await written(403);
    await eventually(() => expect(log.lines).to.eql(["error: this server may not write a quota's status"]));
    expect(await written()).to.eql(showing('1'));
  });
});

describe("counting a namespace's objects", () => {
  const { signal } = new AbortController();

  it('reads every page of an external source', async () => {
    const users = new Set();
    const pool = (name, namespace) => ({ metadata: { name, namespace }, spec: { workers: 1 }, status: {} });
    const list = async ({ cursor, user }) =>
      users.add(user.username) && cursor
        ? { items: [pool('b', 'n'), pool('c', 'other')] }
        : { items: [pool('a', 'n')], cursor: 'next' };
    const resources = serveResources({
      context: {},
      resources: [defineExternalResource(kinds[0], { list, get: async () => undefined })],
    });
    expect(await objectCounter({ resources, storeProblem: () => undefined })(kinds[0], 'n', signal)).to.equal(2);
    expect([...users]).to.eql(['system:apiserver:quota']);
  });

  it('gives no figure from the wrong store', async () => {
    const count = objectCounter({ resources: [], storeProblem: () => 'another store is recorded' });
    expect((await rejection(count(kinds[0], 'n', signal))).message).to.equal('another store is recorded');
  });
});
