// Follows a value from the stored object to its update, for ratcheting and for transition rules.
import { isList, isRecord, jsonEqual, ownValue } from '../json.js';
import type { SchemaNode } from '../scheme/schema.js';

const keysOf = ({ schema }: SchemaNode, item: unknown): unknown[] =>
  (schema['x-kubernetes-list-map-keys'] ?? []).map((key) => (isRecord(item) ? ownValue(item, key) : undefined));

/** Equal for two items of a keyed list exactly if their keys are. */
export const keyText = (list: SchemaNode, item: unknown): string =>
  keysOf(list, item)
    .map((key) => JSON.stringify(key))
    .join();

const isScalar = (value: unknown): boolean => value !== undefined && typeof value !== 'object';

/** Finds an item's earlier state. Only the items of a keyed list have one, and in a CRD only those with all their keys. */
export function counterparts(list: SchemaNode, old: unknown): (item: unknown) => unknown {
  if (list.schema['x-kubernetes-list-type'] !== 'map' || !isList(old)) return () => undefined;
  const followed = list.isCustom ? old.filter((item) => keysOf(list, item).every(isScalar)).reverse() : old;
  const byKey = new Map(followed.map((item) => [keyText(list, item), item]));
  return (item) => byKey.get(keyText(list, item));
}

/**
 * Whether an update leaves the value as it was, as a CRD judges that. The order of a keyed list does not count, and a field
 * that the schema does not declare always counts as changed.
 */
export function isUnchanged(node: SchemaNode | undefined, value: unknown, old: unknown): boolean {
  if (node === undefined || old === undefined) return false;
  if (isRecord(value) && isRecord(old)) {
    const keys = Object.keys(value);
    return (
      keys.length === Object.keys(old).length &&
      keys.every((key) => isUnchanged(node.declared(key), value[key], ownValue(old, key)))
    );
  }
  if (!isList(value) || !isList(old) || node.schema['x-kubernetes-list-type'] !== 'map') return jsonEqual(value, old);
  if (value.length !== old.length) return false;
  const counterpart = counterparts(node, old);
  return value.every((item) => isUnchanged(node.items, item, counterpart(item)));
}
