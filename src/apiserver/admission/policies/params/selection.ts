import type { ClusterClient } from '../../../../client/cluster-client.js';
import { stringAt } from '../../../../client/fields.js';
import { listPage, type Collection } from '../../../../client/list-watch.js';
import { isRecord } from '../../../../machinery/json.js';
import type { Requirement } from '../../../../machinery/selectors/requirement.js';
import { pathOf, type ClusterResource } from '../../../cluster/follow.js';
import type { Need } from '../../../cluster/grant.js';
import type { DiscoveredResource } from '../discover.js';
import type { ParamKind, ParamRef } from '../policy.js';

/** The params, as JSON, that one binding selects for one write. More refuse the write. */
export const MAX_SELECTED_PARAM_BYTES = 16 << 20;
/** Small, since a ConfigMap may have 1 MiB and a page is read whole. */
const PARAMS_PER_PAGE = 16;
/** How long a write waits for a page of params. */
const PARAM_TIMEOUT_MS = 10_000;

/** Those under k8s.io, where CRDs have groups too. */
const BUILT_IN_GROUPS = (
  'admissionregistration certificates coordination discovery events flowcontrol.apiserver internal.apiserver ' +
  'networking node rbac.authorization resource scheduling storage storagemigration'
).split(' ');

export interface Param {
  readonly name: string;
  readonly value: unknown;
  readonly bytes: number;
}

/** The objects that a `paramRef` names in one namespace. The cluster does the selecting, so no others are ever read. */
export interface Selection extends Collection {
  readonly kind: ParamKind;
}

export function selectionOf(
  client: ClusterClient,
  { kind, resource, namespace, ref }: { kind: ParamKind; resource: ClusterResource; namespace: string; ref: ParamRef },
): Selection {
  const plural = namespace ? `namespaces/${encodeURIComponent(namespace)}/${resource.plural}` : resource.plural;
  // RBAC takes this field selector for the name, so a Role with `resourceNames` is enough.
  const selectors = ref.name
    ? { fieldSelector: `metadata.name=${ref.name.replace(/[\\,=]/g, '\\$&')}` }
    : { labelSelector: ref.selector.map(labelTerm).join() };
  return { client, kind, path: pathOf({ ...resource, plural }), selectors };
}

/** The narrowest permission that serves every write. A `paramRef` with no namespace reads in that of each write. */
export const needFor = ({ group, plural, namespaced }: DiscoveredResource, { name, namespace }: ParamRef): Need => ({
  verbs: ['list', 'watch'],
  group,
  resource: plural,
  name,
  namespace: namespaced ? namespace : '',
});

function labelTerm({ key, operator, values }: Requirement): string {
  if (operator === 'Exists') return key;
  return operator === 'DoesNotExist' ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join()})`;
}

export const parseParam = ({ kind }: Selection, object: unknown): Param => ({
  name: stringAt(object, 'metadata', 'name'),
  // The items of a built-in kind's list do not say what they are.
  value: { ...kind, ...(isRecord(object) && shownParam(kind, object)) },
  bytes: Buffer.byteLength(JSON.stringify(object)),
});

/** kube-apiserver has these from its shared informers, which drop managedFields. Those of other kinds keep them. */
function shownParam({ apiVersion }: ParamKind, object: Record<string, unknown>): object {
  const [group = ''] = apiVersion.split('/');
  const isBuiltIn = !group.includes('.') || BUILT_IN_GROUPS.some((each) => group === `${each}.k8s.io`);
  if (!isBuiltIn || !isRecord(object.metadata)) return object;
  const { managedFields, ...metadata } = object.metadata;
  return { ...object, metadata };
}

export const bytesOf = (params: readonly Param[]): number => params.reduce((sum, { bytes }) => sum + bytes, 0);

/** Asks the cluster itself. Undefined if they take more than MAX_SELECTED_PARAM_BYTES. */
export async function readParams(selection: Selection, signal: AbortSignal): Promise<Param[] | undefined> {
  const { client, path, selectors } = selection;
  const params: Param[] = [];
  let [token, bytes] = ['', 0];
  do {
    const query = { ...selectors, limit: String(PARAMS_PER_PAGE), ...(token && { continue: token }) };
    const page = await listPage(client, { method: 'GET', path, query, timeoutMs: PARAM_TIMEOUT_MS, signal });
    const parsed = page.items.map((item) => parseParam(selection, item));
    bytes += bytesOf(parsed);
    if (bytes > MAX_SELECTED_PARAM_BYTES) return undefined;
    params.push(...parsed);
    token = page.continue;
  } while (token);
  return params;
}
