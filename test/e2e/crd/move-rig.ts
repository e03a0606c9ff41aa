import { expect } from 'chai';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { inCheckout } from '../../../hack/checkout.js';
import { compile } from '../../../hack/compile.js';
import { connectToCluster } from '../../../src/apiserver/cluster/connect.js';
import { ApiError } from '../../../src/client/index.js';
import { Informer } from '../../../src/client/informer.js';
import { Child } from '../../../src/testing/programs/child.js';
import { eventually, freshNamespace, plane } from '../support/index.js';
import { gone, HOLD, ownedBy } from '../support/owners.js';
import { progress } from '../support/programs.js';

export const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
export const API_SERVICES = '/apis/apiregistration.k8s.io/v1/apiservices';
export const ADMISSION = '/apis/admissionregistration.k8s.io/v1';
export const PATIENT = { timeoutMs: 90_000 };
const PROGRAM = [process.execPath, inCheckout('dist/main.js')];

export const get = (path) => plane.client.requestOk(path);
export const post = (path, body) => plane.client.requestOk(path, { body });
export const patch = (path, body) =>
  plane.client.requestOk(path, { method: 'PATCH', headers: { 'content-type': 'application/merge-patch+json' }, body });
export const remove = (path) => plane.client.request(path, { method: 'DELETE' });

export function versionOf(name, fields = { count: { type: 'integer' }, colour: { type: 'string' } }) {
  const status = { type: 'object', properties: { phase: { type: 'string' } } };
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties: fields }, status } };
  return { name, served: true, storage: name === 'v1', subresources: { status: {} }, schema: { openAPIV3Schema } };
}

export function crdOf(group, kind = 'Kite', spec = {}) {
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions: [versionOf('v1')], ...spec },
  };
}

/** A server that runs with these CRDs, and that no APIService points at yet. */
export async function startMoveServer(name, dir, crds) {
  await compile(progress);
  const [crdFile, caFile] = [join(dir, 'crds.json'), join(dir, 'ca.crt')];
  await writeFile(crdFile, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: crds }));
  await writeFile(caFile, plane.authorities.serving.cert);
  const env = { PIZZA_APISERVER_CRD: crdFile };
  const server = await plane.startServer({ name, scheme: { kinds: [] }, command: PROGRAM, env });
  const address = [`--service=${name}/api:${server.port}`, `--ca-file=${caFile}`];
  const spawn = (command, ...args) =>
    new Child([...PROGRAM, 'crd', command, ...address, ...args], {
      env: { KUBECONFIG: plane.admin.kubeconfig },
    });
  /** Gives what the command wrote to stderr. */
  async function signalAt(signal, text, ...args) {
    const command = spawn(...args);
    let hasEnded = false;
    void command.ended.then(() => (hasEnded = true));
    while (!command.stdout.includes(text) && !hasEnded) await sleep(5);
    const { stdout, stderr } = await command.stop(signal);
    expect(stdout, stderr).to.contain(text);
    return stderr;
  }
  return {
    ...server,
    crdFile,
    spawn,
    run: (...args) => spawn(...args).ended,
    /** Gives what the command printed, and throws if it fails. */
    async runOk(...args) {
      const { code, stdout, stderr } = await spawn(...args).ended;
      if (code !== 0) throw server.process.failure(`crd ${args.join(' ')} ended with ${code}:\n${stdout}${stderr}`);
      return stdout;
    },
    /** Runs the command until it prints a text, and then kills it. */
    killAt: (text, ...args) => signalAt('SIGKILL', text, ...args),
    signalAt,
  };
}

/** Deletes the groups' CRDs, whatever state a test has left them in. */
export async function removeGroups(groups) {
  const isOwn = ({ metadata: { name } }) => groups.some((group) => name.endsWith(`.${group}`));
  for (const path of [CRDS, API_SERVICES]) {
    for (const { metadata } of (await get(path)).items.filter(isOwn)) {
      await remove(`${path}/${metadata.name}`);
      if (path === CRDS)
        await patch(`${path}/${metadata.name}`, { metadata: { finalizers: null } }).catch(() => undefined);
    }
  }
}

/** The names of all that a move puts in the cluster for its duration. */
export async function leftovers(group) {
  const paths = [
    API_SERVICES,
    '/apis/rbac.authorization.k8s.io/v1/clusterroles',
    '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings',
    `${ADMISSION}/validatingadmissionpolicies`,
    `${ADMISSION}/validatingadmissionpolicybindings`,
  ];
  const names = (await Promise.all(paths.map(get))).flatMap(({ items }) => items.map(({ metadata }) => metadata.name));
  return names.filter((name) => name.endsWith(`move.${group}`) || name === `zz-etcd.${group}`);
}

/** What etcd has, seen through a version that the test adds for a moment. */
export async function inEtcd(group, plural = 'kites') {
  const path = `${CRDS}/${plural}.${group}`;
  const { versions } = (await get(path)).spec;
  await patch(path, { spec: { versions: [...versions, versionOf('zz-test')] } });
  const { items } = await eventually(() => get(`/apis/${group}/zz-test/${plural}?limit=5000`));
  await patch(path, { spec: { versions } });
  return items.map(({ metadata }) => metadata.name);
}

export const withoutRevision = ({ metadata: { resourceVersion: _, ...metadata }, ...rest }) => ({ ...rest, metadata });

/** A namespace of kites in every state that an object can be in, with dependents that the garbage collector could take. */
export async function seed(group) {
  const namespace = await freshNamespace('move');
  const kites = `/apis/${group}/v1/namespaces/${namespace}/kites`;
  const configMaps = `/api/v1/namespaces/${namespace}/configmaps`;
  const kite = (name, metadata = {}, spec = { count: 0 }) => ({
    apiVersion: `${group}/v1`,
    kind: 'Kite',
    metadata: { name, ...metadata },
    spec,
  });
  const owner = await eventually(() => post(kites, kite('owner')));
  const crd = await get(`${CRDS}/kites.${group}`);
  await patch(`${kites}/owner`, { spec: { colour: 'red' } });
  await patch(`${kites}/owner/status`, { status: { phase: 'Flying' } });
  await post(kites, kite('owned', ownedBy(owner)));
  await post(kites, kite('of-the-crd', ownedBy(crd)));
  await post(kites, kite('held', { finalizers: HOLD }));
  await post(kites, kite('going', { finalizers: HOLD }));
  await remove(`${kites}/going`);
  await plane.kubectlOk(['-n', namespace, 'apply', '--server-side', '-f', '-'], {
    input: JSON.stringify(kite('applied')),
  });
  await post(configMaps, { metadata: { name: 'of-a-kite', ...ownedBy(owner) } });
  await post(configMaps, { metadata: { name: 'of-the-crd', ...ownedBy(crd) } });
  const { items: before, metadata } = await get(kites);
  const bait = await post(kites, kite('bait'));
  await post(configMaps, { metadata: { name: 'bait', ...ownedBy(bait) } });

  return {
    namespace,
    kites,
    kite,
    before,
    revision: metadata.resourceVersion,
    async expectUnchanged() {
      const after = await Promise.all(before.map(({ metadata: { name } }) => get(`${kites}/${name}`)));
      expect(after.map(withoutRevision)).to.deep.equal(before.map(withoutRevision));
    },
    /** The collector first shows that it is at work on this group. */
    async expectNothingCollected() {
      await remove(`${kites}/bait`);
      await eventually(() => gone(`${configMaps}/bait`), PATIENT);
      const { items } = await get(configMaps);
      expect(items.map(({ metadata: { name } }) => name)).to.include.members(['of-a-kite', 'of-the-crd']);
    },
  };
}

/** Writers that retry as client-go does and no more, and an informer. `stop` checks what they have seen. */
export async function startLoad({ kites, kite }, { toleratesOutage = false, keepsUids = true } = {}) {
  const client = await connectToCluster(plane.admin.kubeconfig);
  const send = (method, path, body) => client.send({ method, path, body, timeoutMs: 60_000 });
  const [created, doomed, deleted, seenDeleted, failures] = [new Map(), new Set(['bait']), [], [], []];
  const counter = { acknowledged: 0, unknown: 0 };
  let [isStopping, serial] = [false, 0];

  await send('POST', kites, kite('counter'));
  const informer = new Informer({
    client,
    path: kites,
    parse: (object) => object,
    onChange: ({ before, after }) => void (after ?? seenDeleted.push(before.metadata.name)),
    onError: () => undefined,
  });
  await informer.whenSynced();

  async function increment() {
    const object = await send('GET', `${kites}/counter`);
    object.spec.count++;
    await send('PUT', `${kites}/counter`, object).then(
      () => counter.acknowledged++,
      (error) => {
        if (error.code === 409) return;
        counter.unknown++;
        throw error;
      },
    );
  }
  async function churn() {
    const name = `churn-${serial++}`;
    const { metadata } = await send('POST', kites, kite(name, serial % 3 === 0 ? { finalizers: HOLD } : {}));
    if (serial % 3 !== 1) return void created.set(name, metadata.uid);
    doomed.add(name);
    await send('DELETE', `${kites}/${name}`);
    deleted.push(name);
  }
  async function repeat(write) {
    for (; !isStopping; await sleep(50)) {
      await write().catch((error) => {
        const isOutage = error instanceof ApiError && (error.code >= 500 || error.code === 429);
        if (!toleratesOutage || !isOutage) failures.push(error.message);
      });
    }
  }
  const writers = [increment, increment, churn].map(repeat);

  async function close() {
    isStopping = true;
    await Promise.all(writers);
    informer.close();
    client.close();
  }
  /** Resolves once more writes have been acknowledged. */
  async function expectServed() {
    const { acknowledged } = counter;
    await eventually(() => expect(counter.acknowledged).to.be.above(acknowledged + 1), PATIENT);
  }
  return {
    close,
    expectServed,
    async stop() {
      await expectServed();
      isStopping = true;
      await Promise.all(writers);
      expect(failures).to.deep.equal([]);
      const { items } = await get(kites);
      const stored = new Map(items.map((object) => [object.metadata.name, object]));
      const { acknowledged, unknown } = counter;
      expect(stored.get('counter').spec.count).to.be.within(acknowledged, acknowledged + unknown);
      expect([...stored.keys()]).to.include.members([...created.keys()]);
      if (keepsUids) for (const [name, uid] of created) expect(stored.get(name).metadata.uid, name).to.equal(uid);
      expect(deleted.filter((name) => stored.has(name))).to.deep.equal([]);
      await eventually(() => expect(informer.values()).to.have.deep.members(items), PATIENT);
      expect(seenDeleted.filter((name) => !doomed.has(name))).to.deep.equal([]);
      await close();
    },
  };
}

/** Between `count` in v1 and `number` in v1beta1. It fails on any other version, as a real one does. */
export async function startConverter(keyPair) {
  const server = createServer(keyPair, async (incoming, outgoing) => {
    const { request, ...review } = await json(incoming);
    const { uid, desiredAPIVersion: apiVersion, objects } = request;
    const field = { v1: 'count', v1beta1: 'number' }[apiVersion.split('/')[1]];
    const convertedObjects = objects.map(({ spec, ...rest }) => {
      return { ...rest, apiVersion, spec: { [field]: spec.count ?? spec.number } };
    });
    const response = { uid, convertedObjects, result: { status: field ? 'Success' : 'Failure' } };
    outgoing.setHeader('content-type', 'application/json').end(JSON.stringify({ ...review, response }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}
