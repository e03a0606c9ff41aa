import { cloneJson, jsonEqual } from '../json.js';
import type { VersionedObject } from '../meta/types.js';
import { withoutAbandoned } from './abandoned.js';
import type { Configuration } from './configuration.js';
import { applyConflict } from './conflicts.js';
import { encodeOwners, identityOf, type Owner } from './entries.js';
import { difference, fieldSet, intersection, isEmpty, type FieldSet } from './field-set.js';
import { changesByVersion, ownable, ownersIn, type FieldWrite } from './field-write.js';
import { fieldsOf } from './fields-of.js';
import { inheritedFromClientSide, refreshLastApplied } from './last-applied.js';
import { merge } from './merge.js';
import { fieldStep } from './steps.js';
import { afterUpdate, withoutChanged } from './track-update.js';

export interface Application {
  readonly configuration: Configuration;
  /** Takes disputed fields from their owners, instead of failing with 409. */
  readonly force: boolean;
}

/** Server-side apply. Returns a new object with its managedFields, and no defaults yet: nobody owns those. */
export function serverSideApply(
  write: FieldWrite,
  live: VersionedObject | undefined,
  { configuration, force }: Application,
): VersionedObject {
  const { codec, manager, subresource } = write;
  const identity = { manager, operation: 'Apply', apiVersion: codec.version.apiVersion, subresource } as const;
  const owners = ownersOf(write, live);
  const previous = owners.find((owner) => identityOf(owner) === identityOf(identity));
  const others = owners.filter((owner) => owner !== previous);
  const applier = { ...identity, time: previous?.time, fields: claimedBy(write, configuration) };

  const current = live && { ...live, metadata: { ...live.metadata, managedFields: undefined } };
  const merged = merge(codec.root, current, configuration);
  const result = previous ? withoutAbandoned(write, merged, previous, [...others, applier]) : merged;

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

  // Through JSON: a copy that shares nothing with its inputs, and has no keys without a value.
  const { object } = codec.decode(cloneJson(result));
  object.metadata.managedFields = encodeOwners([
    ...others.map((owner) => withoutChanged(owner, changes(owner.apiVersion))),
    jsonEqual(result, current) ? applier : { ...applier, time: write.time },
  ]);
  refreshLastApplied(write, object, configuration);
  return object;
}

/** An object whose managedFields were cleared is not up for grabs: all of it goes to a stand-in first. */
function ownersOf(write: FieldWrite, live: VersionedObject | undefined): Owner[] {
  if (live === undefined) return [];
  const recorded = ownersIn(write, live.metadata.managedFields) ?? [];
  if (recorded.length > 0) return recorded;
  return afterUpdate({ ...write, manager: 'before-first-apply' }, [], changesByVersion(write, undefined, live));
}

/** An empty record counts as a claim on it, but neither the object itself nor its metadata can be claimed. */
function claimedBy(write: FieldWrite, configuration: Configuration): FieldSet {
  const claimed = fieldsOf(ownable(write, write.codec, configuration));
  return fieldSet(false, claimed.children, (child, step) =>
    step === fieldStep('metadata') ? { ...child, isMember: false } : child,
  );
}
