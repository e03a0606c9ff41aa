import type { VersionCodec } from '../codec/version-codec.js';
import { MAX_CAUSES } from '../errors/field-errors.js';
import { StatusError } from '../errors/status.js';
import { cloneJson, jsonEqual } from '../json.js';
import type { VersionedObject } from '../meta/types.js';
import type { Steps } from '../steps.js';
import type { ApplyConfiguration } from './configuration.js';
import { encodeManagedFields, identityOf, type FieldOwner } from './entries.js';
import { difference, fieldSet, intersection, isEmpty, LEAF, pathsOf, union, type FieldSet } from './field-set.js';
import { changesByVersion, codecFor, inVersionOf, ownable, ownersIn, type FieldWrite } from './field-write.js';
import { inheritedFromClientSide, refreshLastApplied } from './last-applied.js';
import { merge } from './merge.js';
import { describePath, fieldElement } from './path-element.js';
import { everyPath, removeFields, toFieldSet, withEnclosingFields } from './typed-value.js';
import { afterUpdate, withoutChanged } from './update.js';

export interface ApplyRequest {
  readonly configuration: ApplyConfiguration;
  /** Takes disputed fields from their owners, instead of failing with 409. */
  readonly force: boolean;
}

/** Server-side apply. Returns a new object with its managedFields, and no defaults yet: nobody owns those. */
export function* serverSideApply(
  write: FieldWrite,
  live: VersionedObject | undefined,
  { configuration, force }: ApplyRequest,
): Steps<VersionedObject> {
  const { codec, manager, subresource } = write;
  const identity = { manager, operation: 'Apply', apiVersion: codec.version.apiVersion, subresource } as const;
  const owners = ownersOf(write, live);
  yield;
  const previous = owners.find((owner) => identityOf(owner) === identityOf(identity));
  const others = owners.filter((owner) => owner !== previous);
  const applier = { ...identity, time: previous?.time, fields: claimedBy(write, configuration) };
  yield;

  const current = live && { ...live, metadata: { ...live.metadata, managedFields: undefined } };
  const merged = merge(codec.root, current, configuration);
  yield;
  const result = previous ? prune(write, merged, previous, [...others, applier]) : merged;
  yield;

  const changes = changesByVersion(write, current, result);
  if (!force) {
    const inherited = inheritedFromClientSide(write, live);
    const disputed = others
      .map((owner) => ({
        ...owner,
        fields: difference(intersection(owner.fields, changes(owner.apiVersion).changed), inherited),
      }))
      .filter(({ fields }) => !isEmpty(fields));
    if (disputed.length > 0) throw applyConflict(disputed);
  }

  yield;
  // Through JSON: a copy that shares nothing with its inputs, and has no keys without a value.
  const copy = cloneJson(result);
  yield;
  const object = codec.decodeMerged(copy);
  yield;
  object.metadata.managedFields = encodeManagedFields([
    ...others.map((owner) => withoutChanged(owner, changes(owner.apiVersion))),
    jsonEqual(result, current) ? applier : { ...applier, time: write.time },
  ]);
  refreshLastApplied(write, object, configuration);
  return object;
}

/** An object whose managedFields were cleared is not up for grabs: all of it goes to a stand-in first. */
function ownersOf(write: FieldWrite, live: VersionedObject | undefined): FieldOwner[] {
  if (live === undefined) return [];
  const recorded = ownersIn(write, live.metadata.managedFields) ?? [];
  if (recorded.length > 0) return recorded;
  return afterUpdate({ ...write, manager: 'before-first-apply' }, [], changesByVersion(write, undefined, live));
}

/** An empty record counts as a claim on it, but neither the object itself nor its metadata can be claimed. */
function claimedBy(write: FieldWrite, configuration: ApplyConfiguration): FieldSet {
  const claimed = toFieldSet(ownable(write, write.codec, configuration));
  return fieldSet(false, claimed.children, (child, element) =>
    element === fieldElement('metadata') ? { ...child, isMember: false } : child,
  );
}

/** An object keeps its name, though nobody owns that. */
const METADATA: FieldSet = { isMember: false, children: new Map([[fieldElement('metadata'), LEAF]]) };

/**
 * Removes what a manager applied last time, unless someone owns it now. `owners` includes that manager's new entry.
 * Each owner's fields have meaning only in its own version, so each version in use gets a say.
 */
export function prune(
  write: FieldWrite,
  merged: unknown,
  previous: FieldOwner,
  owners: readonly FieldOwner[],
): unknown {
  const present = ({ root }: VersionCodec, value: unknown) =>
    withEnclosingFields(root, toFieldSet({ node: root, value }));
  const remaining = ({ root }: VersionCodec, value: unknown) => everyPath({ node: root, value });
  const owned = ({ root, version }: VersionCodec) =>
    withEnclosingFields(
      root,
      union([
        METADATA,
        ...owners.filter(({ apiVersion }) => apiVersion === version.apiVersion).map(({ fields }) => fields),
      ]),
    );

  const home = codecFor(write, previous.apiVersion);
  const appliedBefore = withEnclosingFields(home.root, previous.fields);
  const unclaimed = difference(appliedBefore, owned(home));
  if (isEmpty(unclaimed)) return merged;

  const whole = inVersionOf(write, write.codec, home, merged);
  const inWhole = present(home, whole);
  let pruned = removeFields(home.root, whole, intersection(unclaimed, inWhole));

  const others = write.codecs.filter(
    (codec) => codec !== home && owners.some(({ apiVersion }) => apiVersion === codec.version.apiVersion),
  );
  // What one version saves may hold a field that another one owns, so each gets a say after every other.
  for (const other of others.flatMap(() => others)) {
    const wholeThere = inVersionOf(write, home, other, whole);
    const lostThere = difference(present(other, wholeThere), remaining(other, inVersionOf(write, home, other, pruned)));
    const agreed = inVersionOf(
      write,
      other,
      home,
      removeFields(other.root, wholeThere, difference(lostThere, owned(other))),
    );
    pruned = removeFields(home.root, whole, intersection(appliedBefore, difference(inWhole, remaining(home, agreed))));
  }
  return inVersionOf(write, home, write.codec, pruned);
}

/** The 409 for an apply. Each owner holds just the fields that are in dispute. */
function applyConflict(disputed: readonly FieldOwner[]): StatusError {
  const causes: { reason: string; message: string; field: string }[] = [];
  const lines: string[] = [];
  let count = 0;
  for (const owner of disputed.toSorted((a, b) => (identityOf(a) < identityOf(b) ? -1 : 1))) {
    const who = describeOwner(owner);
    lines.push(`conflicts with ${who}:`);
    for (const path of pathsOf(owner.fields)) {
      if (++count > MAX_CAUSES) continue;
      const field = describePath(path);
      causes.push({ reason: 'FieldManagerConflict', message: `conflict with ${who}`, field });
      lines.push(`- ${field}`);
    }
  }
  const [only] = causes;
  const message =
    only && count === 1
      ? `Apply failed with 1 conflict: ${only.message}: ${only.field}`
      : `Apply failed with ${count} conflicts: ${lines.slice(0, MAX_CAUSES).join('\n')}`;
  return new StatusError({ code: 409, reason: 'Conflict', message, details: { causes } });
}

function describeOwner({ manager, subresource, operation, apiVersion }: FieldOwner): string {
  const through = subresource ? ` with subresource ${JSON.stringify(subresource)}` : '';
  return `${JSON.stringify(manager)}${through}${operation === 'Update' ? ` using ${apiVersion}` : ''}`;
}
