import { cloneJson, isList, isRecord, ownValue, setOwn } from '../json.js';
import type { SchemaNode } from '../scheme/schema.js';
import { memberFor, unionOf } from '../scheme/union.js';

/**
 * The value with the defaults of its schema in place of what is missing, or is null and may not be. Only what changes is
 * copied, so the value may share its parts with a stored object.
 */
export function withDefaults(node: SchemaNode | undefined, given: unknown): unknown {
  if (!node?.uses('default')) return given;
  const { default: fallback = given, nullable = false, properties } = node.schema;
  const value = given === undefined || (given === null && !nullable) ? cloneJson(fallback) : given;

  if (isList(value)) {
    const items = value.map((item) => withDefaults(node.items, item));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (!isRecord(value)) return value;
  const union = node.isCustom ? undefined : unionOf(node.schema);
  const member =
    union && memberFor(union, { [union.discriminator]: properties?.[union.discriminator]?.default, ...value });
  let result = value;
  for (const key in properties ?? value) {
    if (member?.fields.includes(key) === false) continue;
    const before = ownValue(value, key);
    const after = withDefaults(node.declared(key), before);
    if (after === before) continue;
    if (result === value) result = { ...value };
    setOwn(result, key, after);
  }
  return result;
}
