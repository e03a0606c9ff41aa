import { isDeepStrictEqual } from 'node:util';
import { listAt, stringAt } from '../../../client/fields.js';
import { groupIn } from '../api-services.js';
import { nameOf } from '../objects.js';

export const NAME_LABEL = 'app.kubernetes.io/name';
/** What an APIService takes over from the Service: the labels that find it, and cert-manager's order to fill it. */
const INHERITED = {
  labels: [NAME_LABEL, 'app.kubernetes.io/instance'],
  annotations: ['cert-manager.io/inject-ca-from'],
};

/** The objects that an APIService's metadata follows from. */
export interface Sources {
  readonly service: unknown;
  /** What goes when the server is uninstalled, if anything of the kind is known. */
  readonly owner: unknown;
  readonly crds: readonly unknown[];
}

/** As a merge patch, in which null removes a key. */
export function wantedMetadata(name: string, { service, owner, crds }: Sources, annotations: object = {}): object {
  const taken = inherited(service);
  const own = { ...taken, annotations: { ...taken.annotations, ...annotations } };
  if (owner === undefined) return own;
  // The garbage collector waits for all owners. While a CRD is left, it would bring the group back from an empty etcd.
  const ofGroup = crds.filter((crd) => groupIn(nameOf(crd)) === groupIn(name));
  const ownerReferences = [
    referenceTo(owner, stringAt(owner, 'apiVersion'), stringAt(owner, 'kind')),
    ...ofGroup.map((crd) => referenceTo(crd, 'apiextensions.k8s.io/v1', 'CustomResourceDefinition')),
  ];
  return { ...own, ownerReferences };
}

export function hasWantedMetadata(apiService: unknown, sources: Sources): boolean {
  const owners =
    sources.owner === undefined ? {} : { ownerReferences: listAt(apiService, 'metadata', 'ownerReferences') };
  return isDeepStrictEqual({ ...inherited(apiService), ...owners }, wantedMetadata(nameOf(apiService), sources));
}

const referenceTo = (object: unknown, apiVersion: string, kind: string) => ({
  apiVersion,
  kind,
  name: nameOf(object),
  uid: stringAt(object, 'metadata', 'uid'),
});

function inherited(object: unknown): Record<keyof typeof INHERITED, object> {
  const pick = (field: keyof typeof INHERITED) =>
    Object.fromEntries(INHERITED[field].map((key) => [key, stringAt(object, 'metadata', field, key) || null]));
  return { labels: pick('labels'), annotations: pick('annotations') };
}
