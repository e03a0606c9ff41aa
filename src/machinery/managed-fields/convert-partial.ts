import type { VersionCodec } from '../codec/version-codec.js';
import { cloneJson, deleteOwn, isList, isRecord, setOwn } from '../json.js';
import type { VersionedObject } from '../meta/types.js';
import type { SchemaNode } from '../scheme/schema.js';
import { requiredIn } from '../scheme/union.js';
import { fieldSet, LEAF, NO_FIELDS, union, type FieldSet } from './field-set.js';
import { compare, isGranular, nodeAt, membersOf, removeFields, type TypedValue } from './typed-value.js';

/**
 * Converts an object in the middle of an apply. It may lack defaults and required fields, and gets none. It may hold a
 * null where a container has lost its members, and keeps that. Conversions need a whole object, so the gaps are filled
 * for them and opened again afterwards.
 */
export function convertPartial(partial: unknown, from: VersionCodec, to: VersionCodec): object {
  const inSource = (value: unknown): TypedValue => ({ node: from.root, value });
  const inTarget = (value: unknown): TypedValue => ({ node: to.root, value });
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
  const moved = movedPlaceholders(gaps, inSource(whole), inTarget(converted), () => convert(whole));

  const result = to.decode(removeFields(to.root, converted, union([gaps, moved]), 'empty')).object;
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

function restoreNulls(source: TypedValue, target: TypedValue | undefined): void {
  if (source.node === undefined || target === undefined) return;
  const counterparts = membersOf(target);
  for (const [element, part] of membersOf(source) ?? []) {
    const node = nodeAt(target.node, element);
    if (part.value !== null) restoreNulls(part, counterparts?.get(element));
    else if (node === undefined || !isRecord(target.value)) continue;
    // What is atomic in the target cannot stay without its members.
    else if (emptyContainer(part.node) && !emptyContainer(node)) deleteOwn(target.value, element.slice(2));
    else setOwn(target.value, element.slice(2), null);
  }
}

const ZERO_VALUES = { object: {}, array: [], string: '', number: 0, integer: 0, boolean: false };

function fillRequired(node: SchemaNode | undefined, value: unknown): void {
  if (node === undefined) return;
  if (isList(value)) for (const item of value) fillRequired(node.items, item);
  if (!isRecord(value)) return;
  for (const name of requiredIn(node.schema, value)) {
    if (Object.hasOwn(value, name)) continue;
    const { type, enum: [firstChoice] = [] } = node.child(name)?.schema ?? {};
    setOwn(value, name, firstChoice ?? (type === undefined ? null : structuredClone(ZERO_VALUES[type])));
  }
  for (const [name, field] of Object.entries(value)) fillRequired(node.child(name), field);
}

/** Each placeholder that was replaced, with its replacement. */
type Swaps = Set<string>;

const swap = (placeholder: unknown, replacement: unknown): string => JSON.stringify([placeholder, replacement]);

/**
 * Finds where a conversion has put the placeholders of gaps whose path the target lacks, such as the default of a renamed
 * field. It gives them other values in `source`, in place, converts again, and looks for the same changes in the target.
 */
function movedPlaceholders(
  gaps: FieldSet,
  source: TypedValue,
  target: TypedValue,
  convertAgain: () => unknown,
): FieldSet {
  const swaps: Swaps = new Set();
  replacePlaceholders(gaps, source, target, swaps);
  if (swaps.size === 0) return NO_FIELDS;
  try {
    return swappedFields(target, { node: target.node, value: convertAgain() }, swaps);
  } catch {
    // A conversion that refuses the made-up values does more with them than move them.
    return NO_FIELDS;
  }
}

function replacePlaceholders(
  gaps: FieldSet,
  source: TypedValue,
  target: TypedValue | undefined,
  swaps: Swaps,
  keys?: readonly string[],
): void {
  if (gaps.children.size === 0) return;
  const [parts, counterparts] = [membersOf(source), target && membersOf(target)];
  for (const [element, gap] of gaps.children) {
    const [part, counterpart, name] = [parts?.get(element), counterparts?.get(element), element.slice(2)];
    // An item with another key would be another item.
    if (part === undefined || keys?.includes(name)) continue;
    replacePlaceholders(gap, part, counterpart, swaps, source.node?.schema['x-kubernetes-list-map-keys']);
    const replacement = counterpart === undefined ? anotherScalar(part) : undefined;
    if (replacement === undefined || !isRecord(source.value)) continue;
    swaps.add(swap(part.value, replacement));
    setOwn(source.value, name, replacement);
  }
}

function anotherScalar({ node, value }: TypedValue): unknown {
  if (node?.schema.enum) return node.schema.enum.find((choice) => choice !== value);
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return value + 1;
  return typeof value === 'string' ? `${value}0` : undefined;
}

function swappedFields(first: TypedValue, second: TypedValue | undefined, swaps: Swaps): FieldSet {
  if (second === undefined || first.value === second.value) return NO_FIELDS;
  if (typeof first.value !== 'object') return swaps.has(swap(first.value, second.value)) ? LEAF : NO_FIELDS;
  const counterparts = membersOf(second);
  return fieldSet(false, membersOf(first) ?? [], (part, element) =>
    swappedFields(part, counterparts?.get(element), swaps),
  );
}
