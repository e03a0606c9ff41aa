import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRecord, valueAt } from '../../src/machinery/json.js';
import { regroup } from '../../src/machinery/scheme/kind.js';
import { scheme } from '../../src/restaurant/apis/generated/index.js';
import { apply } from '../../src/testing/control-plane/apply.js';
import type { Credentials } from '../../src/testing/control-plane/https-client.js';
import { Teardown } from '../../src/testing/control-plane/teardown.js';
import {
  eventually,
  startControlPlane,
  startTwin,
  type AggregatedServer,
  type ControlPlane,
  type HttpsClient,
} from '../../src/testing/index.js';
import { inCheckout } from '../checkout.js';
import { progress } from '../script.js';
import { H2Client } from './h2-client.js';
import { GROUP, TOPPINGS } from './pizzas.js';

const RBAC = 'rbac.authorization.k8s.io';
const FLOOR_GROUP = `floor.${GROUP}`;
/** After a registration the aggregator fetches and merges discovery and OpenAPI, which takes CPU. */
export const SETTLE_MS = 4000;

/** What this server is run with: the chart's heap, and any flags for profiling. */
export const NODE = [
  process.execPath,
  '--max-old-space-size=512',
  '--max-semi-space-size=16',
  ...(process.env.BENCH_NODE_FLAGS?.split(' ') ?? []),
];

const kindsIn = (group: string) => ({ kinds: scheme.kinds.map((kind) => regroup(kind, group)) });

export type Testbed = Awaited<ReturnType<typeof startTestbed>>;

/** A control plane, an ordinary user, and the three targets: this server, the twin CRD and the floor. */
export async function startTestbed() {
  const teardown = new Teardown();
  return teardown.ifFails(async () => {
    const dir = await mkdtemp(join(tmpdir(), 'bench-'));
    teardown.add(() => rm(dir, { recursive: true, force: true }));
    const plane = await startControlPlane({ dir, progress });
    teardown.add(() => plane.stop());

    const command = [...NODE, inCheckout('dist/main.js')];
    const server = await plane.startServer({ name: 'pizza-apiserver', scheme, command });
    await stock(plane.client, GROUP);
    const floor = await startFloor(plane, server);
    const twin = await startTwin(plane, { scheme, crds: inCheckout('src/restaurant/apis/generated/crds.yaml') });
    teardown.add(() => twin.stop());
    const twinGroup = twin.groupFor(GROUP);

    /** A second version has a cache of its own, which calls the webhook on every write. That would slow the CRD. */
    async function serveTwinVersion(served: boolean) {
      const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/pizzas.${twinGroup}`;
      const listed = valueAt(await plane.client.requestOk(path), ['spec', 'versions']);
      const versions = Array.isArray(listed) ? listed.filter(isRecord) : [];
      alpha ??= versions.find(({ name }) => name === 'v1alpha1');
      const wanted = [...versions.filter(({ storage }) => storage), ...(served ? [alpha] : [])];
      const headers = { 'content-type': 'application/merge-patch+json' };
      await plane.client.requestOk(path, { method: 'PATCH', headers, body: { spec: { versions: wanted } } });
      if (served) return;
      await sleep(SETTLE_MS);
      const list = `/apis/${twinGroup}/v1beta1/namespaces/default/pizzas?resourceVersion=0`;
      await eventually(() => plane.client.requestOk(list), { timeoutMs: 120_000 });
    }
    let alpha: unknown;
    await serveTwinVersion(false);

    const user = await ordinaryUser(plane, 'bench');
    const ca = plane.authorities.serving.cert;
    const port = Number(new URL(plane.client.url).port);
    async function connect(toPort = port, as: Credentials = user) {
      const client = await H2Client.open({ port: toPort, ca, user: as });
      teardown.add(() => client.close());
      return client;
    }
    const client = await connect();
    let namespaces = 0;
    return {
      dir,
      plane,
      port,
      ca,
      user,
      ordinaryUser: (name: string) => ordinaryUser(plane, name),
      connect,
      serveTwinVersion,
      teardown,
      server: { name: 'server', group: GROUP, client, pids: () => [server.process.pid], handle: server },
      crd: { name: 'crd', group: twinGroup, client, pids: () => [] },
      floor: {
        name: 'floor',
        group: FLOOR_GROUP,
        client,
        pids: () => [floor.process.pid],
        can: (path: string, body: unknown) => floor.client.requestOk(`/canned${path}`, { method: 'PUT', body }),
      },
      /** Another server of the restaurant, under a group of its own. `checkout` may be that of another release. */
      async startRegrouped(name: string, checkout = inCheckout()) {
        const group = `${name}.${GROUP}`;
        const command = [...NODE, join(checkout, 'hack/bench/regrouped-server.js')];
        return {
          group,
          handle: await plane.startServer({ name, scheme: kindsIn(group), command, env: { BENCH_GROUP: group } }),
        };
      },
      async namespace(name = `bench-${++namespaces}`) {
        await plane.client.requestOk('/api/v1/namespaces', { body: { metadata: { name } } });
        return name;
      },
    };
  });
}

export async function stock(client: HttpsClient, group: string) {
  for (const name of TOPPINGS) {
    await client.requestOk(`/apis/${group}/v1alpha1/toppings`, { body: { metadata: { name }, spec: { cost: 0.5 } } });
  }
}

/** A ServiceAccount with a bearer token, as a controller has. RBAC lets it use the benchmark's kinds. */
async function ordinaryUser(plane: ControlPlane, name: string): Promise<{ token: string }> {
  const common = { apiVersion: `${RBAC}/v1`, metadata: { name } };
  const rules = [{ apiGroups: ['*'], resources: ['pizzas', 'reports', 'httproutes'], verbs: ['*'] }];
  await apply(plane.client, { ...common, kind: 'ClusterRole', rules });
  const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name };
  const subjects = [{ kind: 'ServiceAccount', namespace: 'default', name }];
  await apply(plane.client, { ...common, kind: 'ClusterRoleBinding', roleRef, subjects });
  const { token = '' } = await plane.users.serviceAccount('default', name);
  await eventually(() => plane.client.requestOk(`/apis/${GROUP}/v1beta1/pizzas?limit=1`, { as: { token } }));
  return { token };
}

/** It shows the aggregator the real server's discovery, under its own group. */
async function startFloor(plane: ControlPlane, server: AggregatedServer) {
  const documents: Record<string, object> = {};
  const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
  for (const path of ['/apis', '/openapi/v3', `/apis/${GROUP}/v1beta1`, `/apis/${GROUP}/v1alpha1`]) {
    const { headers, text } = await server.client.request(path, { headers: path === '/apis' ? { accept } : {} });
    const body = text.replaceAll(GROUP, FLOOR_GROUP);
    documents[path.replace(GROUP, FLOOR_GROUP)] = { headers: { 'content-type': headers['content-type'] }, body };
  }
  const command = [process.execPath, inCheckout('hack/bench/floor.js')];
  const env = { FLOOR_DOCUMENTS: JSON.stringify(documents) };
  return plane.startServer({ name: 'floor', scheme: kindsIn(FLOOR_GROUP), command, env });
}
