import type { ManagedFieldsEntry, VersionedObject } from '../meta/types.js';
import { encodeManagedFields, identityOf, inOrder, type FieldOwner } from './entries.js';
import { difference, isEmpty, NO_FIELDS, union } from './field-set.js';
import { changesByVersion, ownersIn, type FieldWrite } from './field-write.js';
import type { Comparison } from './typed-value.js';

/** The Update entries in managedFields, as in Kubernetes. Beyond it the oldest become one entry. */
const MAX_UPDATERS = 10;
const MERGED_UPDATERS = 'ancient-changes';

/** The managedFields after a write that is not an apply. It never conflicts: it takes what it changes. */
export function trackUpdate(
  write: FieldWrite,
  live: VersionedObject | undefined,
  updated: VersionedObject,
): ManagedFieldsEntry[] | undefined {
  const owners = startingOwners(write, live, updated);
  // Once cleared, tracking stays off until the next apply.
  if (live !== undefined && owners.length === 0) return undefined;
  return encodeManagedFields(capUpdaters(afterUpdate(write, owners, changesByVersion(write, live, updated))));
}

/** A client may rewrite the entries, or clear them with `[{}]`. One that drops or garbles them changes nothing. */
function startingOwners(write: FieldWrite, live: VersionedObject | undefined, updated: VersionedObject): FieldOwner[] {
  const sent = write.subresource === '' ? (updated.metadata.managedFields ?? []) : [];
  if (sent.length === 1 && sent.every((entry) => Object.values(entry).every((value) => value === ''))) return [];
  const rewritten = ownersIn(write, sent) ?? [];
  return rewritten.length > 0 ? rewritten : (ownersIn(write, live?.metadata.managedFields) ?? []);
}

export const withoutChanged = (owner: FieldOwner, { changed, removed }: Comparison): FieldOwner => ({
  ...owner,
  fields: difference(difference(owner.fields, changed), removed),
});

export function afterUpdate(
  write: FieldWrite,
  owners: readonly FieldOwner[],
  changes: (apiVersion: string) => Comparison,
): FieldOwner[] {
  const { manager, subresource, time, codec } = write;
  const { apiVersion } = codec.version;
  const remaining = owners
    .map((owner) => withoutChanged(owner, changes(owner.apiVersion)))
    .filter(({ fields }) => !isEmpty(fields));
  const { changed } = changes(apiVersion);
  if (isEmpty(changed)) return remaining;
  return addOwner(remaining, {
    manager: manager || 'unknown',
    operation: 'Update',
    apiVersion,
    subresource,
    time,
    fields: changed,
  });
}

/** Adds an owner, with whatever an entry of the same identity owns already. */
function addOwner(owners: readonly FieldOwner[], added: FieldOwner): FieldOwner[] {
  const identity = identityOf(added);
  const earlier = owners.find((owner) => identityOf(owner) === identity);
  const fields = union([earlier?.fields ?? NO_FIELDS, added.fields]);
  return [...owners.filter((owner) => owner !== earlier), { ...added, fields }];
}

function capUpdaters(owners: readonly FieldOwner[]): readonly FieldOwner[] {
  const updaters = owners.filter(({ operation }) => operation === 'Update').sort(inOrder);
  let surplus = updaters.length - MAX_UPDATERS;
  if (surplus <= 0) return owners;

  // Field sets can be joined only within a version.
  const oldestByVersion = new Map<string, FieldOwner[]>();
  for (const updater of updaters) {
    if (surplus === 0) break;
    const oldest = oldestByVersion.get(updater.apiVersion);
    if (oldest?.push(updater)) surplus--;
    else oldestByVersion.set(updater.apiVersion, [updater]);
  }
  const groups = [...oldestByVersion.values()].filter((oldest) => oldest.length > 1);
  const gone = new Set(groups.flat());
  const buckets = groups.flatMap((group) => {
    const fields = union(group.map((owner) => owner.fields));
    return group.slice(-1).map((newest) => ({ ...newest, manager: MERGED_UPDATERS, subresource: '', fields }));
  });
  return buckets.reduce(
    addOwner,
    owners.filter((owner) => !gone.has(owner)),
  );
}
