import { fail } from '../errors.js';
import { SECOND } from '../go/time.js';
import type { Meter } from '../meter.js';
import { CelList, CelMap, LIST, listOf, listOfType } from '../values/collections.js';
import {
  A,
  BOOL,
  Duration,
  NONE,
  Optional,
  OPTIONAL,
  Struct,
  Timestamp,
  typeOf,
  wholeNumberOf,
  type Value,
} from '../values/value.js';
import { FIRST_SECOND } from './checked.js';
import { constantsFor, func, method, type Library } from './overload.js';

const MAYBE = OPTIONAL.of(A);

function isZero(value: Value): boolean {
  if (value instanceof CelList || value instanceof CelMap) return value.size === 0;
  if (value instanceof Struct) return !value.defaults && value.fields.size === 0;
  if (value instanceof Uint8Array) return value.length === 0;
  if (value instanceof Duration) return value.nanos === 0n;
  if (value instanceof Timestamp) return value.nanos === FIRST_SECOND * SECOND;
  return value === null || value === false || value === '' || wholeNumberOf(value) === 0n;
}

function unwrap(list: CelList, meter: Meter): CelList {
  meter.buildList(list.size);
  const values = list
    .toArray()
    .map((item) => (item instanceof Optional ? item.value : fail(`a ${typeOf(item).name} is not optional`)));
  return listOf(values.filter((value) => value !== undefined));
}

export const optionals: Library = {
  constants: constantsFor(OPTIONAL),
  overloads: [
    func('optional.of', [A], MAYBE, (value) => new Optional(value)),
    func('optional.ofNonZeroValue', [A], MAYBE, (value) => (isZero(value) ? NONE : new Optional(value))),
    func('optional.none', [], MAYBE, () => NONE),
    func('optional.unwrap', [listOfType(MAYBE)], LIST.of(A), unwrap),
    method('unwrapOpt', [listOfType(MAYBE)], LIST.of(A), unwrap),
    method('hasValue', [MAYBE], BOOL, ({ value }) => value !== undefined),
    method('value', [MAYBE], A, ({ value }) => (value === undefined ? fail('optional.none() dereference') : value)),
    method('first', [LIST.of(A)], MAYBE, (list) => (list.size > 0 ? new Optional(list.at(0)) : NONE)),
    method('last', [LIST.of(A)], MAYBE, (list) => (list.size > 0 ? new Optional(list.at(list.size - 1)) : NONE)),
  ],
};
