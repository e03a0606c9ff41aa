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

/** Adds to `to` a copy of each field of `from` that is not among the declared ones, and returns it. */
export function withUnknownFields<T extends object>(to: T, from: object, declared: readonly string[]): T {
  for (const [key, field] of Object.entries(from)) {
    if (field === undefined || declared.includes(key)) continue;
    // An assignment to `__proto__` would change the object's prototype.
    Object.defineProperty(to, key, { value: cloneJson(field), enumerable: true, writable: true, configurable: true });
  }
  return to;
}

type KeyOfAny<Union> = Union extends unknown ? keyof Union : never;
type ValueInAny<Union, Key> = Union extends unknown ? Union[Key & keyof Union] : never;

/** One object type with the fields of all the members of a union. Those that some members lack are optional. */
export type Flattened<Union> = Pick<Union, keyof Union> & {
  [Key in Exclude<KeyOfAny<Union>, keyof Union>]?: ValueInAny<Union, Key>;
};

/** Gives a union its declared type back. It is validation that checks that its fields go together. */
export const asUnion = <Union>(flattened: Flattened<Union>): Union => flattened;

/** Starts an object whose required fields are set later, one by one, so that its keys come in their declared order. */
// eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- generated code goes on to set the rest
export const unfinished = <T>(start: Partial<T>): T => start as T;
