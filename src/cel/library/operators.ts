import { fail, noSuchOverload } from '../errors.js';
import { traversalCost, type Meter } from '../meter.js';
import { CelList, CelMap, LIST, listOf, MAP } from '../values/collections.js';
import { compare, equals, indexIn, isOrdered, ORDERED_TYPES, sizeOf } from '../values/comparison.js';
import {
  A,
  B,
  BOOL,
  BYTES,
  DOUBLE,
  DURATION,
  DYN,
  INT,
  STRING,
  TIMESTAMP,
  UINT,
  type CelType,
  type Duration,
  type Timestamp,
  type Value,
} from '../values/value.js';
import { duration, int, timestamp, uint } from './checked.js';
import { constantsFor, declaredAs, func, method, type Library, type Overload } from './overload.js';

const onWholeNumbers = (name: string, apply: (a: bigint, b: bigint) => bigint): Overload[] => [
  func(name, [INT, INT], INT, (a, b) => int(apply(a, b))),
  func(name, [UINT, UINT], UINT, (a, b) => uint(apply(a.value, b.value))),
];

function modulo(a: bigint, b: bigint): bigint {
  if (b === 0n) fail('modulus by zero');
  // The least int modulo -1 overflows, as its quotient does.
  if (b === -1n) int(-a);
  return a % b;
}

const later = (time: Timestamp, by: Duration): Timestamp => timestamp(time.nanos + by.nanos, time.offsetSeconds);

function joinText(a: string, b: string, meter: Meter): string {
  meter.buildText(a.length + b.length);
  return a + b;
}

function joinBytes(a: Uint8Array, b: Uint8Array, meter: Meter): Uint8Array {
  meter.buildText(a.length + b.length);
  return Buffer.concat([a, b]);
}

/** Copying long lists would take time that Kubernetes does not charge for. */
const LONGEST_COPIED_LIST = 256;

function joinLists(a: CelList, b: CelList, meter: Meter): CelList {
  if (a.traits?.concat) return a.traits.concat(a, b, meter);
  if (a.size === 0 || b.size === 0) return a.size === 0 ? b : a;
  const size = a.size + b.size;
  if (size <= LONGEST_COPIED_LIST) return listOf([...a.toArray(), ...b.toArray()], { isJoined: true });
  meter.allowList(size);
  return new CelList(size, (index) => (index < a.size ? a.at(index) : b.at(index - a.size)), { isJoined: true });
}

const arithmetic = [
  ...onWholeNumbers('_+_', (a, b) => a + b),
  func('_+_', [STRING, STRING], STRING, joinText, (a, b) => Math.min(1, a.length + b.length)),
  func('_+_', [DOUBLE, DOUBLE], DOUBLE, (a, b) => a + b),
  func('_+_', [LIST.of(A), LIST.of(A)], LIST.of(A), joinLists),
  func('_+_', [BYTES, BYTES], BYTES, joinBytes, (a, b) => Math.min(1, a.length + b.length)),
  func('_+_', [DURATION, DURATION], DURATION, (a, b) => duration(a.nanos + b.nanos)),
  func('_+_', [TIMESTAMP, DURATION], TIMESTAMP, later),
  func('_+_', [DURATION, TIMESTAMP], TIMESTAMP, (by, time) => later(time, by)),
  ...onWholeNumbers('_-_', (a, b) => a - b),
  func('_-_', [DOUBLE, DOUBLE], DOUBLE, (a, b) => a - b),
  func('_-_', [DURATION, DURATION], DURATION, (a, b) => duration(a.nanos - b.nanos)),
  func('_-_', [TIMESTAMP, TIMESTAMP], DURATION, (a, b) => duration(a.nanos - b.nanos)),
  func('_-_', [TIMESTAMP, DURATION], TIMESTAMP, (time, by) => later(time, duration(-by.nanos))),
  ...onWholeNumbers('_*_', (a, b) => a * b),
  func('_*_', [DOUBLE, DOUBLE], DOUBLE, (a, b) => a * b),
  ...onWholeNumbers('_/_', (a, b) => (b === 0n ? fail('division by zero') : a / b)),
  func('_/_', [DOUBLE, DOUBLE], DOUBLE, (a, b) => a / b),
  ...onWholeNumbers('_%_', modulo),
  func('-_', [INT], INT, (a) => int(-a)),
  func('-_', [DOUBLE], DOUBLE, (a) => -a),
  { ...func('-_', [DURATION], DURATION, (a) => duration(-a.nanos)), isUndeclared: true },
  { ...func('-_', [BOOL], BOOL, noSuchOverload), isUndeclared: true },
];

const NUMBERS: readonly CelType[] = [INT, UINT, DOUBLE];
const ORDERED_PAIRS = ORDERED_TYPES.flatMap((a) =>
  (NUMBERS.includes(a) ? NUMBERS : [a]).map((b) => ({ params: [a, b] })),
);

function ordering(name: string, holds: (order: number) => boolean): Overload[] {
  const run = (a: Value, b: Value, meter: Meter): boolean => {
    const order = compare(a, b, meter) ?? (isOrdered(a) ? noSuchOverload() : fail(`no such overload: ${name}`));
    return Number.isNaN(order) ? fail('NaN values cannot be ordered') : holds(order);
  };
  const cost = (a: Value, b: Value): number => Math.min(1, sizeOf(a), sizeOf(b));
  return declaredAs(func(name, [DYN, DYN], BOOL, run, cost), ORDERED_PAIRS);
}

function equalityCost(a: Value, b: Value): number {
  // Up to ten characters cost the same, so most text need not be counted.
  const length = typeof a === 'string' && typeof b === 'string' ? Math.min(a.length, b.length) : Infinity;
  return traversalCost(length <= 10 ? length : Math.min(sizeOf(a), sizeOf(b)));
}

function isIn(item: Value, range: Value, meter: Meter): boolean {
  if (range instanceof CelList) return indexIn(range, item, meter) >= 0;
  return range instanceof CelMap ? range.get(item) !== undefined : noSuchOverload();
}

export const operators: Library = {
  constants: constantsFor(LIST, MAP),
  overloads: [
    ...arithmetic,
    ...declaredAs(
      func('!_', [DYN], BOOL, (a) => (typeof a === 'boolean' ? !a : noSuchOverload())),
      [{ params: [BOOL] }],
    ),
    func('_==_', [A, A], BOOL, (a, b, meter) => equals(a, b, meter) ?? noSuchOverload(), equalityCost),
    func('_!=_', [A, A], BOOL, (a, b, meter) => equals(a, b, meter) !== true, equalityCost),
    ...ordering('_<_', (order) => order < 0),
    ...ordering('_<=_', (order) => order <= 0),
    ...ordering('_>_', (order) => order > 0),
    ...ordering('_>=_', (order) => order >= 0),
    // The compiler charges for this one, since its cost depends on how the list was written.
    ...declaredAs(
      func('@in', [DYN, DYN], BOOL, isIn, () => 0),
      [{ params: [A, LIST.of(A)] }, { params: [A, MAP.of(A, B)] }],
    ),
    ...[func, method].flatMap((define) =>
      [BYTES, LIST.of(A), MAP.of(A, B), STRING].map((type) =>
        define('size', [type], INT, (value) => BigInt(sizeOf(value))),
      ),
    ),
  ],
};
