import { type FieldPath, formatPath } from '../../machinery/codec/document.js';
import { isList, isRecord, ownValue } from '../../machinery/json.js';
import type { SchemaNode } from '../../machinery/scheme/schema.js';

/**
 * Says where two objects first differ. With a schema, a list or a map that it declares counts as absent when empty, as
 * in Kubernetes: a version that requires one could not tell the two apart. Free-form data is always compared exactly.
 */
export function firstDifference(
  before: unknown,
  after: unknown,
  node?: SchemaNode,
  path: FieldPath = [],
): string | undefined {
  if (before === after) return undefined;
  if (isList(before) && isList(after)) {
    const indexes = (before.length > after.length ? before : after).keys();
    return firstOf(indexes, (index) => firstDifference(before[index], after[index], node?.items, [...path, index]));
  }
  if (isRecord(before) && isRecord(after)) {
    return firstOf(new Set([...Object.keys(before), ...Object.keys(after)]), (key) => {
      const [was, is, child] = [ownValue(before, key), ownValue(after, key), node?.child(key)];
      const isField = node?.schema.properties !== undefined;
      if (isField && holdsNothing(was, child) && holdsNothing(is, child)) return undefined;
      return firstDifference(was, is, child, [...path, key]);
    });
  }
  return `${formatPath(path) || 'the object'} was ${show(before)} and became ${show(after)}`;
}

function firstOf<T>(steps: Iterable<T>, compare: (step: T) => string | undefined): string | undefined {
  for (const step of steps) {
    const difference = compare(step);
    if (difference !== undefined) return difference;
  }
  return undefined;
}

function holdsNothing(value: unknown, node: SchemaNode | undefined): boolean {
  if (value === undefined) return true;
  if (isList(value)) return value.length === 0 && node?.schema.items !== undefined;
  return isRecord(value) && Object.keys(value).length === 0 && node?.schema.additionalProperties !== undefined;
}

const show = (value: unknown): string => (value === undefined ? 'absent' : JSON.stringify(value));

/** The path of the first list or object in the value, itself included, that `isWanted` picks. */
function findPart(value: unknown, isWanted: (part: object) => boolean): FieldPath | undefined {
  if (!isList(value) && !isRecord(value)) return undefined;
  if (isWanted(value)) return [];
  for (const [step, child] of isList(value) ? value.entries() : Object.entries(value)) {
    const below = findPart(child, isWanted);
    if (below) return [step, ...below];
  }
  return undefined;
}

/** The path of the first list or object in `value` that `other` holds too. */
export function firstSharedPart(value: unknown, other: unknown): string | undefined {
  const others = new Set<object>();
  findPart(other, (part) => !others.add(part));
  const path = findPart(value, (part) => others.has(part));
  return path && (formatPath(path) || 'the whole object');
}
