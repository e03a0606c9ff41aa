import type { ClusterClient } from '../../client/cluster-client.js';
import { booleanAt, listAt, stringAt } from '../../client/fields.js';
import { groupIn } from './api-services.js';

export const CRDS_PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
export const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
/** One call for the cluster's CRDs. It is kube-apiserver's own limit for a request. */
const CALL_TIMEOUT_MS = 60_000;

/** The cluster's CRDs in some groups. The others' schemas, which may be a hundred megabytes, are not fetched. */
export async function installedCrds(
  client: Pick<ClusterClient, 'send'>,
  groups: ReadonlySet<string>,
  signal?: AbortSignal,
): Promise<unknown[]> {
  const call = { method: 'GET', timeoutMs: CALL_TIMEOUT_MS, signal } as const;
  const all = listAt(await client.send({ ...call, path: CRDS_PATH, accept: METADATA_ONLY }), 'items');
  const names = all.map((crd) => stringAt(crd, 'metadata', 'name')).filter((name) => groups.has(groupIn(name)));
  const crds: unknown[] = [];
  for (const name of names) crds.push(await client.send({ ...call, path: `${CRDS_PATH}/${name}` }));
  return crds;
}

/** The APIServices that kube-apiserver creates for a CRD, unless they exist. */
export const apiServicesOf = (crd: unknown): string[] =>
  listAt(crd, 'spec', 'versions')
    .filter((version) => booleanAt(version, 'served'))
    .map((version) => `${stringAt(version, 'name')}.${stringAt(crd, 'spec', 'group')}`);
