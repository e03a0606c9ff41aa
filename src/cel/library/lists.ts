// Kubernetes' own list functions, and those of the lists and sets extensions.
import { fail, noSuchOverload } from '../errors.js';
import type { Meter } from '../meter.js';
import { CelList, CelMap, LIST, listOf, listOfType } from '../values/collections.js';
import { compare, equals, indexIn, isOrdered, ORDERED_TYPES } from '../values/comparison.js';
import {
  A,
  BOOL,
  DOUBLE,
  Duration,
  DURATION,
  DYN,
  INT,
  typeOf,
  Uint,
  UINT,
  type CelType,
  type Value,
} from '../values/value.js';
import { duration, int, uint } from './checked.js';
import { declaredAs, func, method, type Library } from './overload.js';

const ANY_LIST = LIST.of(A);
const ZEROS = new Map<CelType, Value>([
  [INT, 0n],
  [UINT, new Uint(0n)],
  [DOUBLE, 0],
  [DURATION, new Duration(0n)],
]);
export const NEW_LIST_COST = 11;

/** What Kubernetes charges for reading all of a value. */
function deepCost(value: Value, meter: Meter): number {
  meter.step();
  if (typeof value === 'string' || value instanceof Uint8Array) {
    meter.scan(value.length);
    return Math.floor(Buffer.byteLength(value) * 0.1);
  }
  if (!(value instanceof CelList || value instanceof CelMap)) return 1;
  const parts = value instanceof CelList ? value.toArray() : value.entries().flat();
  return parts.reduce((total: number, part) => total + deepCost(part, meter), 0);
}

const searchCost = (list: Value, _item: Value, meter: Meter): number => deepCost(list, meter);

function add(a: Value, b: Value): Value {
  if (typeof a === 'bigint' && typeof b === 'bigint') return int(a + b);
  if (typeof a === 'number' && typeof b === 'number') return a + b;
  if (a instanceof Uint && b instanceof Uint) return uint(a.value + b.value);
  return a instanceof Duration && b instanceof Duration ? duration(a.nanos + b.nanos) : noSuchOverload();
}

// Where two elements have no order between them, these go on as if they were equal.
const ordered = (value: Value): Value => (isOrdered(value) ? value : noSuchOverload());

const isSorted = (list: CelList, meter: Meter): boolean =>
  list.toArray().every((item, index) => index === 0 || compare(list.at(index - 1), ordered(item), meter) !== 1);

const extreme = (name: string, replacedAt: number) => (list: CelList, meter: Meter) =>
  list.size === 0
    ? fail(`${name} called on empty list`)
    : list.toArray().reduce((best, item) => (compare(best, ordered(item), meter) === replacedAt ? item : best));

const reversed = (list: CelList): CelList => listOf(list.toArray().reverse());

function lastIndexOf(list: CelList, item: Value, meter: Meter): bigint {
  const fromEnd = indexIn(reversed(list), item, meter);
  return BigInt(fromEnd < 0 ? -1 : list.size - 1 - fromEnd);
}

const includes = (target: Value, item: Value, meter: Meter): boolean =>
  target instanceof CelList ? indexIn(target, item, meter) >= 0 : equals(target, item, meter) === true;

function slice(list: CelList, start: bigint, end: bigint, meter: Meter): CelList {
  const refuse = (why: string): never => fail(`cannot slice(${start}, ${end}), ${why}`);
  if (start < 0 || end < 0) refuse('negative indexes not supported');
  if (start > end) refuse('start index must be less than or equal to end index');
  if (end > list.size) refuse(`list is length ${list.size}`);
  meter.charge(NEW_LIST_COST + Number(end - start));
  return listOf(Array.from({ length: Number(end - start) }, (_, index) => list.at(Number(start) + index)));
}

function flatten(root: Value, depth: Value, meter: Meter): CelList {
  if (!(root instanceof CelList) || typeof depth !== 'bigint')
    return fail(`no such overload: ${typeOf(root).name}.flatten()`);
  if (depth < 0) fail('level must be non-negative');
  meter.charge(NEW_LIST_COST + (depth > 0 ? root.size : 0));
  const items: Value[] = [];
  const visit = (list: CelList, levels: number): void => {
    meter.buildList(list.size);
    for (const item of list.toArray()) {
      if (item instanceof CelList && levels > 0) visit(item, levels - 1);
      else items.push(item);
    }
  };
  visit(root, Number(depth));
  return listOf(items);
}

export function sortByKeys(list: CelList, keyList: CelList, meter: Meter): CelList {
  meter.buildList(2 * list.size);
  const keys = keyList.toArray();
  const [first] = keys;
  if (first === undefined) return list;
  if (!isOrdered(first)) fail('list elements must be comparable');
  if (keys.some((key) => typeOf(key) !== typeOf(first))) fail('list elements must have the same type');
  const indexes = keys.map((_, index) => index).sort((a, b) => compare(keyList.at(a), keyList.at(b), meter) || 0);
  return listOf(indexes.map((index) => list.at(index)));
}

function distinct(list: CelList, meter: Meter): CelList {
  const kept: Value[] = [];
  for (const item of list.toArray()) if (!kept.some((other) => equals(item, other, meter))) kept.push(item);
  return listOf(kept);
}

const range = (size: bigint): CelList => new CelList(size > 0 ? Number(size) : 0, BigInt);

const hasAll = (list: CelList, wanted: CelList, meter: Meter): boolean =>
  wanted.size === 0 || (list.size > 0 && wanted.toArray().every((item) => indexIn(list, item, meter) >= 0));
const hasAny = (a: CelList, b: CelList, meter: Meter): boolean =>
  b.size > 0 && a.toArray().some((item) => indexIn(b, item, meter) >= 0);
const haveSame = (a: CelList, b: CelList, meter: Meter): boolean => hasAll(a, b, meter) && hasAll(b, a, meter);
const pairsCost = (passes: number) => (a: CelList, b: CelList) => 1 + passes * a.size * b.size;

export const lists: Library = {
  overloads: [
    ...ORDERED_TYPES.flatMap((type) => [
      method('isSorted', [listOfType(type)], BOOL, isSorted, deepCost),
      method('min', [listOfType(type)], type, extreme('min', 1), deepCost),
      method('max', [listOfType(type)], type, extreme('max', -1), deepCost),
      method('sort', [LIST.of(type)], LIST.of(type), (list, meter) => sortByKeys(list, list, meter)),
    ]),
    ...Array.from(ZEROS, ([type, zero]) =>
      method('sum', [listOfType(type)], type, (list) => list.toArray().reduce(add, zero), deepCost),
    ),
    method('indexOf', [ANY_LIST, A], INT, (...args) => BigInt(indexIn(...args)), searchCost),
    method('lastIndexOf', [ANY_LIST, A], INT, lastIndexOf, searchCost),
    method('includes', [DYN, DYN], BOOL, includes, searchCost),

    method('slice', [ANY_LIST, INT, INT], ANY_LIST, slice, () => 0),
    ...declaredAs(
      method(
        'flatten',
        [DYN],
        ANY_LIST,
        (list, meter) => flatten(list, 1n, meter),
        () => 0,
      ),
      [{ params: [LIST.of(ANY_LIST)] }],
    ),
    ...declaredAs(
      method('flatten', [DYN, DYN], LIST, flatten, () => 0),
      [{ params: [LIST, INT] }],
    ),
    method('reverse', [ANY_LIST], ANY_LIST, reversed, (list) => NEW_LIST_COST + list.size),
    method('distinct', [ANY_LIST], ANY_LIST, distinct, (list) => NEW_LIST_COST + 2 * list.size ** 2),
    func('lists.range', [INT], LIST.of(INT), range, (size) => NEW_LIST_COST + Math.max(0, Number(size))),

    func('sets.contains', [ANY_LIST, ANY_LIST], BOOL, hasAll, pairsCost(1)),
    func('sets.intersects', [ANY_LIST, ANY_LIST], BOOL, hasAny, pairsCost(1)),
    func('sets.equivalent', [ANY_LIST, ANY_LIST], BOOL, haveSame, pairsCost(2)),
  ],
};
