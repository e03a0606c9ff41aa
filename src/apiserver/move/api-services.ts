import { valueAt } from '../../machinery/json.js';
import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import { API_SERVICES_PATH, CRD_PRIORITIES, serviceBehind } from '../cluster/api-services.js';
import { apply, FIELD_MANAGER, find, remove, send, type Caller } from './calls.js';
import { moveNameOf } from './move.js';

/** While an APIService has this label, kube-apiserver keeps it pointed at the CRD. */
const AUTOMANAGED = 'kube-aggregator.kubernetes.io/automanaged';

/** How the aggregator reaches a server. */
export interface ServerAddress {
  readonly service: NamespacedName & { readonly port: number };
  /** PEM, in base64. */
  readonly caBundle: string;
}

export const apiServicePath = (group: string, version: string): string => `${API_SERVICES_PATH}/${version}.${group}`;

const emptiedKeyOf = (group: string): string => `${moveNameOf(group)}/emptied`;

/** For a version that no CRD has. */
export const register = (caller: Caller, group: string, version: string, { service, caBundle }: ServerAddress) =>
  apply(caller, apiServicePath(group, version), {
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: `${version}.${group}` },
    spec: { group, version, ...CRD_PRIORITIES, service, caBundle },
  });

/** By an update, since a new APIService answers 503 until its first check, and clients do not retry that. */
export const routeToServer = (caller: Caller, group: string, version: string, { service, caBundle }: ServerAddress) =>
  send(caller, {
    method: 'PATCH',
    path: apiServicePath(group, version),
    query: { fieldManager: FIELD_MANAGER },
    body: {
      metadata: { labels: { [AUTOMANAGED]: null }, annotations: { [emptiedKeyOf(group)]: null } },
      spec: { service, caBundle },
    },
  });

/**
 * By a deletion, since after an update the aggregator would keep the server's discovery and OpenAPI. The CRD serves at
 * once, and kube-apiserver makes a Local APIService for it.
 */
export async function routeToCrd(caller: Caller, group: string, version: string): Promise<void> {
  const path = apiServicePath(group, version);
  if (serviceBehind(await find(caller, path))) await remove(caller, path);
}

/** Tells a server whose store has been put back to the middle of the move that etcd is no longer there to go back to. */
export const markEmptied = (caller: Caller, group: string, version: string) =>
  send(caller, {
    method: 'PATCH',
    path: apiServicePath(group, version),
    query: { fieldManager: FIELD_MANAGER },
    body: { metadata: { annotations: { [emptiedKeyOf(group)]: 'true' } } },
  });

export async function isEmptied(caller: Caller, group: string, version: string): Promise<boolean> {
  const apiService = await find(caller, apiServicePath(group, version));
  const mark = valueAt(apiService, ['metadata', 'annotations', emptiedKeyOf(group)]);
  return mark !== undefined && serviceBehind(apiService) !== undefined;
}
