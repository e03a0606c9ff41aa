import { cloneJson, setOwn } from '../json.js';
import type { JsonObject, JsonValue } from '../meta/scalars.js';

/** A new map with each value converted. Undefined values are left out. */
export function mapValues<From, To>(
  map: Readonly<Record<string, From>>,
  convert: (value: From) => To,
): Record<string, To> {
  const converted: Record<string, To> = {};
  for (const key of Object.keys(map)) {
    const value = map[key];
    if (value !== undefined) setOwn(converted, key, convert(value));
  }
  return converted;
}

/** A deep copy. */
export function copyJsonValue(value: JsonValue): JsonValue {
  if (typeof value !== 'object' || value === null) return value;
  return Array.isArray(value) ? value.map(copyJsonValue) : copyJsonObject(value);
}

/** A deep copy. */
export function copyJsonObject(object: JsonObject): JsonObject {
  // Not through `mapValues`: large free-form data spends most of a write here.
  const copy: JsonObject = {};
  for (const key in object) {
    const value = object[key];
    if (value !== undefined) setOwn(copy, key, copyJsonValue(value));
  }
  return copy;
}

/** A deep copy of one of Kubernetes' own types. They are plain data, and too many to have a function each. */
// eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- a copy has its original's type
export const copyCoreValue = <T extends object>(value: T): T => cloneJson(value) as T;

/** Starts an object whose required fields are set later, one by one, so that its keys come in their declared order. */
// eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- generated code goes on to set the rest
export const unfinished = <T>(start: Partial<T>): T => start as T;
