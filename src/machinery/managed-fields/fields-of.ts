import { isList } from '../json.js';
import type { SchemaNode } from '../scheme/schema-node.js';
import { fieldSet, LEAF, type FieldSet } from './field-set.js';
import { isDeclared, isGranular, nodeAt, partsOf, type Typed } from './parts.js';

/** What one owns by applying a value: each leaf, map entry and list item, but not the declared fields around them. */
export function fieldsOf(typed: Typed, isMember = false): FieldSet {
  const parts = partsOf(typed);
  if (parts === undefined) return LEAF;
  const isEmptyRecord = parts.size === 0 && !isList(typed.value);
  return fieldSet(isMember || isEmptyRecord, parts, (part, step) => fieldsOf(part, !isDeclared(typed.node, step)));
}

/** The set with the declared fields that lead to its members, so that a struct goes when its last field does. */
export const withEnclosingFields = (node: SchemaNode | undefined, set: FieldSet, isMember = set.isMember): FieldSet =>
  fieldSet(isMember, set.children, (child, step) =>
    withEnclosingFields(nodeAt(node, step), child, child.isMember || isDeclared(node, step)),
  );

/** A set recorded under older types: whoever owned a part of what is now atomic owns the whole of it. */
export function underSchema(node: SchemaNode | undefined, set: FieldSet): FieldSet {
  if (node === undefined || set.children.size === 0) return set;
  if (!isGranular(node, node.schema.type === 'array' ? 'list' : 'record')) return LEAF;
  return fieldSet(set.isMember, set.children, (child, step) => underSchema(nodeAt(node, step), child));
}
