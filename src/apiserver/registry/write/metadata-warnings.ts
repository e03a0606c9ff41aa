import { isCollectorFinalizer } from '../../machinery/meta/finalizers.js';
import type { ObjectMeta, OwnerReference } from '../../machinery/meta/types.js';
import { addedFinalizers } from '../../machinery/validation/object-meta.js';
import type { Call } from '../verbs.js';

export function warnOfBareFinalizers({ warn }: Call, metadata: ObjectMeta, old: ObjectMeta | undefined): void {
  for (const finalizer of addedFinalizers(metadata, old)) {
    if (finalizer.includes('/') || isCollectorFinalizer(finalizer)) continue;
    warn(
      `metadata.finalizers: "${finalizer}": prefer a domain-qualified finalizer name to avoid accidental conflicts with other finalizer writers`,
    );
  }
}

const REPEATED_OWNERS_WARNING =
  '.metadata.ownerReferences contains duplicate entries; API server dedups owner references in 1.20+, and may reject ' +
  'such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: ';

const spelling = ({ apiVersion, kind, name, uid, controller, blockOwnerDeletion }: OwnerReference): string =>
  JSON.stringify([apiVersion, kind, name, uid, controller, blockOwnerDeletion]);

/** In place. Controllers that append their reference on each pass would otherwise grow the list for ever. */
export function dropRepeatedOwners({ warn }: Call, metadata: ObjectMeta): void {
  const { ownerReferences = [] } = metadata;
  const distinct = new Map(ownerReferences.map((owner) => [spelling(owner), owner]));
  if (distinct.size === ownerReferences.length) return;
  const repeated = ownerReferences.filter((owner) => distinct.get(spelling(owner)) !== owner).map(({ uid }) => uid);
  warn(`${REPEATED_OWNERS_WARNING}${repeated.join(', ')}`);
  metadata.ownerReferences = [...distinct.values()];
}
