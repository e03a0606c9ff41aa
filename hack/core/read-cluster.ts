// What a kube-apiserver says about its own stable groups.
import { valueAt } from '../../src/machinery/json.js';
import type { Schema } from '../../src/machinery/scheme/schema.js';
import type { HttpsClient } from '../../src/testing/control-plane/https-client.js';

export interface GroupVersionKind {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

/** A schema as OpenAPI v3 has it. */
export interface Published extends Omit<Schema, 'properties' | 'items' | 'additionalProperties' | 'allOf'> {
  readonly properties?: Readonly<Record<string, Published>>;
  readonly items?: Published;
  readonly additionalProperties?: Published;
  readonly allOf?: readonly Published[];
  readonly 'x-kubernetes-group-version-kind'?: readonly GroupVersionKind[];
}

export interface Resource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  readonly shortNames: readonly string[];
  readonly subresources: readonly string[];
}

export interface Cluster {
  /** By their OpenAPI names, such as `io.k8s.api.core.v1.Pod`. */
  readonly schemas: ReadonlyMap<string, Published>;
  readonly resources: readonly Resource[];
  /** The kinds that only subresources take, such as Scale, and some that have no schema. */
  readonly subresourceKinds: readonly Pick<Resource, 'apiVersion' | 'kind'>[];
}

interface Discovered extends Partial<GroupVersionKind> {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
  readonly shortNames?: readonly string[];
}

export const apiVersionOf = ({ group, version }: Partial<GroupVersionKind>): string =>
  [group, version].filter(Boolean).join('/');

export async function readCluster(client: HttpsClient): Promise<Cluster> {
  const schemas = new Map<string, Published>();
  const resources: Resource[] = [];
  const subresourceKinds: Pick<Resource, 'apiVersion' | 'kind'>[] = [];
  for (const apiVersion of await stableVersions(client)) {
    const path = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}`;
    const published = await read<Record<string, Published>>(client, `/openapi/v3${path}`, 'components', 'schemas');
    for (const [name, schema] of Object.entries(published)) schemas.set(name, schema);

    const discovered = await read<Discovered[]>(client, path, 'resources');
    for (const { name: plural, kind, namespaced, shortNames = [], ...other } of discovered) {
      const subresources = discovered.flatMap(({ name }) =>
        name.startsWith(`${plural}/`) ? name.split('/').slice(1) : [],
      );
      if (!plural.includes('/')) resources.push({ apiVersion, kind, plural, namespaced, shortNames, subresources });
      else subresourceKinds.push({ apiVersion: apiVersionOf(other) || apiVersion, kind });
    }
  }
  return { schemas, resources, subresourceKinds };
}

/** The newest stable version of each built-in group, with the core group first. */
async function stableVersions(client: HttpsClient): Promise<string[]> {
  // The APIServices of CRDs and of aggregated servers lack this label, and the aggregator has none for itself.
  const builtIn = 'labelSelector=kube-aggregator.kubernetes.io/automanaged=onstart';
  const services = await read<{ spec: Partial<GroupVersionKind> }[]>(
    client,
    `/apis/apiregistration.k8s.io/v1/apiservices?${builtIn}`,
    'items',
  );
  const newest = new Map([['apiregistration.k8s.io', 'v1']]);
  for (const { group = '', version = '' } of services.map(({ spec }) => spec)) {
    if (/^v\d$/.test(version) && version > (newest.get(group) ?? '')) newest.set(group, version);
  }
  return [...newest.keys()].sort().map((group) => apiVersionOf({ group, version: newest.get(group) }));
}

async function read<T>(client: HttpsClient, path: string, ...fields: string[]): Promise<T> {
  const value = valueAt(await client.requestOk(path), fields);
  if (typeof value !== 'object' || value === null) throw new Error(`${path} has no ${fields.join('.')}`);
  // The compiler and the tests check what is generated from it.
  return value as T;
}
