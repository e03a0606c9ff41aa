import { MAX_CAUSES } from '../errors/field-errors.js';
import { StatusError } from '../errors/status.js';
import { cloneJson, jsonEqual, ownValue, setOwn } from '../json.js';
import type { VersionedObject } from '../meta/types.js';
import type { SchemaNode } from '../scheme/schema-node.js';
import { withoutAbandoned } from './abandoned.js';
import type { Configuration } from './configuration.js';
import { encodeOwners, identityOf, type Owner } from './entries.js';
import { difference, fieldSet, intersection, isEmpty, pathsOf, type FieldSet } from './field-set.js';
import { changesByVersion, ownable, ownersIn, type FieldWrite } from './field-write.js';
import { fieldsOf } from './fields-of.js';
import { inheritedFromClientSide, refreshLastApplied } from './last-applied.js';
import { isGranularList, isGranularRecord, itemsByStep, partsOf } from './parts.js';
import { describePath, fieldStep, itemStep } from './steps.js';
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

/** The applied value laid over the live one. Nothing is removed, neither is changed, and the result shares with both. */
function merge(node: SchemaNode | undefined, live: unknown, applied: unknown): unknown {
  // A null says nothing about the members of a container.
  if (applied === null && partsOf({ node, value: live })?.size) return live;
  if (node && isGranularList(node, live) && isGranularList(node, applied)) return mergeLists(node, live, applied);
  if (!isGranularRecord(node, live) || !isGranularRecord(node, applied)) return applied;
  const merged = { ...live };
  for (const [name, value] of Object.entries(applied)) {
    setOwn(merged, name, merge(node?.child(name), ownValue(live, name), value));
  }
  return merged;
}

/**
 * The applied items keep the applied order. Other items stay ahead of the shared item that they stood before, and so
 * new items come after them.
 */
function mergeLists(node: SchemaNode, live: readonly unknown[], applied: readonly unknown[]): unknown[] {
  const [liveItems, appliedItems] = [itemsByStep(node, live), itemsByStep(node, applied)];
  const upcomingShared = [...appliedItems.keys()].filter((step) => liveItems.has(step)).reverse();
  const unvisited = live.map((item) => ({ step: itemStep(node, item), item })).reverse();
  const merged: unknown[] = [];

  function keepOthersUpTo(shared: string | undefined): void {
    for (let next = unvisited.at(-1); next !== undefined && next.step !== shared; next = unvisited.at(-1)) {
      unvisited.pop();
      if (!appliedItems.has(next.step)) merged.push(next.item);
    }
  }

  for (const [step, [item]] of appliedItems) {
    keepOthersUpTo(upcomingShared.at(-1));
    const counterparts = liveItems.get(step);
    if (counterparts !== undefined) upcomingShared.pop();
    merged.push(counterparts?.length === 1 ? merge(node.items, counterparts[0], item) : item);
  }
  keepOthersUpTo(undefined);
  return merged;
}

/** The 409 for an apply. Each owner holds just the fields that are in dispute. */
function applyConflict(disputed: readonly Owner[]): StatusError {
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

function describeOwner({ manager, subresource, operation, apiVersion }: Owner): string {
  const through = subresource ? ` with subresource ${JSON.stringify(subresource)}` : '';
  return `${JSON.stringify(manager)}${through}${operation === 'Update' ? ` using ${apiVersion}` : ''}`;
}
