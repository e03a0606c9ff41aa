import { expect } from 'chai';
import { resourceQuota } from '../../../src/apiserver/admission/plugins/resource-quota.js';
import { workerPools } from '../../../src/examples/workers/workers.js';
import { silentLogger as log } from '../../../src/machinery/logger.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { startFakeCluster } from '../../client/fake-cluster.js';
import { useApiServers } from '../../support/api-server.js';

const [OLD, NEW] = ['workers.example.com', 'fleet.example.org'];
const keyOf = (group) => `count/workerpools.${group}`;

describe('the ResourceQuota plugin, for a kind in two groups', () => {
  const start = useApiServers();
  let fake, plugin;
  afterEach(() => {
    plugin.close();
    fake.close();
  });

  /** The namespace `limited` has room for one. Gives a function that creates a pool, and says what came of it. */
  async function serve(group, { resources = workerPools, configuration = undefined } = {}) {
    const items = [{ metadata: { name: 'q', namespace: 'limited' }, spec: { hard: { [keyOf(group)]: '1' } } }];
    fake = await startFakeCluster(
      (call) => call.query.watch || call.answer(200, { metadata: { resourceVersion: '1' }, items }),
    );
    const kinds = resources.map(({ kind }) => kind);
    plugin = resourceQuota.start({ cluster: { client: fake.client, log }, kinds, configuration });
    await eventually(() => expect(plugin.hasSynced()).to.equal(true));
    const admission = [{ name: 'ResourceQuota', validate: plugin.validate }];
    const api = await start({ api: { name: 'workers', version: '1.0.0', resources, admission } });
    return async (through, namespace, name) => {
      const { body } = await api.post(`/apis/${through}/v1/namespaces/${namespace}/workerpools`, {
        metadata: { name },
      });
      return body.message?.split('forbidden: ')[1] ?? body.kind;
    };
  }

  for (const [named, used, resources] of [
    [OLD, NEW, workerPools],
    [NEW, OLD, workerPools],
    [OLD, NEW, workerPools.slice(1)],
  ]) {
    it(`holds a limit on ${named} under ${used}, with ${resources.length} of them served`, async () => {
      const create = await serve(named, { resources });
      const key = keyOf(named);
      expect([await create(used, 'limited', 'a'), await create(used, 'limited', 'b')]).to.eql([
        'WorkerPool',
        `exceeded quota: q, requested: ${key}=1, used: ${key}=1, limited: ${key}=1`,
      ]);
    });
  }

  it('refuses a create with no quota under either name, if the configuration requires one', async () => {
    const configuration = { requiredQuota: ({ group }) => (group === OLD ? keyOf(OLD) : undefined) };
    const create = await serve(NEW, { configuration });
    const refusal = `insufficient quota to consume: ${keyOf(OLD)}`;
    expect([await create(OLD, 'free', 'a'), await create(NEW, 'free', 'a'), await create(OLD, 'limited', 'a')]).to.eql([
      refusal,
      refusal,
      'WorkerPool',
    ]);
  });
});
