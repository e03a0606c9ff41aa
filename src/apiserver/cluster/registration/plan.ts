import { groupIn } from '../api-services.js';

/** Each list holds names of APIServices. */
export interface Registrations {
  /** What this process serves. */
  readonly served: readonly string[];
  /** What the newest servers do. During a rolling upgrade, old and new ones would otherwise undo each other's work. */
  readonly wanted: readonly string[];
  /** Those that point at the server's Service. */
  readonly here: readonly string[];
  /** Those that kube-apiserver serves itself, or that point at another Service. */
  readonly elsewhere: readonly string[];
  /** Those of `here` that a server has labelled as its own. */
  readonly labelled: readonly string[];
}

export interface Changes {
  readonly create: readonly string[];
  readonly remove: readonly string[];
}

/** What is missing or left over, before the cluster's CRDs are taken into account. */
export function differences({ served, wanted, here, elsewhere, labelled }: Registrations): Changes {
  const foreignGroups = new Set(elsewhere.map(groupIn));
  return {
    create: served.filter((name) => wanted.includes(name) && !here.includes(name) && !foreignGroups.has(groupIn(name))),
    remove: labelled.filter((name) => !served.includes(name) && !wanted.includes(name)),
  };
}

/**
 * Leaves out what would hide objects. `ofCrds` are the APIServices that kube-apiserver wants for its CRDs: to create one
 * would take it from etcd, and to remove one would hand it to an empty etcd.
 */
export function safeBeside(ofCrds: readonly string[], { create, remove }: Changes, { here }: Registrations): Changes {
  const isInEtcd = (group: string) => ofCrds.map(groupIn).includes(group) && !here.map(groupIn).includes(group);
  return {
    create: create.filter((name) => !ofCrds.includes(name) && !isInEtcd(groupIn(name))),
    remove: remove.filter((name) => !ofCrds.includes(name)),
  };
}
