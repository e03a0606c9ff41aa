import { isList, isRecord } from '../json.js';
import type { SchemaNode } from '../scheme/schema-node.js';
import { fieldStep, itemStep } from './steps.js';

/** A value with its schema, of which free-form data has none. */
export interface Typed {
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

/** The members that can be owned separately, by their steps. Undefined for an atomic value. */
export function partsOf({ node, value }: Typed): Map<string, Typed> | undefined {
  const parts = new Map<string, Typed>();
  if (isGranularRecord(node, value)) {
    for (const [name, field] of Object.entries(value)) {
      if (field !== undefined) parts.set(fieldStep(name), { node: node?.child(name), value: field });
    }
  } else if (node !== undefined && isGranularList(node, value)) {
    for (const [step, items] of itemsByStep(node, value)) {
      // Items that share a key cannot be told apart, so together they are one atomic value.
      parts.set(step, items.length === 1 ? { node: node.items, value: items[0] } : { node: undefined, value: items });
    }
  } else {
    return undefined;
  }
  return parts;
}

export function itemsByStep(node: SchemaNode, items: readonly unknown[]): Map<string, unknown[]> {
  const groups = new Map<string, unknown[]>();
  for (const item of items) {
    const step = itemStep(node, item);
    if (groups.get(step)?.push(item) === undefined) groups.set(step, [item]);
  }
  return groups;
}

export const nodeAt = (node: SchemaNode | undefined, step: string): SchemaNode | undefined =>
  step.startsWith('f:') ? node?.child(step.slice(2)) : node?.items;

/** Whether the step is a field that the type declares, as against a map's key or a list's item. */
export const isDeclared = (node: SchemaNode | undefined, step: string): boolean =>
  node?.schema.properties !== undefined && nodeAt(node, step) !== undefined;
