import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpsServer } from 'node:https';
import { createServer } from 'node:net';
import { expect } from 'chai';
import { decodeBundle } from '../../../src/apiserver/certificates/secret/content.js';
import { LIFETIMES } from '../../../src/apiserver/certificates/secret/plan.js';
import { apiServiceHolder } from '../../../src/apiserver/certificates/secret/ca-holder.js';
import { provisionCertificate } from '../../../src/apiserver/certificates/secret/provision.js';
import { connectToCluster } from '../../../src/apiserver/cluster/connect.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { apply } from '../../../src/testing/control-plane/apply.js';
import { LOOPBACK } from '../../../src/testing/control-plane/ports.js';
import { Teardown } from '../../../src/testing/control-plane/teardown.js';
import { eventually, freshNamespace, plane, useControlPlane } from '../support/index.js';

const RBAC = 'rbac.authorization.k8s.io';
const VERSIONS = ['v1', 'v2'];
const MINUTE = 60_000;
/** The test moves the servers' clock, but by less than the hour that certificates are backdated. */
const lifetimes = {
  ...LIFETIMES,
  renewLeafBeforeMs: LIFETIMES.leafMs - 20 * MINUTE,
  renewAuthorityBeforeMs: LIFETIMES.authorityMs - 30 * MINUTE,
  settleMs: MINUTE,
  overlapMs: 10 * MINUTE,
};

const patch = (path, body) =>
  plane.client.requestOk(path, { method: 'PATCH', body, headers: { 'content-type': 'application/merge-patch+json' } });

describe('a serving certificate that the servers provision', function () {
  this.timeout(90_000);
  useControlPlane();
  let teardown,
    namespace,
    group,
    account,
    secretPath,
    apiServices,
    apiServicePaths,
    replicas,
    errors,
    nowMs,
    handshakes;

  beforeEach('register a group, with one address for all of its servers', async () => {
    teardown = new Teardown();
    [replicas, errors, nowMs, handshakes] = [[], [], Date.now(), 0];
    namespace = await freshNamespace('tls');
    group = `${namespace}.example.com`;
    account = await plane.users.serviceAccount(namespace, 'server');
    secretPath = `/api/v1/namespaces/${namespace}/secrets/serving`;
    apiServices = VERSIONS.map((version) => `${version}.${group}`);
    const spec = { type: 'ExternalName', externalName: 'localhost' };
    await apply(plane.client, { apiVersion: 'v1', kind: 'Service', metadata: { namespace, name: 'api' }, spec });
    const service = { namespace, name: 'api', port: await startBalancer() };
    apiServicePaths = [];
    teardown.add(unregister);
    for (const version of VERSIONS) {
      const path = await apply(plane.client, {
        apiVersion: 'apiregistration.k8s.io/v1',
        kind: 'APIService',
        metadata: { name: `${version}.${group}` },
        spec: { group, version, groupPriorityMinimum: 1000, versionPriority: 15, service },
      });
      apiServicePaths.push(path);
    }
  });
  afterEach(() => teardown.run());

  /** Hands each connection to the next server. The aggregator's first tries wait for one, and so earn no back-off. */
  async function startBalancer() {
    const sockets = [];
    const balancer = createServer({ pauseOnConnect: true }, async (socket) => {
      sockets.push(socket.on('error', () => undefined));
      while (replicas.length === 0 && !socket.destroyed) await new Promise((resolve) => setTimeout(resolve, 20));
      if (!socket.destroyed) replicas[handshakes++ % replicas.length].https.emit('connection', socket);
    });
    await once(balancer.listen(0, LOOPBACK), 'listening');
    teardown.add(() => {
      balancer.close();
      for (const socket of sockets) socket.destroy();
    });
    return balancer.address().port;
  }

  /** A group that lingers in discovery would make kubectl complain in other tests. */
  async function unregister() {
    for (const path of apiServicePaths) await plane.client.requestOk(path, { method: 'DELETE' });
    const headers = { accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList' };
    await eventually(async () => expect((await plane.client.request('/apis', { headers })).text).not.to.include(group));
  }

  const createSecret = () =>
    apply(plane.client, { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name: 'serving' } });

  async function grant(kind, apiGroup, resource, resourceNames, verb) {
    const metadata = { name: namespace, ...(kind === 'Role' && { namespace }) };
    const rules = [
      { apiGroups: [apiGroup], resources: [resource], resourceNames, verbs: ['get', 'list', 'watch', verb] },
    ];
    await apply(plane.client, { apiVersion: `${RBAC}/v1`, kind, metadata, rules });
    await apply(plane.client, {
      apiVersion: `${RBAC}/v1`,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: RBAC, kind, name: namespace },
      subjects: [{ kind: 'ServiceAccount', namespace, name: 'server' }],
    });
  }
  const grantSecret = () => grant('Role', '', 'secrets', ['serving'], 'update');
  const grantApiServices = () => grant('ClusterRole', 'apiregistration.k8s.io', 'apiservices', apiServices, 'patch');

  function answer({ url }, response) {
    const [, root, , version, rest] = url.split('?')[0].split('/');
    // Makes the aggregator check a certificate for a later request.
    if (rest === 'fresh') response.setHeader('connection', 'close');
    response.writeHead(root === 'apis' && version ? 200 : 404, { 'content-type': 'application/json' });
    const list = { kind: 'APIResourceList', apiVersion: 'v1', groupVersion: `${group}/${version}`, resources: [] };
    response.end(JSON.stringify(list));
  }

  async function startReplica(options = {}) {
    const client = await connectToCluster(account.kubeconfig);
    const givingUp = new AbortController();
    teardown.add(() => {
      givingUp.abort();
      client.close();
    });
    const provisioned = await provisionCertificate({
      cluster: { client, log: { ...silentLogger, error: ({ cure }) => errors.push(cure) } },
      secret: { namespace, name: 'serving' },
      service: { namespace, name: 'api' },
      holders: apiServices.map(apiServiceHolder),
      signal: givingUp.signal,
      lifetimes,
      now: () => nowMs,
      ...options,
    });
    teardown.add(() => provisioned.close());
    const https = createHttpsServer(provisioned.certificate, answer);
    provisioned.onChange((certificate) => https.setSecureContext(certificate));
    replicas.push({ provisioned, https });
    return provisioned;
  }

  const get = (version, what) => plane.client.request(`/apis/${group}/${version}/${what}`);
  const isServed = () =>
    eventually(async () => {
      for (const version of VERSIONS) expect((await get(version, 'fresh')).status).to.equal(200);
    });

  async function startAll(count, options) {
    await Promise.all([createSecret(), grantSecret(), grantApiServices()]);
    const all = await Promise.all(Array.from({ length: count }, () => startReplica(options)));
    await eventually(() => expect(all.filter((each) => each.isPublished())).to.have.length(count));
    await isServed();
  }

  const secretData = async () => (await plane.client.requestOk(secretPath)).data;
  const specs = () => Promise.all(apiServicePaths.map(async (path) => (await plane.client.requestOk(path)).spec));
  const inUse = () => [...new Set(replicas.map(({ provisioned }) => provisioned.certificate.cert))];

  /** Waits until the Secret, the APIServices and every server agree. Gives the certificate. */
  const agreement = (caCount) =>
    eventually(async () => {
      const data = await secretData();
      expect(decodeBundle(data['ca.crt'])).to.have.length(caCount);
      expect((await specs()).map(({ caBundle }) => caBundle)).to.eql([data['ca.crt'], data['ca.crt']]);
      expect(inUse()).to.eql([atob(data['tls.crt'])]);
      return new X509Certificate(inUse()[0]);
    });

  /** Runs the steps under continuous requests. `exercise` waits until every server has had new connections. */
  async function failuresDuring(steps) {
    const failures = [];
    let isRunning = true;
    async function call(version, what) {
      while (isRunning) {
        const { status, text } = await get(version, what);
        if (status !== 200) failures.push(text);
      }
    }
    function exercise() {
      const target = handshakes + 4 * replicas.length;
      return eventually(() => expect(handshakes).to.be.at.least(target));
    }
    const callers = [call('v1', 'fresh'), call('v2', 'kept')];
    try {
      await steps(exercise);
      await exercise();
    } finally {
      isRunning = false;
      await Promise.all(callers);
    }
    return failures;
  }

  it('is the same for five servers that race, and comes back when it is wiped', async () => {
    await startAll(5);
    expect((await agreement(1)).subjectAltName).to.equal(`DNS:api.${namespace}.svc`);
    const data = await secretData();
    expect(data).to.have.keys('ca.crt', 'ca.key', 'tls.crt', 'tls.key');

    const failures = await failuresDuring(async () => {
      for (const damage of [null, { 'tls.key': btoa('garbled') }]) {
        await patch(secretPath, { data: damage });
        await eventually(async () => expect(await secretData()).to.eql(data));
      }
    });
    expect(failures).to.eql([]);

    await patch(apiServicePaths[0], { spec: { caBundle: null } });
    await patch(apiServicePaths[1], { spec: { caBundle: null, insecureSkipTLSVerify: true } });
    await agreement(1);
    expect((await specs()).map((spec) => spec.insecureSkipTLSVerify)).to.eql([undefined, undefined]);
    await isServed();

    await plane.client.requestOk(secretPath, { method: 'DELETE' });
    await patch(apiServicePaths[0], { spec: { caBundle: null } });
    await eventually(async () => expect((await specs())[0].caBundle).to.equal(data['ca.crt']));
    await createSecret();
    await eventually(async () => expect(await secretData()).to.eql(data));
  });

  it('is renewed, and then its CA, with no request failing', async () => {
    await startAll(2, { checkIntervalMs: 100 });
    const first = await agreement(1);
    const replacing = (old, caCount) =>
      eventually(async () => {
        const certificate = await agreement(caCount);
        expect(certificate.serialNumber).not.to.equal(old.serialNumber);
        return certificate;
      });

    const failures = await failuresDuring(async (exercise) => {
      nowMs += 20 * MINUTE;
      const second = await replacing(first, 1);
      expect(second.issuer).to.equal(first.issuer);
      await exercise();

      nowMs += 10 * MINUTE;
      await agreement(2);
      await exercise();
      expect(inUse()).to.eql([second.toString()]);

      // Each server counts from when it saw the bundle, so time must go on until the last of them has switched.
      const beforeOverlapEndsMs = nowMs + 10 * MINUTE;
      const third = await eventually(async () => {
        nowMs = Math.min(nowMs + 3000, beforeOverlapEndsMs);
        const issuers = inUse().map((pem) => new X509Certificate(pem).issuer);
        expect(issuers).not.to.include(first.issuer);
        return agreement(2);
      });
      await exercise();

      nowMs += 10 * MINUTE;
      expect((await agreement(1)).serialNumber).to.equal(third.serialNumber);
    });
    expect(failures).to.eql([]);
  });

  it('names the cure for each thing that it lacks, and is published only once it lacks none', async () => {
    const names = (cure) => eventually(() => expect(errors.join('\n')).to.include(cure));
    const givingUp = new AbortController();
    const abandoned = startReplica({ signal: givingUp.signal }).catch(({ message }) => message);
    const starting = startReplica();
    await names(`-n ${namespace} --verb=get,list,watch,update --resource=secrets --resource-name=serving`);
    givingUp.abort(new Error('shutting down'));
    expect(await abandoned).to.equal('shutting down');

    await grantSecret();
    await names(`kubectl create secret generic serving -n ${namespace}`);
    await createSecret();
    const provisioned = await starting;
    await names(`--resource=apiservices.apiregistration.k8s.io --resource-name=v2.${group}`);
    expect(provisioned.isPublished()).to.equal(false);

    await grantApiServices();
    await eventually(() => expect(provisioned.isPublished()).to.equal(true));
    await agreement(1);
  });

  /** Starts a server, and gives the reasons that it has warned of so far. */
  async function startWarning(options = {}) {
    const [client, warnings] = [await connectToCluster(account.kubeconfig), []];
    teardown.add(() => client.close());
    const log = { ...silentLogger, warn: ({ why }) => warnings.push(why) };
    const starting = startReplica({ cluster: { client, log }, ...options });
    return { starting, warns: (text) => eventually(() => expect(warnings.join('\n')).to.include(text)) };
  }

  it('leaves alone a Secret that something else has filled, until its data is removed', async () => {
    await Promise.all([createSecret(), grantSecret(), grantApiServices()]);
    const { cert, key } = await plane.authorities.serving.issue({ commonName: 'shop', hosts: ['shop.example.com'] });
    const data = { 'tls.crt': btoa(cert), 'tls.key': btoa(key) };
    await patch(secretPath, { data });
    const { starting, warns } = await startWarning();
    await warns('it holds a certificate that this server did not make');
    expect(await secretData()).to.eql(data);
    await patch(secretPath, { data: null });
    await starting;
    await agreement(1);
  });

  it('does not take the Secret back from the server of another Service', async () => {
    await Promise.all([createSecret(), grantSecret(), grantApiServices()]);
    const { starting, warns } = await startWarning();
    await starting;
    await isServed();
    await startReplica({ service: { namespace, name: 'other' }, holders: [] });
    const other = replicas.pop().provisioned;
    await warns('the server of another Service has taken it over');
    expect(atob((await secretData())['tls.crt'])).to.equal(other.certificate.cert);
    await isServed();
  });

  it('is published, and replaces its CA, while its groups have yet to move in', async () => {
    await Promise.all([createSecret(), grantSecret(), grantApiServices()]);
    for (const path of apiServicePaths) await patch(path, { spec: { service: { name: 'other' } } });
    const provisioned = await startReplica({ skipsOthers: true, checkIntervalMs: 100 });
    await eventually(() => expect(provisioned.isPublished()).to.equal(true));
    const issuer = () => new X509Certificate(provisioned.certificate.cert).issuer;
    const first = issuer();

    // The certificate is renewed first, so that only a settled CA can be the cause of the next one.
    const { cert } = provisioned.certificate;
    nowMs += 20 * MINUTE;
    await eventually(() => expect(provisioned.certificate.cert).not.to.equal(cert));
    nowMs += 10 * MINUTE;
    const wellBeforeExpiryMs = nowMs + 5 * MINUTE;
    await eventually(() => {
      nowMs = Math.min(nowMs + 10_000, wellBeforeExpiryMs);
      expect(issuer()).not.to.equal(first);
    });
    expect((await specs()).map(({ caBundle }) => caBundle)).to.eql([undefined, undefined]);
  });

  it('leaves alone an APIService that points at another Service', async () => {
    await Promise.all([createSecret(), grantSecret(), grantApiServices()]);
    await patch(apiServicePaths[1], { spec: { service: { name: 'other' } } });
    const provisioned = await startReplica();
    await eventually(async () => expect((await specs())[0].caBundle).to.equal((await secretData())['ca.crt']));
    expect([(await specs())[1].caBundle, provisioned.isPublished()]).to.eql([undefined, false]);
  });
});
