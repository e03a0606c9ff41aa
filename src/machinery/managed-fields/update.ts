import { Malformed } from '../codec/document.js';
import { ConversionRefused } from '../errors/field-errors.js';
import { jsonEqual, valueAt } from '../json.js';
import type { ManagedFieldsEntry, VersionedObject } from '../meta/types.js';
import { abridged } from './abridge.js';
import { checkKeys } from './configuration.js';
import { encodeManagedFields, identityOf, inOrder, type FieldOwner } from './entries.js';
import { difference, isEmpty, NO_FIELDS, union, intersection, LEAF, type FieldSet } from './field-set.js';
import { codecFor, changesByVersion, changesOfWhole, ownersIn, type Changes, type FieldWrite } from './field-write.js';
import type { Comparison } from './typed-value.js';
import { fieldTypeProblem } from './field-types.js';
import { fieldElement } from './path-element.js';

/** The Update entries in managedFields, as in Kubernetes. Beyond it the oldest become one entry. */
const MAX_UPDATERS = 10;
const MERGED_UPDATERS = 'ancient-changes';

/**
 * The managedFields after a write that is not an apply. It never conflicts: it takes what it changes. Both objects must
 * have their defaults and required fields. The result may share parts with `live`.
 */
export function trackUpdate(
  write: FieldWrite,
  live: VersionedObject | undefined,
  updated: VersionedObject,
): ManagedFieldsEntry[] | undefined {
  const { root } = write.codec;
  if (root.isCustom && live && write.subresource === 'scale') return trackCustomScale(write, live, updated);
  // Kubernetes drops all the entries of a CRD's object that it cannot read, even if the fault is in a part that is not stored.
  if (root.isCustom && (fieldTypeProblem(root, updated) ?? fieldTypeProblem(root, live)) !== undefined)
    return undefined;
  return track(write, live, updated, changesOfWhole(write, live, updated));
}

/** A CRD tracks the Scale as an object of its own. That is untracked while nobody owns its replicas, and leaves out a 0. */
function trackCustomScale(
  write: FieldWrite,
  live: VersionedObject,
  updated: VersionedObject,
): ManagedFieldsEntry[] | undefined {
  const pathIn = (apiVersion: string) => codecFor(write, apiVersion).version.scale?.replicas ?? [];
  const replicasIn = (apiVersion: string) =>
    pathIn(apiVersion).length > 0 ? setOfField(pathIn(apiVersion)) : NO_FIELDS;
  const [before, after] = [live, updated].map((object) => valueAt(object, pathIn(object.apiVersion)));
  const owners = ownersIn(write, live.metadata.managedFields) ?? [];
  const isOwned = owners.some(({ fields, apiVersion }) => !isEmpty(intersection(fields, replicasIn(apiVersion))));
  if (!isOwned || before === after) return live.metadata.managedFields;
  const changes: Changes = (apiVersion) =>
    after === 0
      ? { changed: NO_FIELDS, removed: replicasIn(apiVersion) }
      : { changed: replicasIn(apiVersion), removed: NO_FIELDS };
  return encodeManagedFields(afterUpdate(write, owners, changes));
}

const setOfField = (path: readonly string[]): FieldSet =>
  path.reduceRight((set, name) => ({ isMember: false, children: new Map([[fieldElement(name), set]]) }), LEAF);

/** For an object that lacks a required field. As in Kubernetes, the entries stay as they are if its fields cannot be told. */
export function trackPartialUpdate(
  write: FieldWrite,
  live: VersionedObject | undefined,
  updated: VersionedObject,
): ManagedFieldsEntry[] | undefined {
  try {
    checkKeys({ node: write.codec.root, value: updated });
    return track(write, live, updated, changesByVersion(write, live, updated));
  } catch (error) {
    if (error instanceof Malformed || error instanceof ConversionRefused) return live?.metadata.managedFields;
    throw error;
  }
}

function track(
  write: FieldWrite,
  live: VersionedObject | undefined,
  updated: VersionedObject,
  changes: Changes,
): ManagedFieldsEntry[] | undefined {
  const stored = live?.metadata.managedFields ?? [];
  const rewritten = rewrittenOwners(write, stored, updated);
  // Entries that are merged need all their fields.
  const mayAbridge = rewritten === undefined && stored.length < MAX_UPDATERS;
  const { entries, restore } = abridged(write, mayAbridge ? stored : [], changes);
  const owners = rewritten ?? ownersIn(write, mayAbridge ? entries : stored) ?? [];
  // Once cleared, tracking stays off until the next apply.
  if (live !== undefined && owners.length === 0) return undefined;
  return encodeManagedFields(capUpdaters(afterUpdate(write, owners, changes)))?.map(restore);
}

/** A client may rewrite the entries, or clear them with `[{}]`. Undefined if it keeps, drops or garbles them. */
function rewrittenOwners(
  write: FieldWrite,
  stored: readonly ManagedFieldsEntry[],
  updated: VersionedObject,
): FieldOwner[] | undefined {
  const sent = write.subresource === '' ? (updated.metadata.managedFields ?? []) : [];
  if (sent.length === 1 && sent.every((entry) => Object.values(entry).every((value) => value === ''))) return [];
  const owners = jsonEqual(sent, stored) ? undefined : ownersIn(write, sent);
  return owners?.length ? owners : undefined;
}

export const withoutChanged = (owner: FieldOwner, { changed, removed }: Comparison): FieldOwner => ({
  ...owner,
  fields: difference(difference(owner.fields, changed), removed),
});

export function afterUpdate(write: FieldWrite, owners: readonly FieldOwner[], changes: Changes): FieldOwner[] {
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
