import type { ClusterClient } from '../../client/cluster-client.js';
import { booleanAt, listAt, stringAt } from '../../client/fields.js';
import { groupIn } from './api-services.js';

export const CRDS_PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
export const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
/** One call for the cluster's CRDs. It is kube-apiserver's own limit for a request. */
const CALL_TIMEOUT_MS = 60_000;

type Client = Pick<ClusterClient, 'send'>;

const GET = { method: 'GET', timeoutMs: CALL_TIMEOUT_MS } as const;

/** The metadata of the cluster's CRDs in some groups. */
export async function crdMetadata(
  client: Client,
  groups: ReadonlySet<string>,
  signal?: AbortSignal,
): Promise<unknown[]> {
  const all = listAt(await client.send({ ...GET, path: CRDS_PATH, accept: METADATA_ONLY, signal }), 'items');
  return all.filter((crd) => groups.has(groupIn(stringAt(crd, 'metadata', 'name'))));
}

/** The cluster's CRDs in some groups. The others' schemas, which may be a hundred megabytes, are not fetched. */
export async function installedCrds(
  client: Client,
  groups: ReadonlySet<string>,
  signal?: AbortSignal,
): Promise<unknown[]> {
  const crds: unknown[] = [];
  for (const crd of await crdMetadata(client, groups, signal)) {
    crds.push(await client.send({ ...GET, path: `${CRDS_PATH}/${stringAt(crd, 'metadata', 'name')}`, signal }));
  }
  return crds;
}

/** The APIServices that kube-apiserver creates for a CRD, unless they exist. */
export const apiServicesOf = (crd: unknown): string[] =>
  listAt(crd, 'spec', 'versions')
    .filter((version) => booleanAt(version, 'served'))
    .map((version) => `${stringAt(version, 'name')}.${stringAt(crd, 'spec', 'group')}`);
