import { isList, isRecord, jsonEqual } from '../json.js';
import type { SchemaNode } from '../scheme/schema.js';
import { childOf, fieldSet, LEAF, NO_FIELDS, type FieldSet } from './field-set.js';
import { fieldElement, itemElement } from './path-element.js';

/** A value with its schema, of which free-form data has none. */
export interface TypedValue {
  readonly node: SchemaNode | undefined;
  readonly value: unknown;
}

/** Whether managers own the value's members one by one. Otherwise it is atomic: owned, and replaced, as a whole. */
export function isGranular(node: SchemaNode | undefined, shape: 'list' | 'record'): boolean {
  if (shape === 'record') return node?.schema['x-kubernetes-map-type'] !== 'atomic';
  return (node?.schema['x-kubernetes-list-type'] ?? 'atomic') !== 'atomic';
}

export const isGranularRecord = (node: SchemaNode | undefined, value: unknown): value is Record<string, unknown> =>
  isRecord(value) && isGranular(node, 'record');

export const isGranularList = (node: SchemaNode | undefined, value: unknown): value is unknown[] =>
  isList(value) && isGranular(node, 'list');

/** The members that can be owned separately, by their elements. Undefined for an atomic value. */
export function membersOf({ node, value }: TypedValue): Map<string, TypedValue> | undefined {
  const parts = new Map<string, TypedValue>();
  if (isGranularRecord(node, value)) {
    for (const [name, field] of Object.entries(value)) {
      if (field !== undefined) parts.set(fieldElement(name), { node: node?.child(name), value: field });
    }
  } else if (node !== undefined && isGranularList(node, value)) {
    for (const [element, items] of itemsByElement(node, value)) {
      // Items that share a key cannot be told apart, so together they are one atomic value.
      parts.set(
        element,
        items.length === 1 ? { node: node.items, value: items[0] } : { node: undefined, value: items },
      );
    }
  } else {
    return undefined;
  }
  return parts;
}

export function itemsByElement(node: SchemaNode, items: readonly unknown[]): Map<string, unknown[]> {
  const groups = new Map<string, unknown[]>();
  for (const item of items) {
    const element = itemElement(node, item);
    if (groups.get(element)?.push(item) === undefined) groups.set(element, [item]);
  }
  return groups;
}

export const nodeAt = (node: SchemaNode | undefined, element: string): SchemaNode | undefined =>
  element.startsWith('f:') ? node?.child(element.slice(2)) : node?.items;

/** Whether the element is a field that the type declares, as against a map's key or a list's item. */
const isDeclared = (node: SchemaNode | undefined, element: string): boolean =>
  node !== undefined && node.values === undefined && element.startsWith('f:') && nodeAt(node, element) !== undefined;

/** What one owns by applying a value: each leaf, map entry and list item, but not the declared fields around them. */
export function toFieldSet(typed: TypedValue, isMember = false): FieldSet {
  const parts = membersOf(typed);
  if (parts === undefined) return LEAF;
  const isEmptyRecord = parts.size === 0 && !isList(typed.value);
  return fieldSet(isMember || isEmptyRecord, parts, (part, element) =>
    toFieldSet(part, !isDeclared(typed.node, element)),
  );
}

/** The set with the declared fields that lead to its members, so that a struct goes when its last field does. */
export const withEnclosingFields = (node: SchemaNode | undefined, set: FieldSet, isMember = set.isMember): FieldSet =>
  fieldSet(isMember, set.children, (child, element) =>
    withEnclosingFields(nodeAt(node, element), child, child.isMember || isDeclared(node, element)),
  );

/** A set recorded under older types: whoever owned a part of what is now atomic owns the whole of it. */
export function reconcileWithSchema(node: SchemaNode | undefined, set: FieldSet): FieldSet {
  if (node === undefined || set.children.size === 0) return set;
  if (!isGranular(node, node.schema.type === 'array' ? 'list' : 'record')) return LEAF;
  return fieldSet(set.isMember, set.children, (child, element) => reconcileWithSchema(nodeAt(node, element), child));
}

export interface Comparison {
  /** The paths that were added, or whose atomic value is now another. */
  readonly changed: FieldSet;
  readonly removed: FieldSet;
}

const SAME: Comparison = { changed: NO_FIELDS, removed: NO_FIELDS };

export function compare(before: TypedValue, after: TypedValue): Comparison {
  if (before.value === after.value) return SAME;
  const [oldParts, newParts] = [membersOf(before), membersOf(after)];
  if (!oldParts?.size && !newParts?.size) {
    return jsonEqual(before.value, after.value) ? SAME : { changed: LEAF, removed: NO_FIELDS };
  }

  const shared = new Map<string, Comparison>();
  for (const [element, part] of newParts ?? []) {
    const old = oldParts?.get(element);
    if (old !== undefined) shared.set(element, compare(old, part));
  }
  // Free-form data can turn from a scalar into an object. A null is just an empty container.
  const changedType = (!oldParts && before.value !== null) || (!newParts && after.value !== null);
  return {
    changed: fieldSet(changedType, newParts ?? [], (part, element) => shared.get(element)?.changed ?? everyPath(part)),
    removed: fieldSet(false, oldParts ?? [], (part, element) => shared.get(element)?.removed ?? everyPath(part)),
  };
}

export const everyPath = (typed: TypedValue): FieldSet => fieldSet(true, membersOf(typed) ?? [], everyPath);

/** What a container becomes when it loses all its members. A null keeps its owner, and is dropped in the end. */
type Emptied = 'null' | 'empty';

/** The value without the set's members. It shares the rest. */
export function removeFields(
  node: SchemaNode | undefined,
  value: unknown,
  set: FieldSet,
  emptied: Emptied = 'null',
): unknown {
  if (set.children.size === 0) return value;
  if (node !== undefined && isGranularList(node, value)) {
    const items = value.flatMap((item) => {
      const doomed = childOf(set, itemElement(node, item));
      return doomed.isMember ? [] : [removeFields(node.items, item, doomed, emptied)];
    });
    return items.length === 0 && emptied === 'null' ? null : items;
  }
  if (!isGranularRecord(node, value)) return value;
  const fields = Object.entries(value).flatMap(([name, field]) => {
    const doomed = childOf(set, fieldElement(name));
    if (doomed.isMember) return [];
    const rest = removeFields(node?.child(name), field, doomed, emptied);
    // A map's entry says something by its key alone, so it must not go with its last member.
    const isEmptiedEntry = rest === null && field !== null && node?.values !== undefined && !node.isCustom;
    return [[name, isEmptiedEntry ? (isList(field) ? [] : {}) : rest] as const];
  });
  return fields.length === 0 && emptied === 'null' ? null : Object.fromEntries(fields);
}
