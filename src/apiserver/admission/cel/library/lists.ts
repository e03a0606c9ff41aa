import type { Environment } from '@marcbachmann/cel-js';
import { isList, isRecord } from '../../../../machinery/json.js';

/** Kubernetes' `lists` and `sets` functions. */
export function addLists(env: Environment): void {
  env
    .registerFunction('list.isSorted(): bool', (list: unknown[]) =>
      list.every((item, index) => index === 0 || compare(list[index - 1], item) <= 0),
    )
    .registerFunction('list.sum(): dyn', sum)
    .registerFunction('list.min(): dyn', (list: unknown[]) => extreme('min', list))
    .registerFunction('list.max(): dyn', (list: unknown[]) => extreme('max', list))
    .registerFunction('list.indexOf(dyn): int', (list: unknown[], item: unknown) =>
      BigInt(list.map(keyOf).indexOf(keyOf(item))),
    )
    .registerFunction('list.lastIndexOf(dyn): int', (list: unknown[], item: unknown) =>
      BigInt(list.map(keyOf).lastIndexOf(keyOf(item))),
    )
    .registerFunction('list.sort(): list', (list: unknown[]) => [...list].sort(compare))
    .registerFunction('list.reverse(): list', (list: unknown[]) => [...list].reverse())
    .registerFunction('list.flatten(): list', (list: unknown[]) => list.flat())
    .registerFunction('list.distinct(): list', (list: unknown[]) => [
      ...new Map(list.map((item) => [keyOf(item), item])).values(),
    ])
    .registerFunction('list.slice(int, int): list', (list: unknown[], start: bigint, end: bigint) => {
      if (start < 0 || start > end || end > list.length) throw new Error(`cannot slice(${start}, ${end})`);
      return list.slice(Number(start), Number(end));
    })
    .registerFunction('_sets_contains(list, list): bool', (a: unknown[], b: unknown[]) => b.every(isIn(a)))
    .registerFunction('_sets_intersects(list, list): bool', (a: unknown[], b: unknown[]) => b.some(isIn(a)))
    .registerFunction(
      '_sets_equivalent(list, list): bool',
      (a: unknown[], b: unknown[]) => b.every(isIn(a)) && a.every(isIn(b)),
    )
    .registerFunction('_entries(dyn): list', entriesOf);
}

/** A list's indexes or a map's keys, each with its value. */
function entriesOf(range: unknown): unknown[][] {
  if (isList(range)) return range.map((item, index) => [BigInt(index), item]);
  if (range instanceof Map) return Array.from<unknown[]>(range);
  if (isRecord(range) && range.constructor === Object) return Object.entries(range);
  throw new Error('no such overload');
}

const isNumber = (value: unknown): value is number | bigint => typeof value === 'number' || typeof value === 'bigint';

/** The same for values that are equal, so that sets take linear time. */
function keyOf(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (isList(value)) return `[${value.map(keyOf).join()}]`;
  return `{${entriesOf(value).map(keyOf).sort().join()}}`;
}

function isIn(list: unknown[]): (item: unknown) => boolean {
  const keys = new Set(list.map(keyOf));
  return (item) => keys.has(keyOf(item));
}

function compare(a: unknown, b: unknown): number {
  if (isNumber(a) && isNumber(b)) return Number(a > b) - Number(a < b);
  if (typeof a === 'string' && typeof b === 'string') return Number(a > b) - Number(a < b);
  throw new Error('no such overload');
}

function extreme(name: 'min' | 'max', list: unknown[]): unknown {
  if (list.length === 0) throw new Error(`${name} called on empty list`);
  const sign = name === 'min' ? -1 : 1;
  return list.reduce((best, item) => (compare(item, best) === sign ? item : best));
}

function sum(list: unknown[]): number | bigint {
  if (list.every((item) => typeof item === 'number') && list.length > 0) return list.reduce((a, b) => a + b);
  if (!list.every((item) => typeof item === 'bigint')) throw new Error('no such overload');
  const total = list.reduce((a, b) => a + b, 0n);
  if (BigInt.asIntN(64, total) !== total) throw new Error('integer overflow');
  return total;
}
