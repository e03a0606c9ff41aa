import { setTimeout as sleep } from 'node:timers/promises';
import type { AggregatedServer } from '../../src/testing/index.js';
import { inCheckout } from '../checkout.js';
import type { NodeRelease } from './nodes.js';
import { GROUP } from './pizzas.js';
import { kindsIn, SETTLE_MS, stock, type Target, type Testbed } from './testbed.js';

export interface Floor extends Target {
  /** Sets its reply to a GET. */
  can(path: string, body: string | Buffer): Promise<unknown>;
}

/** Those who run beside the CRD. Each list has one for each Node, in the order of `testbed.nodes`. */
export interface Contenders {
  readonly servers: readonly Target[];
  readonly floors: readonly Floor[];
}

/** The name that a floor's results go by. A server's go by the name of its Node. */
export const floorName = (node: NodeRelease): string => `floor on ${node.name}`;

const started = new WeakMap<Testbed, Contenders>();

/** Starts them once for each testbed, so that later parts find them warm. */
export async function contendersOf(testbed: Testbed): Promise<Contenders> {
  const contenders = started.get(testbed) ?? (await start(testbed));
  started.set(testbed, contenders);
  return contenders;
}

async function start(testbed: Testbed): Promise<Contenders> {
  const [first, ...others] = testbed.nodes;
  const servers: Target[] = [{ ...testbed.server, name: first.name }];
  for (const node of others) {
    const { group, handle } = await testbed.startRegrouped(`node${node.major}`, { node });
    await stock(testbed.plane.client, group);
    servers.push({ name: node.name, group, client: testbed.server.client, pids: () => [handle.process.pid] });
  }
  const floors: Floor[] = [];
  for (const node of testbed.nodes) floors.push(await startFloor(testbed, node));
  await sleep(SETTLE_MS);
  return { servers, floors };
}

async function startFloor({ plane, server }: Testbed, node: NodeRelease): Promise<Floor> {
  const name = `floor${node.major}`;
  const group = `${name}.${GROUP}`;
  const { client, process: daemon } = await plane.startServer({
    name,
    scheme: kindsIn(group),
    command: [node.path, inCheckout('hack/bench/floor.js')],
    env: { FLOOR_DOCUMENTS: JSON.stringify(await discoveryOf(server.handle, group)) },
  });
  return {
    name: floorName(node),
    group,
    client: server.client,
    pids: () => [daemon.pid],
    can: (path, body) => client.requestOk(`/canned${path}`, { method: 'PUT', body }),
  };
}

/** A floor shows the aggregator the real server's discovery, under its own group. */
async function discoveryOf(server: AggregatedServer, group: string): Promise<Record<string, object>> {
  const documents: Record<string, object> = {};
  const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
  for (const path of ['/apis', '/openapi/v3', `/apis/${GROUP}/v1beta1`, `/apis/${GROUP}/v1alpha1`]) {
    const { headers, text } = await server.client.request(path, { headers: path === '/apis' ? { accept } : {} });
    const body = text.replaceAll(GROUP, group);
    documents[path.replace(GROUP, group)] = { headers: { 'content-type': headers['content-type'] }, body };
  }
  return documents;
}
