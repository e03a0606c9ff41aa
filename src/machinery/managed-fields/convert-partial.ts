import type { VersionCodec } from '../codec/version-codec.js';
import { cloneJson, deleteOwn, isList, isRecord, setOwn } from '../json.js';
import type { VersionedObject } from '../meta/types.js';
import type { SchemaNode } from '../scheme/schema-node.js';
import { compare } from './compare.js';
import { union } from './field-set.js';
import { movedGaps } from './moved-gaps.js';
import { isGranular, nodeAt, partsOf, type Typed } from './parts.js';
import { without } from './remove.js';

/**
 * Converts an object in the middle of an apply. It may lack defaults and required fields, and gets none. It may hold a
 * null where a container has lost its members, and keeps that. Conversions need a whole object, so the gaps are filled
 * for them and opened again afterwards.
 */
export function convertPartial(partial: unknown, from: VersionCodec, to: VersionCodec): object {
  const inSource = (value: unknown): Typed => ({ node: from.root, value });
  const inTarget = (value: unknown): Typed => ({ node: to.root, value });
  const convert = (whole: VersionedObject) => to.version.fromHub(from.version.toHub(whole));

  // Kubernetes converts metadata by its own types, where labels that have lost their members are no labels.
  const { metadata, ...content } = isRecord(partial) ? partial : {};
  const data = cloneJson(content);
  fillNulls(from.root, data);
  const { object } = from.decode({ ...(isRecord(data) ? data : {}), metadata: cloneJson(metadata) });
  const whole = from.version.copy(object);
  fillRequired(from.root, whole);
  from.version.setDefaults(whole);
  const converted = convert(whole);
  const gaps = compare(inSource(whole), inSource(object)).removed;
  const moved = movedGaps(gaps, inSource(whole), inTarget(converted), () => convert(whole));

  const result = to.decode(without(to.root, converted, union([gaps, moved]), 'empty')).object;
  restoreNulls(inSource(content), inTarget(result));
  return result;
}

/** Undefined unless managers own the members of such a value one by one. */
function emptyContainer(node: SchemaNode | undefined): object | undefined {
  if (node?.schema.type === 'object') return isGranular(node, 'record') ? {} : undefined;
  return node?.schema.type === 'array' && isGranular(node, 'list') ? [] : undefined;
}

/** Decoding would drop a null container, and the other version would take it for removed. */
function fillNulls(node: SchemaNode | undefined, value: unknown): void {
  if (node === undefined) return;
  if (isList(value)) for (const item of value) fillNulls(node.items, item);
  if (!isRecord(value)) return;
  for (const [name, field] of Object.entries(value)) {
    if (field === null) setOwn(value, name, emptyContainer(node.child(name)) ?? null);
    else fillNulls(node.child(name), field);
  }
}

function restoreNulls(source: Typed, target: Typed | undefined): void {
  if (source.node === undefined || target === undefined) return;
  const counterparts = partsOf(target);
  for (const [step, part] of partsOf(source) ?? []) {
    const node = nodeAt(target.node, step);
    if (part.value !== null) restoreNulls(part, counterparts?.get(step));
    else if (node === undefined || !isRecord(target.value)) continue;
    // What is atomic in the target cannot stay without its members.
    else if (emptyContainer(part.node) && !emptyContainer(node)) deleteOwn(target.value, step.slice(2));
    else setOwn(target.value, step.slice(2), null);
  }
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
