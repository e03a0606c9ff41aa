import type { VersionCodec } from '../codec/version-codec.js';
import { cloneJson, isList, isRecord, setOwn } from '../json.js';
import type { VersionedObject } from '../meta/types.js';
import type { SchemaNode } from '../scheme/schema-node.js';
import { compare } from './compare.js';
import { without } from './remove.js';

/**
 * Converts an object that may lack defaults and required fields, as one does in the middle of an apply, and adds none.
 * Conversions need a whole object, so the gaps are filled for them and opened again afterwards.
 */
export function convertPartial(partial: unknown, from: VersionCodec, to: VersionCodec): VersionedObject {
  const { object } = from.decode(cloneJson(partial));
  const whole = from.version.copy(object);
  fillRequired(from.root, whole);
  from.version.setDefaults(whole);
  const converted = to.version.fromHub(from.version.toHub(whole));
  const gaps = compare({ node: from.root, value: whole }, { node: from.root, value: object }).removed;
  return to.decode(without(to.root, converted, gaps, 'empty')).object;
}

const ZERO_VALUES = { object: {}, array: [], string: '', number: 0, integer: 0, boolean: false };

function fillRequired(node: SchemaNode | undefined, value: unknown): void {
  if (node === undefined) return;
  if (isList(value)) for (const item of value) fillRequired(node.items, item);
  if (!isRecord(value)) return;
  for (const name of node.schema.required ?? []) {
    if (Object.hasOwn(value, name)) continue;
    const { type, enum: [firstChoice] = [] } = node.child(name)?.schema ?? {};
    setOwn(value, name, firstChoice ?? (type === undefined ? null : structuredClone(ZERO_VALUES[type])));
  }
  for (const [name, field] of Object.entries(value)) fillRequired(node.child(name), field);
}
