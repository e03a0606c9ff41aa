import { V1ConfigMap } from '@kubernetes/client-node/dist/gen/models/V1ConfigMap.js';
import { expect } from 'chai';
import { textFlag } from '../../src/apiserver/index.js';
import {
  changesOf,
  clientFor,
  ClusterClient,
  namespaced,
  orAbsent,
  readKubeconfig,
  runReconcileLoop,
} from '../../src/client/index.js';
import { ConfigMap, Namespace } from '../../src/core/index.js';
import { builtInKinds } from '../../src/core/schemas.js';
import { silentLogger } from '../../src/machinery/logger.js';
import { v1alpha1, v1beta1 } from '../../src/restaurant/apis/generated/client.js';
import { controllers } from '../../src/restaurant/controllers/index.js';
import { restaurant } from '../../src/restaurant/index.js';
import { eventually, startInProcessCluster } from '../../src/testing/index.js';
import { operator, operatorScenario } from '../client/controller/operator-scenario.js';
import { rejection } from '../client/fake-cluster.js';

const api = { name: 'pizza-apiserver', version: '0', ...restaurant, controllers: [...controllers, operator] };

describe('startInProcessCluster', () => {
  let cluster, client;
  before(async () => {
    cluster = await startInProcessCluster(api, { flags: { '--bake-time': '0s' }, log: silentLogger });
    client = await ClusterClient.open(await readKubeconfig(cluster.kubeconfig));
  });
  after(async () => {
    client?.close();
    await cluster?.stop();
  });

  describe('with an operator', () => operatorScenario(() => ({ clientFor: cluster.clientFor, client })));

  it("runs an API's controllers, and again after a restart", async () => {
    const [toppings, pizzas] = [cluster.clientFor(v1alpha1.Topping), cluster.clientFor(v1beta1.Pizza).in('default')];
    const orders = cluster.clientFor(v1beta1.Order).in('default');
    await toppings.create({ metadata: { name: 'basil' }, spec: { cost: 1 } });
    await pizzas.create({ metadata: { name: 'green' }, spec: { toppings: [{ name: 'basil', quantity: 2 }] } });
    await cluster.restartControllers(async () => {
      await toppings.patch('basil', { spec: { cost: 3 } });
      await orders.create({ metadata: { name: 'lunch' }, spec: { pizza: 'green' } });
      expect((await pizzas.get('green')).status.cost).to.equal(2);
    });
    await eventually(async () => expect((await pizzas.get('green')).status.cost).to.equal(6));
    await eventually(async () => expect((await orders.get('lunch')).status.phase).to.equal('Ready'));
  });

  it("removes a deleted namespace once the API's own objects have left it", async () => {
    const [namespaces, pizzas] = [cluster.clientFor(Namespace), cluster.clientFor(v1beta1.Pizza).in('brief')];
    await cluster.clientFor(v1alpha1.Topping).create({ metadata: { name: 'sage' }, spec: { cost: 1 } });
    await namespaces.create({ metadata: { name: 'brief' } });
    await pizzas.create({ metadata: { name: 'a' }, spec: { toppings: [{ name: 'sage' }] } });
    await namespaces.delete('brief');
    await eventually(async () => expect(await orAbsent(namespaces.get('brief'))).to.equal(undefined));
    expect((await pizzas.list()).items).to.deep.equal([]);
  });

  it('serves every built-in kind that kube-apiserver only stores, and has them in discovery', async () => {
    const missing = [];
    for (const type of builtInKinds) if (!(await orAbsent(cluster.clientFor(type).list()))) missing.push(type.kind);
    expect(missing.filter((kind) => !kind.endsWith('Review'))).to.have.members([
      'APIService',
      'Binding',
      'ComponentStatus',
      'CustomResourceDefinition',
    ]);
    expect((await cluster.client.requestOk('/api')).versions).to.deep.equal(['v1']);
    expect((await cluster.client.requestOk('/api/v1')).resources.map(({ name }) => name)).to.include('pods/status');
    expect((await cluster.client.requestOk('/apis')).groups.map(({ name }) => name))
      .to.include('apps')
      .and.not.include('');
  });

  it("takes an instance of one of client-node's classes", async () => {
    const object = Object.assign(new V1ConfigMap(), { metadata: { name: 'classy' }, data: { a: 'b' } });
    const applied = await namespaced(client, ConfigMap).in('default').apply(object, { fieldManager: 'me' });
    expect(applied).to.deep.include({ apiVersion: 'v1', kind: 'ConfigMap', data: { a: 'b' } });
  });

  it('refuses a flag that the definition lacks', async () => {
    const error = await rejection(startInProcessCluster(api, { flags: { '--bake': '1s' } }));
    expect(error.message).to.equal("--bake is not among the definition's flags");
  });

  it("gives a run of one's own its flags and every permission, and server code the cluster", async () => {
    const greeting = textFlag('--greeting', 'what to say', 'hello');
    const controllers = {
      flags: [greeting],
      async run({ cluster, informers, flag, log, signal }) {
        async function reconcile({ name }) {
          await clientFor(cluster, ConfigMap)
            .in(name)
            .apply({ metadata: { name: flag(greeting) } }, { fieldManager: 'own' });
        }
        await runReconcileLoop({ name: 'own', triggers: [changesOf(informers.of(Namespace))], reconcile, log, signal });
        throw new Error('it ended badly');
      },
    };
    const withPhase = {
      name: 'WithPhase',
      async mutate({ object, namespace, cluster }) {
        if (!namespace) return undefined;
        return { ...object, data: { phase: (await clientFor(cluster, Namespace).get(namespace)).status.phase } };
      },
    };
    const own = await startInProcessCluster(
      { name: 'own', version: '0', resources: [], admission: [withPhase], controllers },
      { flags: { '--greeting': 'hi' }, log: silentLogger },
    );
    try {
      const { data } = await eventually(() => own.clientFor(ConfigMap).in('default').get('hi'));
      expect(data).to.deep.equal({ phase: 'Active' });
    } finally {
      expect((await rejection(own.stop())).message).to.equal('it ended badly');
    }
  });
});
