import { expect } from 'chai';
import { connectToCluster } from '../../../src/apiserver/cluster/connect.js';
import { keepRegistered } from '../../../src/apiserver/cluster/registration/registrar.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { apply } from '../../../src/testing/control-plane/apply.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { freshNamespace, plane, useControlPlane } from '../support/cluster.js';

const NAME = 'v1.registration.example.com';
const PATH = `/apis/apiregistration.k8s.io/v1/apiservices/${NAME}`;

describe("a server's registration", () => {
  useControlPlane();
  let client, registration, logged;
  const statusOf = async () => (await plane.client.request(PATH)).status;

  /** Nothing is behind its Service. */
  async function register({ isReady = () => true, reachTimeoutMs = Infinity, namespace = undefined }) {
    const service = { namespace: namespace ?? (await freshNamespace()), name: 'api' };
    const metadata = { ...service, labels: { 'app.kubernetes.io/name': 'it' } };
    await apply(plane.client, { apiVersion: 'v1', kind: 'Service', metadata, spec: { ports: [{ port: 443 }] } });
    [client, logged] = [await connectToCluster(plane.admin.kubeconfig), []];
    const note = (fields, message) => logged.push(`${message}: ${fields.why}`);
    const cluster = { client, log: { ...silentLogger, warn: note, error: note } };
    const timing = { checkIntervalMs: 50, reachTimeoutMs };
    registration = keepRegistered({
      cluster,
      service,
      apiServices: [NAME],
      servesCrds: false,
      isReady,
      hasLeft: () => false,
      timing,
    });
    return service;
  }
  afterEach(async () => {
    registration.close();
    client.close();
    await plane.client.request(PATH, { method: 'DELETE' });
  });

  it('waits until the server is ready, and ends when its Service goes', async () => {
    const server = { isReady: false, asked: 0 };
    const { namespace } = await register({ isReady: () => ++server.asked > 0 && server.isReady });
    await eventually(() => expect(server.asked).to.be.above(10));
    expect([await statusOf(), registration.isComplete]).to.deep.equal([404, false]);

    server.isReady = true;
    await eventually(() => expect(registration.isComplete).to.equal(true));
    expect(await statusOf()).to.equal(200);
    await plane.client.requestOk(`/api/v1/namespaces/${namespace}/services/api`, { method: 'DELETE' });
    await eventually(async () => expect(await statusOf()).to.equal(404));
  });

  it("is owned by its Service's address", async () => {
    const { namespace } = await register({});
    await eventually(() => expect(registration.isComplete).to.equal(true));
    const { spec } = await plane.client.requestOk(`/api/v1/namespaces/${namespace}/services/api`);
    const { ownerReferences } = (await plane.client.requestOk(PATH)).metadata;
    expect(ownerReferences.map(({ kind, name }) => [kind, name])).to.deep.equal([['IPAddress', spec.clusterIP]]);
  });

  it('ends when its namespace is being deleted', async () => {
    const { namespace } = await register({});
    await eventually(() => expect(registration.isComplete).to.equal(true));
    await plane.client.requestOk(`/api/v1/namespaces/${namespace}`, { method: 'DELETE' });
    await eventually(async () => expect(await statusOf()).to.equal(404));
  });

  it('is withdrawn, and leaves the server unready, if kube-apiserver never reaches it, across a restart too', async () => {
    const { namespace } = await register({});
    await eventually(() => expect(registration.isComplete).to.equal(true));
    registration.close();
    client.close();
    await register({ namespace, reachTimeoutMs: 300 });
    await eventually(async () => {
      expect(logged.join()).to.include('kube-apiserver cannot reach this server');
      expect([await statusOf(), registration.isComplete]).to.deep.equal([404, false]);
    });
  });

  it("leaves another server's APIService alone, and the server unready", async () => {
    const service = { namespace: 'default', name: 'theirs', port: 443 };
    const spec = {
      group: 'registration.example.com',
      version: 'v1',
      groupPriorityMinimum: 1,
      versionPriority: 1,
      service,
    };
    await apply(plane.client, {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: NAME },
      spec,
    });
    await register({});
    await eventually(() => expect(logged.join()).to.include(`a CRD or another server has the group of ${NAME}`));
    expect([(await plane.client.requestOk(PATH)).spec, registration.isComplete]).to.deep.equal([spec, false]);
  });
});
