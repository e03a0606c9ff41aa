import { isList } from '../json.js';
import type { SchemaNode } from '../scheme/schema-node.js';
import { childOf, type FieldSet } from './field-set.js';
import { isGranularList, isGranularRecord } from './parts.js';
import { fieldStep, itemStep } from './steps.js';

/** What a container becomes when it loses all its members. A null keeps its owner, and is dropped in the end. */
type Emptied = 'null' | 'empty';

/** The value without the set's members. It shares the rest. */
export function without(
  node: SchemaNode | undefined,
  value: unknown,
  set: FieldSet,
  emptied: Emptied = 'null',
): unknown {
  if (set.children.size === 0) return value;
  if (node !== undefined && isGranularList(node, value)) {
    const items = value.flatMap((item) => {
      const doomed = childOf(set, itemStep(node, item));
      return doomed.isMember ? [] : [without(node.items, item, doomed, emptied)];
    });
    return items.length === 0 && emptied === 'null' ? null : items;
  }
  if (!isGranularRecord(node, value)) return value;
  const fields = Object.entries(value).flatMap(([name, field]) => {
    const doomed = childOf(set, fieldStep(name));
    if (doomed.isMember) return [];
    const rest = without(node?.child(name), field, doomed, emptied);
    // A map's entry says something by its key alone, so it must not go with its last member.
    const isEmptiedEntry = rest === null && field !== null && node?.schema.additionalProperties !== undefined;
    return [[name, isEmptiedEntry ? (isList(field) ? [] : {}) : rest] as const];
  });
  return fields.length === 0 && emptied === 'null' ? null : Object.fromEntries(fields);
}
