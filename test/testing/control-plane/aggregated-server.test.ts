import { expect } from 'chai';
import { freshNamespace, plane, server, useCluster } from '../../e2e/support/index.js';

const GROUP = 'restaurant.programming-kubernetes.info';
const TOPPINGS = `/apis/${GROUP}/v1alpha1/toppings`;

describe('a server started by the local control plane', () => {
  useCluster();

  it('is registered with the serving CA, and its preferred version first', async () => {
    const caBundle = Buffer.from(plane.authorities.serving.cert).toString('base64');
    for (const [version, versionPriority] of [
      ['v1beta1', 20],
      ['v1alpha1', 15],
    ]) {
      const { spec } = await plane.client.requestOk(`/apis/apiregistration.k8s.io/v1/apiservices/${version}.${GROUP}`);
      const service = { namespace: 'pizza-apiserver', name: 'api', port: server.port };
      expect(spec).to.eql({ group: GROUP, version, groupPriorityMinimum: 1000, versionPriority, caBundle, service });
    }
  });

  it('runs as an account that can list namespaces but not secrets', async () => {
    const statusOf = async (path) => (await plane.client.request(path, { as: server.account })).status;
    expect([await statusOf('/api/v1/namespaces'), await statusOf('/api/v1/secrets')]).to.eql([200, 403]);
  });

  it('is served again after a kill, with its data, and with the flags of the restart', async () => {
    const name = await freshNamespace('kept');
    const body = { apiVersion: `${GROUP}/v1alpha1`, kind: 'Topping', metadata: { name }, spec: { cost: 1 } };
    await plane.client.requestOk(TOPPINGS, { body });
    try {
      await server.process.kill();
      await server.restart(['--storage=memory:']);
      expect((await plane.client.request(`${TOPPINGS}/${name}`)).status).to.equal(404);
    } finally {
      await server.restart();
    }
    expect((await plane.client.request(`${TOPPINGS}/${name}`, { method: 'DELETE' })).status).to.equal(200);
  });
});
