import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inCheckout } from '../../../hack/checkout.js';
import { compile } from '../../../hack/compile.js';
import type { AggregatedServer } from '../../../src/testing/control-plane/aggregated-server.js';
import { apply } from '../../../src/testing/control-plane/apply.js';
import { startControlPlane, type ControlPlane } from '../../../src/testing/control-plane/control-plane.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { Teardown } from '../../../src/testing/control-plane/teardown.js';
import { CONTROL_PLANE_PROGRAMS, progress, usePrograms } from './programs.js';

/** Shared by every file in a run. Both are set before the tests of a `describe` that calls `useCluster()`. */
export let plane: ControlPlane;
export let server: AggregatedServer;

const teardown = new Teardown();
const crashes = [];
let planeStarted;
let serverStarted;

async function startPlane() {
  const dir = await mkdtemp(join(tmpdir(), 'e2e-'));
  teardown.add(() => rm(dir, { recursive: true, force: true }));
  plane = await startControlPlane({ dir, onCrash: (error) => crashes.push(error) });
  teardown.add(() => plane.stop());
}

async function startServer() {
  await compile(progress);
  const { scheme } = await import('../../../src/restaurant/apis/generated/index.js');
  const command = [process.execPath, inCheckout('dist/main.js')];
  server = await plane.startServer({ name: 'pizza-apiserver', scheme, command });
}

/** Call it in a `describe` that needs only `plane`. */
export function useControlPlane() {
  usePrograms(...CONTROL_PLANE_PROGRAMS);
  before('start the control plane', async function () {
    // The kit's own limits give a better message, with the log.
    this.timeout(0);
    await (planeStarted ??= startPlane());
    // An earlier suite may have failed with the server down, and its APIServices would hold up every namespace's deletion.
    if (server && server.process.pid === undefined) await server.restart();
  });
  afterEach('no process has crashed', () => {
    if (crashes.length > 0) throw crashes.shift();
  });
}

/** Call it in a `describe` that needs `plane` and `server`. */
export function useCluster() {
  useControlPlane();
  before('start the server', async function () {
    this.timeout(0);
    await (serverStarted ??= startServer());
  });
}

/** Creates a namespace that no other test uses, and gives its name. */
export async function freshNamespace(prefix = 'test') {
  const name = `${prefix}-${randomBytes(4).toString('hex')}`;
  await plane.client.requestOk('/api/v1/namespaces', { body: { metadata: { name } } });
  return name;
}

/** Creates an empty ConfigMap, grants it to a namespace's account `server`, and gives it as `--store-record` takes it. */
export async function freshStoreRecord(namespace) {
  const name = `store-${randomBytes(4).toString('hex')}`;
  const [apiGroup, metadata] = ['rbac.authorization.k8s.io', { namespace, name }];
  const verbs = ['get', 'list', 'watch', 'update'];
  const rules = [{ apiGroups: [''], resources: ['configmaps'], resourceNames: [name], verbs }];
  const binding = {
    subjects: [{ kind: 'ServiceAccount', namespace, name: 'server' }],
    roleRef: { apiGroup, kind: 'Role', name },
  };
  await apply(plane.client, { apiVersion: `${apiGroup}/v1`, kind: 'Role', metadata, rules });
  await apply(plane.client, { apiVersion: `${apiGroup}/v1`, kind: 'RoleBinding', metadata, ...binding });
  const path = await apply(plane.client, { apiVersion: 'v1', kind: 'ConfigMap', metadata });
  const as = await plane.users.serviceAccount(namespace, 'server');
  await eventually(() => plane.client.requestOk(path, { as }));
  return `${namespace}/${name}`;
}

/** Removes a namespace and leaves its objects behind, as deleting it does while their API is not registered. */
export async function removeByForce(name, { client } = plane) {
  const path = `/api/v1/namespaces/${name}`;
  await client.requestOk(path, { method: 'DELETE' });
  const body = { apiVersion: 'v1', kind: 'Namespace', metadata: { name }, spec: { finalizers: [] } };
  await client.request(`${path}/finalize`, { method: 'PUT', body });
  const { status } = await client.request(path);
  if (status !== 404) throw new Error(`the namespace ${name} is still there`);
}

// Outside any `describe`, so it runs once, after the last file.
after('stop the cluster', function () {
  this.timeout(0);
  return teardown.run();
});
