import { fail, UnsupportedError } from '../errors.js';
import { parseInteger } from '../../machinery/go/numbers.js';
import { order } from '../values/comparison.js';
import {
  BOOL,
  DOUBLE,
  INT,
  isInt64,
  STRING,
  typeOfClass,
  type Boxed,
  type CelType,
  type Value,
} from '../values/value.js';
import { func, method, type Library } from './overload.js';
import { textCost } from './strings.js';

/** The digits of a quantity, with the zeros that its exponent stands for. Exact arithmetic cannot be interrupted. */
const MAX_QUANTITY_DIGITS = 2000;

const SYNTAX = /^([+-]?)(\d*)(?!\d)(?:\.(\d*)(?!\d))?([eEinumkKMGTP]*[+-]?\d*)$/;
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const NANO = -9;
const LARGEST_BINARY = 2n ** 63n - 1n;

/**
 * `digits` times ten to the `exponent`. Kubernetes holds a quantity in an int64 if it can tell that it fits, and
 * `isInteger` and `asApproximateFloat` show how it is held. So `1000m` is no integer, and machinery's parser will not do.
 */
interface Amount {
  readonly digits: bigint;
  readonly exponent: number;
  readonly isCompact: boolean;
}

class Quantity implements Boxed {
  readonly type: CelType = QUANTITY;
  readonly amount: Amount;
  /** Kubernetes' `==` does not take the result of `add` or `sub` on its right side. */
  readonly isComputed: boolean;

  constructor(amount: Amount, isComputed: boolean) {
    this.amount = amount;
    this.isComputed = isComputed;
  }

  equals(other: Value): boolean | undefined {
    return other instanceof Quantity && !other.isComputed ? compareTo(this, other) === 0 : undefined;
  }
}

const QUANTITY: CelType<Quantity> = typeOfClass('kubernetes.Quantity', Quantity);

interface Written {
  readonly sign: bigint;
  readonly whole: string;
  readonly fraction: string;
  readonly base: 2 | 10;
  readonly power: number;
}

/** The parts, or why the text is no quantity. */
function read(text: string): Written | string {
  const [, sign, digits, fraction = '', suffix = ''] = SYNTAX.exec(text) ?? [];
  if (text === '' || digits === undefined) {
    return "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";
  }
  const scale = scaleOf(suffix);
  if (!scale) return "unable to parse quantity's suffix";
  const written = { sign: sign === '-' ? -1n : 1n, whole: digits.replace(/^0+/, '') || '0', fraction, ...scale };
  return digits + fraction === '' && !isCompact(written) ? 'unable to parse numeric part of quantity' : written;
}

function scaleOf(suffix: string): Pick<Written, 'base' | 'power'> | undefined {
  if (DECIMAL_SUFFIXES.includes(suffix)) return { base: 10, power: NANO + 3 * DECIMAL_SUFFIXES.indexOf(suffix) };
  if (BINARY_SUFFIXES.includes(suffix)) return { base: 2, power: 10 + 10 * BINARY_SUFFIXES.indexOf(suffix) };
  const power = /^e/i.test(suffix) ? parseInteger(suffix.slice(1)) : undefined;
  return power !== undefined && isInt64(power) ? { base: 10, power: Number(BigInt.asIntN(32, power)) } : undefined;
}

const isCompact = ({ whole, fraction, base, power }: Written): boolean =>
  base === 10
    ? whole.length + fraction.length <= 18 && power - fraction.length >= NANO
    : fraction === '' && whole.length + (3 * power) / 10 <= 14;

function parse(text: string): Quantity {
  const written = read(text);
  if (typeof written === 'string') fail(written);
  const { sign, whole, fraction, base, power } = written;
  if (whole.length + fraction.length + Math.abs(power) > MAX_QUANTITY_DIGITS) {
    throw new UnsupportedError(`a quantity of more than ${MAX_QUANTITY_DIGITS} digits`);
  }
  let digits = BigInt(whole + fraction) << BigInt(base === 2 ? power : 0);
  let exponent = (base === 10 ? power : 0) - fraction.length;
  if (!isCompact(written) && digits !== 0n) {
    // It is rounded up to a nano-unit, and one with a binary suffix is capped.
    const unit = 10n ** BigInt(Math.abs(exponent - NANO));
    [digits, exponent] = [exponent < NANO ? (digits + unit - 1n) / unit : digits * unit, NANO];
    if (base === 2 && digits > LARGEST_BINARY * 10n ** 9n) [digits, exponent] = [LARGEST_BINARY, 0];
  }
  return new Quantity({ digits: sign * digits, exponent, isCompact: isCompact(written) }, false);
}

const digitsAt = (amount: Amount, exponent: number): bigint =>
  amount.digits * 10n ** BigInt(amount.exponent - exponent);

function compareTo({ amount: a }: Quantity, { amount: b }: Quantity): number {
  const exponent = Math.min(a.exponent, b.exponent);
  return order(digitsAt(a, exponent), digitsAt(b, exponent));
}

function sum(a: Amount, b: Amount): Amount {
  const areCompact = a.isCompact && b.isCompact;
  if (areCompact && (a.digits === 0n || b.digits === 0n)) return b.digits === 0n ? a : b;
  const exponent = Math.min(a.exponent, b.exponent);
  const [x, y] = [digitsAt(a, exponent), digitsAt(b, exponent)];
  return { digits: x + y, exponent, isCompact: areCompact && [x, y, x + y].every(isInt64) };
}

function difference(a: Amount, b: Amount): Amount {
  // In an int64, the least value is its own negation.
  const compact = sum(a, { ...b, digits: BigInt.asIntN(64, -b.digits) });
  return compact.isCompact ? compact : sum(a, { ...b, digits: -b.digits, isCompact: false });
}

function asInteger({ amount }: Quantity): bigint | undefined {
  const value = amount.isCompact && amount.exponent >= 0 ? digitsAt(amount, 0) : undefined;
  return value !== undefined && isInt64(value) ? value : undefined;
}

/** Go's `math.Pow10` multiplies entries of two tables, which is not always the nearest double. */
function powerOfTen(exponent: number): number {
  if (exponent < -323) return 0;
  const [coarse, fine] = [Number(`1e${exponent - (exponent % 32)}`), Number(`1e${Math.abs(exponent % 32)}`)];
  return exponent < 0 ? coarse / fine : coarse * fine;
}

const combining = (name: string, apply: typeof sum) => {
  const combine = (a: Quantity, b: Amount) => new Quantity(apply(a.amount, b), true);
  return [
    method(name, [QUANTITY, QUANTITY], QUANTITY, (a, b) => combine(a, b.amount)),
    method(name, [QUANTITY, INT], QUANTITY, (a, digits) => combine(a, { digits, exponent: 0, isCompact: true })),
  ];
};

export const quantities: Library = {
  overloads: [
    func('quantity', [STRING], QUANTITY, parse, textCost),
    func('isQuantity', [STRING], BOOL, (text) => typeof read(text) !== 'string', textCost),
    func('sign', [QUANTITY], INT, ({ amount }) => BigInt(order(amount.digits, 0n))),
    method('isInteger', [QUANTITY], BOOL, (quantity) => asInteger(quantity) !== undefined),
    method('asInteger', [QUANTITY], INT, (quantity) => asInteger(quantity) ?? fail('cannot convert value to integer')),
    method(
      'asApproximateFloat',
      [QUANTITY],
      DOUBLE,
      ({ amount }) => Number(amount.digits) * powerOfTen(amount.exponent),
    ),
    method('compareTo', [QUANTITY, QUANTITY], INT, (a, b) => BigInt(compareTo(a, b))),
    method('isGreaterThan', [QUANTITY, QUANTITY], BOOL, (a, b) => compareTo(a, b) > 0),
    method('isLessThan', [QUANTITY, QUANTITY], BOOL, (a, b) => compareTo(a, b) < 0),
    ...combining('add', sum),
    ...combining('sub', difference),
  ],
};
