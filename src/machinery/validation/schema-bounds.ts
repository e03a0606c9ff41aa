import { fieldError, type FieldError, MAX_CAUSES } from '../errors/field-errors.js';
import { isList, isRecord, jsonEqual, ownValue } from '../json.js';
import { DEFAULT_MAX_OBJECT_BYTES } from '../object-size.js';
import type { Schema, SchemaNode } from '../scheme/schema.js';
import { hasFormat } from './formats.js';
import { validateDepth } from './size.js';

/**
 * Checks an object against its schema: types, depth, required fields, bounds, enums and list keys. Metadata has
 * rules of its own. What an update leaves as it was is not checked again, so that an object stored under looser
 * bounds can still be labelled, or lose its finalizer.
 */
export function validateBounds(
  root: SchemaNode,
  object: object,
  old: object | undefined,
  maxObjectBytes = DEFAULT_MAX_OBJECT_BYTES,
): FieldError[] {
  const errors = validateDepth(object, old, maxObjectBytes);

  function visit(node: SchemaNode | undefined, value: unknown, before: unknown, path: string): void {
    if (node === undefined || value === undefined || path === 'metadata' || errors.length >= MAX_CAUSES) return;
    if (before !== undefined && jsonEqual(value, before)) return;
    const found = checkValue(node.schema, value, path);
    if (found.length > 0) errors.push(...found.slice(0, MAX_CAUSES));
    if (isList(value)) {
      const counterpart = counterparts(node.schema, before);
      value.forEach((item, index) => visit(node.items, item, counterpart(item), `${path}[${index}]`));
    } else if (isRecord(value)) {
      for (const key of Object.keys(value)) {
        visit(node.child(key), value[key], isRecord(before) ? ownValue(before, key) : undefined, join(path, key));
      }
    }
  }

  visit(root, object, old, '');
  return errors;
}

/** Validation stops at MAX_CAUSES, and then says nothing about the rest of the object. */
export const mayLackRequiredFields = (errors: readonly FieldError[]): boolean =>
  errors.length >= MAX_CAUSES || errors.some(({ reason }) => reason === 'FieldValueRequired');

const join = (path: string, key: string): string => (path ? `${path}.${key}` : key);

const keysOf = (schema: Schema, item: unknown): Record<string, unknown> =>
  Object.fromEntries(
    (schema['x-kubernetes-list-map-keys'] ?? []).map((key) => [key, isRecord(item) ? ownValue(item, key) : undefined]),
  );

/** Equal for two items exactly if their keys are. */
const keyText = (schema: Schema, item: unknown): string =>
  (schema['x-kubernetes-list-map-keys'] ?? [])
    .map((key) => JSON.stringify(isRecord(item) ? ownValue(item, key) : undefined))
    .join();

/** Only the items of a keyed list can be followed from one state to the next. */
function counterparts(schema: Schema, before: unknown): (item: unknown) => unknown {
  if (schema['x-kubernetes-list-type'] !== 'map' || !isList(before)) return () => undefined;
  const byKey = new Map(before.map((item) => [keyText(schema, item), item]));
  return (item) => byKey.get(keyText(schema, item));
}

function checkValue(schema: Schema, value: unknown, path: string): FieldError[] {
  if (typeof value === 'number' && !Number.isFinite(value)) return [should(path, String(value), 'be a finite number')];
  const type = unmetType(schema, value);
  if (type !== undefined) return [fieldError.wrongType(path, value, type)];
  if (isList(value)) return checkList(schema, value, path);
  if (isRecord(value)) return checkRecord(schema, value, path);
  if (typeof value !== 'string' && typeof value !== 'number') return [];
  const errors = typeof value === 'string' ? checkString(schema, value, path) : checkNumber(schema, value, path);
  if (schema.enum?.includes(value) === false) errors.push(fieldError.notSupported(path, value, schema.enum));
  return errors;
}

/** The name of the schema's type, unless the value is of it. TypeScript lets server code put 1.5 in an Int32. */
export function unmetType(schema: Schema, value: unknown): string | undefined {
  const { type, format } = schema;
  switch (type) {
    case 'object':
      return isRecord(value) ? undefined : type;
    case 'array':
      return isList(value) ? undefined : type;
    case 'string':
    case 'boolean':
      return typeof value === type ? undefined : type;
    case 'number':
      return Number.isFinite(value) ? undefined : type;
    case 'integer':
      if (format === 'int32') return isInt32(value) ? undefined : format;
      return Number.isSafeInteger(value) ? undefined : type;
    case undefined:
      if (!schema['x-kubernetes-int-or-string'] || typeof value === 'string' || isInt32(value)) return undefined;
      if (!isQuantity(schema)) return 'int32 or string';
      return Number.isSafeInteger(value) ? undefined : 'integer or string';
  }
}

const isInt32 = (value: unknown): boolean => typeof value === 'number' && (value | 0) === value;

/** A Quantity has the schema of an IntOrString, with a pattern for its units. In Go only a Quantity has 64 bits. */
export const isQuantity = ({ pattern, 'x-kubernetes-int-or-string': isIntOrString }: Schema): boolean =>
  isIntOrString === true && pattern !== undefined && new RegExp(pattern, 'u').test('1Gi');

const should = (path: string, value: unknown, rule: string): FieldError =>
  fieldError.invalid(path, value, `${path} in body should ${rule}`);

function checkNumber({ minimum = -Infinity, maximum = Infinity }: Schema, value: number, path: string): FieldError[] {
  if (value < minimum) return [should(path, value, `be greater than or equal to ${minimum}`)];
  if (value > maximum) return [should(path, value, `be less than or equal to ${maximum}`)];
  return [];
}

const SURROGATE_PAIRS = /[\uD800-\uDBFF][\uDC00-\uDFFF]/g;

function checkString(schema: Schema, value: string, path: string): FieldError[] {
  const { minLength = 0, maxLength = Infinity, pattern, format } = schema;
  const characters = value.replace(SURROGATE_PAIRS, '.').length;
  if (characters > maxLength) return [fieldError.tooLong(path, maxLength)];
  if (characters < minLength) return [should(path, value, `be at least ${minLength} chars long`)];
  const patternErrors = pattern === undefined ? [] : checkPattern(pattern, value, path);
  if (patternErrors.length > 0) return patternErrors;
  if (format !== undefined && !hasFormat(format, value)) return [fieldError.wrongType(path, value, format)];
  return [];
}

function checkPattern(pattern: string, value: string, path: string): FieldError[] {
  try {
    return new RegExp(pattern, 'u').test(value) ? [] : [should(path, value, `match '${pattern}'`)];
  } catch (error) {
    // A group that repeats millions of times overflows the stack.
    if (!(error instanceof RangeError)) throw error;
    return [should(path, value, `be short enough to be checked against '${pattern}'`)];
  }
}

function checkRecord(schema: Schema, value: Record<string, unknown>, path: string): FieldError[] {
  const { required = [], minProperties = 0, maxProperties = Infinity } = schema;
  const errors = required
    .filter((key) => ownValue(value, key) === undefined)
    .map((key) => fieldError.required(join(path, key)));
  const count = Object.keys(value).length;
  if (count < minProperties) errors.push(should(path, count, `have at least ${minProperties} properties`));
  if (count > maxProperties) errors.push(fieldError.tooMany(path, count, maxProperties));
  return errors;
}

function checkList(schema: Schema, items: unknown[], path: string): FieldError[] {
  const { minItems = 0, maxItems = Infinity } = schema;
  return [
    ...(items.length < minItems ? [should(path, items.length, `have at least ${minItems} items`)] : []),
    ...(items.length > maxItems ? [fieldError.tooMany(path, items.length, maxItems)] : []),
    ...findDuplicates(schema, items, path),
  ];
}

function findDuplicates(schema: Schema, items: unknown[], path: string): FieldError[] {
  const listType = schema['x-kubernetes-list-type'] ?? 'atomic';
  if (listType === 'atomic') return [];
  const texts = items.map((item) => (listType === 'map' ? keyText(schema, item) : JSON.stringify(item)));
  if (new Set(texts).size === texts.length) return [];

  const [key, ...moreKeys] = schema['x-kubernetes-list-map-keys'] ?? [];
  const onlyKey = moreKeys.length === 0 ? key : undefined;
  const counts = new Map<string, number>();
  return texts.flatMap((text, index) => {
    counts.set(text, (counts.get(text) ?? 0) + 1);
    // Only a value's first repeat is a cause.
    if (counts.get(text) !== 2) return [];
    const item = items[index];
    const identity = listType === 'map' ? keysOf(schema, item) : item;
    return onlyKey !== undefined && isRecord(item)
      ? fieldError.duplicate(`${path}[${index}].${onlyKey}`, item[onlyKey])
      : fieldError.duplicate(`${path}[${index}]`, identity);
  });
}
