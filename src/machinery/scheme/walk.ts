import { isList, isRecord, ownValue } from '../json.js';
import type { Schema, SchemaNode } from './schema.js';

type Visitor = (node: SchemaNode, value: unknown, path: string) => void;

export const fieldPath = (path: string, name: string): string => (path ? `${path}.${name}` : name);

/** Calls `visit` for each value whose schema has the keyword, outermost first. A path reads `spec.ports[0].tags[key]`. */
export function eachWith(keyword: keyof Schema, node: SchemaNode, value: unknown, path: string, visit: Visitor): void {
  if (!node.uses(keyword)) return;
  if (node.schema[keyword] !== undefined) visit(node, value, path);
  const { items } = node;
  if (isList(value) && items)
    value.forEach((item, index) => eachWith(keyword, items, item, `${path}[${index}]`, visit));
  if (!isRecord(value)) return;
  for (const key in value) {
    const field = node.declared(key);
    if (field === undefined) continue;
    const below = ownValue(node.schema.properties, key) ? fieldPath(path, key) : `${path}[${key}]`;
    eachWith(keyword, field, value[key], below, visit);
  }
}
