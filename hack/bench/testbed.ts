import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { regroup } from '../../src/machinery/scheme/kind.js';
import { kinds, scheme } from '../../src/restaurant/apis/generated/index.js';
import { apply } from '../../src/testing/control-plane/apply.js';
import type { Credentials } from '../../src/testing/control-plane/https-client.js';
import { Teardown } from '../../src/testing/control-plane/teardown.js';
import { eventually, startControlPlane, type ControlPlane, type HttpsClient } from '../../src/testing/index.js';
import { inCheckout } from '../checkout.js';
import { progress } from '../script.js';
import { H2Client } from './h2-client.js';
import type { Measured } from './measure.js';
import type { NodeRelease } from './nodes.js';
import { GROUP, TOPPINGS } from './pizzas.js';
import { installPlainCrd } from './plain-crd.js';

const RBAC = 'rbac.authorization.k8s.io';
/** After a registration the aggregator fetches and merges discovery and OpenAPI, which takes CPU. */
export const SETTLE_MS = 4000;

export const PIZZA_CRDS = inCheckout('src/restaurant/apis/generated/crds.yaml');

export const kindsIn = (group: string) => ({ kinds: scheme.kinds.map((kind) => regroup(kind, group)) });

/** An implementation of the API, and the ordinary user's connection to it. */
export interface Target extends Measured {
  readonly group: string;
  readonly client: H2Client;
}

export type Testbed = Awaited<ReturnType<typeof startTestbed>>;

/** A control plane, an ordinary user, this server on the first of the Nodes, and a CRD of the same type. */
export async function startTestbed(nodes: readonly [NodeRelease, ...NodeRelease[]]) {
  const [firstNode] = nodes;
  const teardown = new Teardown();
  return teardown.ifFails(async () => {
    const dir = await mkdtemp(join(tmpdir(), 'bench-'));
    teardown.add(() => rm(dir, { recursive: true, force: true }));
    const plane = await startControlPlane({ dir, progress, etcdWithoutTls: true });
    teardown.add(() => plane.stop());

    const command = [...firstNode.command, inCheckout('dist/main.js')];
    const server = await plane.startServer({ name: 'pizza-apiserver', scheme, command });
    await stock(plane.client, GROUP);
    const crdGroup = await installPlainCrd(plane.client, kinds.Pizza, PIZZA_CRDS);
    await sleep(SETTLE_MS);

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
      nodes,
      /** Runs a server's program. */
      node: firstNode.command,
      teardown,
      server: { name: 'server', group: GROUP, client, pids: () => [server.process.pid], handle: server },
      crd: { name: 'crd', group: crdGroup, client, pids: () => [] },
      /** Another server of the restaurant, under a group of its own. `checkout` may be that of another release. */
      async startRegrouped(name: string, { checkout = inCheckout(), node = firstNode } = {}) {
        const group = `${name}.${GROUP}`;
        const command = [...node.command, join(checkout, 'hack/bench/regrouped-server.js')];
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
