import type { Meter } from '../meter.js';
import { CelList, CelMap } from './collections.js';
import { codePointCount, compareText } from './text.js';
import {
  BOOL,
  BYTES,
  DOUBLE,
  Duration,
  DURATION,
  INT,
  isBoxed,
  Optional,
  STRING,
  Struct,
  Timestamp,
  TIMESTAMP,
  typeOf,
  Uint,
  UINT,
  type Boxed,
  type CelType,
  type Value,
} from './value.js';

export const ORDERED_TYPES: readonly CelType[] = [INT, UINT, DOUBLE, BOOL, DURATION, TIMESTAMP, STRING, BYTES];

/** Comparing such a text is one step. */
const SHORT_TEXT_LENGTH = 256;

export const isOrdered = (value: Value): boolean => ORDERED_TYPES.includes(typeOf(value));

const numberOf = (value: Value): bigint | number | undefined =>
  typeof value === 'bigint' || typeof value === 'number' ? value : value instanceof Uint ? value.value : undefined;

export const order = <T extends bigint | number | boolean>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);

/** -1, 0 or 1. It is NaN if either is NaN, and undefined if the two have no order. */
export function compare(a: Value, b: Value, meter: Meter): number | undefined {
  const [x, y] = [numberOf(a), numberOf(b)];
  if (x !== undefined && y !== undefined) {
    if (typeof x === 'bigint' && typeof y === 'bigint') return order(x, y);
    // Kubernetes rounds the int to a double, where JavaScript would compare exactly.
    return Number.isNaN(x) || Number.isNaN(y) ? NaN : order(Number(x), Number(y));
  }
  meter.scan(lengthOf(a) + lengthOf(b));
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (typeof a === 'boolean' && typeof b === 'boolean') return order(a, b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  if (a instanceof Duration && b instanceof Duration) return order(a.nanos, b.nanos);
  if (a instanceof Timestamp && b instanceof Timestamp) return order(a.nanos, b.nanos);
  return Number.isNaN(x) ? NaN : undefined;
}

export const lengthOf = (value: Value): number =>
  typeof value === 'string' || value instanceof Uint8Array ? value.length : 0;

/** Undefined if `==` has no overload for the pair, which only some of Kubernetes' own types say. */
export function equals(a: Value, b: Value, meter: Meter): boolean | undefined {
  if (typeof a === 'string') {
    meter.scan(typeof b === 'string' && a.length === b.length ? a.length : 0);
    return a === b;
  }
  meter.step();
  if (a === null || b === null || typeof a === 'boolean') return a === b;
  if (typeof a === 'bigint' && typeof b === 'bigint') return a === b;
  if (!isBoxed(a) || a instanceof Uint) return compare(a, b, meter) === 0;
  if (a instanceof CelList) return b instanceof CelList && (a.traits?.equals ?? listsEqual)(a, b, meter);
  if (a instanceof CelMap) return b instanceof CelMap && (a.equalsMap?.(b, meter) ?? entriesEqual(a, b, meter));
  if (a instanceof Struct) return a.type.has(b) && b instanceof Struct && entriesEqual(a.fields, b.fields, meter);
  if (a instanceof Optional) {
    if (!(b instanceof Optional)) return false;
    return a.value === undefined || b.value === undefined ? a.value === b.value : equals(a.value, b.value, meter);
  }
  return a.equals ? a.equals(b, meter) : sameIdentity(a, b) === true;
}

/** Equality for a type that cannot be compared with any other. */
export const sameIdentity = (a: Boxed, b: Value): boolean | undefined =>
  isBoxed(b) && a.type === b.type && a.identity !== undefined ? a.identity === b.identity : undefined;

function listsEqual(a: CelList, b: CelList, meter: Meter): boolean {
  if (a.size !== b.size) return false;
  for (let index = 0; index < a.size; index++) if (equals(a.at(index), b.at(index), meter) === false) return false;
  return true;
}

interface Entries<K> {
  readonly size: number;
  keys(): Iterable<K>;
  get(key: K): Value | undefined;
}

function entriesEqual<K>(a: Entries<K>, b: Entries<K>, meter: Meter): boolean {
  if (a.size !== b.size) return false;
  for (const key of a.keys()) {
    const other = b.get(key);
    if (other === undefined || equals(a.get(key) ?? null, other, meter) === false) return false;
  }
  return true;
}

export function indexIn(list: CelList, item: Value, meter: Meter): number {
  const isInt = typeof item === 'bigint';
  const isShortText = typeof item === 'string' && item.length < SHORT_TEXT_LENGTH;
  meter.step(list.size);
  for (let index = 0; index < list.size; index++) {
    const other = list.at(index);
    // The common cases, several times as fast.
    if (isShortText || (isInt && typeof other === 'bigint') ? item === other : equals(item, other, meter)) return index;
  }
  return -1;
}

/** The size that Kubernetes prices a value by. */
export function sizeOf(value: Value): number {
  if (typeof value === 'string') return codePointCount(value);
  if (typeof value !== 'object') return 1;
  if (value instanceof CelList || value instanceof CelMap) return value.size;
  if (value instanceof Optional) return sizeOf(value.value ?? null);
  return value instanceof Uint8Array ? value.length : 1;
}
