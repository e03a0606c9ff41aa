import { randomUUID } from 'node:crypto';
import { base64 } from '../../apiserver/cluster/kubeconfig-text.js';
import { stringAt } from '../../client/fields.js';
import { isList, valueAt } from '../../machinery/json.js';
import { compareVersions, type Scheme } from '../../machinery/scheme/scheme.js';
import { apply } from './apply.js';
import { eventually } from './eventually.js';
import type { HttpsClient } from './https-client.js';

const API_SERVICES = '/apis/apiregistration.k8s.io/v1/apiservices';
const AGGREGATED_DISCOVERY = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
/** Below every built-in group, so that a short name never shadows one of theirs. */
const GROUP_PRIORITY = 1000;
/** A second or two is usual. This outlasts one of the aggregator's one-minute back-offs. */
const SERVED_TIMEOUT_MS = 75_000;

export interface ServedVersion {
  readonly group: string;
  readonly version: string;
  readonly priority: number;
  readonly plurals: readonly string[];
}

/** Where the aggregator finds a server. */
export interface ServiceAddress {
  readonly namespace: string;
  readonly name: string;
  readonly port: number;
  readonly ca: string;
}

/** 15, 20, 25 and so on from the least preferred version. */
const priorityOf = (index: number, count: number): number => 10 + 5 * (count - index);

/** Each group's versions, the preferred first. */
export function servedVersions({ kinds }: Pick<Scheme, 'kinds'>): ServedVersion[] {
  return [...new Set(kinds.map(({ group }) => group))].flatMap((group) => {
    const members = kinds.filter((kind) => kind.group === group);
    const names = members.flatMap(({ versions }) => versions.map(({ name }) => name));
    const versions = [...new Set(names)].sort(compareVersions);
    return versions.map((version, index) => ({
      group,
      version,
      priority: priorityOf(index, versions.length),
      plurals: members.filter((kind) => kind.versions.some(({ name }) => name === version)).map(({ plural }) => plural),
    }));
  });
}

/** The same, by a running server's own account. */
export async function discoveredVersions(server: HttpsClient): Promise<ServedVersion[]> {
  const discovery = await server.requestOk('/apis', { headers: { accept: AGGREGATED_DISCOVERY } });
  return itemsAt(discovery, 'items').flatMap((group) =>
    itemsAt(group, 'versions').map((version, index, all) => ({
      group: stringAt(group, 'metadata', 'name'),
      version: stringAt(version, 'version'),
      priority: priorityOf(index, all.length),
      plurals: itemsAt(version, 'resources').map((resource) => stringAt(resource, 'resource')),
    })),
  );
}

type GroupVersion = Pick<ServedVersion, 'group' | 'version'>;

/** What the aggregator sends to a Service in this namespace. */
export async function versionsRegisteredIn(client: HttpsClient, namespace: string): Promise<GroupVersion[]> {
  return itemsAt(await client.requestOk(API_SERVICES), 'items')
    .filter((item) => stringAt(item, 'spec', 'service', 'namespace') === namespace)
    .map((item) => ({ group: stringAt(item, 'spec', 'group'), version: stringAt(item, 'spec', 'version') }));
}

/** Removes an earlier run's APIServices, and with them the back-offs that they earned while no server answered. */
export async function unregister(client: HttpsClient, versions: readonly GroupVersion[]): Promise<void> {
  for (const { group, version } of versions) {
    const { status, text } = await client.request(`${API_SERVICES}/${version}.${group}`, { method: 'DELETE' });
    if (status !== 200 && status !== 404) throw new Error(`cannot delete APIService ${version}.${group}: ${text}`);
  }
}

/** The server must be ready: if the aggregator's first try fails, it waits up to a minute for the next. */
export async function register(
  client: HttpsClient,
  versions: readonly ServedVersion[],
  address: ServiceAddress,
  signal?: AbortSignal,
): Promise<void> {
  const { namespace, name, port, ca } = address;
  await apply(client, {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { namespace, name },
    spec: { type: 'ExternalName', externalName: 'localhost' },
  });
  for (const { group, version, priority } of versions) {
    await apply(client, {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      // Any change makes the aggregator look again at once, which a restarted server needs.
      metadata: { name: `${version}.${group}`, annotations: { 'local-control-plane/start': randomUUID() } },
      spec: {
        group,
        version,
        groupPriorityMinimum: GROUP_PRIORITY,
        versionPriority: priority,
        service: { namespace, name, port },
        caBundle: base64(ca),
      },
    });
  }
  await untilServed(client, versions, signal);
}

/** Resolves once the aggregator serves each version's lists, discovery and schemas. */
export async function untilServed(
  client: HttpsClient,
  versions: readonly ServedVersion[],
  signal?: AbortSignal,
): Promise<void> {
  for (const version of versions)
    await eventually(() => checkServed(client, version), { timeoutMs: SERVED_TIMEOUT_MS, signal });
}

/** All that kubectl relies on. `Available` is not enough: it holds with a wrong `caBundle` too. */
async function checkServed(client: HttpsClient, { group, version, plurals }: ServedVersion): Promise<void> {
  const path = `apis/${group}/${version}`;
  const discovery = await client.requestOk('/apis', { headers: { accept: AGGREGATED_DISCOVERY } });
  const listedGroup = itemsAt(discovery, 'items').find((item) => valueAt(item, ['metadata', 'name']) === group);
  const listed = itemsAt(listedGroup, 'versions').find((item) => valueAt(item, ['version']) === version);
  if (valueAt(listed, ['freshness']) !== 'Current' || itemsAt(listed, 'resources').length < plurals.length) {
    throw new Error(`discovery does not list the resources of ${path}`);
  }

  for (const resource of itemsAt(listed, 'resources').filter((item) => itemsAt(item, 'verbs').includes('list'))) {
    await client.requestOk(`/${path}/${stringAt(resource, 'resource')}?limit=1`);
  }

  const document = valueAt(await client.requestOk('/openapi/v3'), ['paths', path, 'serverRelativeURL']);
  if (typeof document !== 'string') throw new Error(`/openapi/v3 does not list ${path}`);
  await client.requestOk(document);
}

function itemsAt(value: unknown, key: string): unknown[] {
  const items = valueAt(value, [key]);
  return isList(items) ? items : [];
}
