import { fail, UnsupportedError } from '../errors.js';
import { addAmounts, amountOf, compareAmounts, digitsAt, isCompact } from '../../machinery/quantity.js';
import { MAX_QUANTITY_DIGITS, readQuantity, type Amount as ExactAmount } from '../../machinery/quantity.js';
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

/**
 * Kubernetes holds a quantity in an int64 if it can tell that it fits, and `isInteger` and `asApproximateFloat` show
 * how it is held. So `1000m` is no integer.
 */
interface Amount extends ExactAmount {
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

function parse(text: string): Quantity {
  const written = readQuantity(text);
  if (typeof written === 'string') fail(written);
  const amount = amountOf(written);
  if (!amount) throw new UnsupportedError(`a quantity of more than ${MAX_QUANTITY_DIGITS} digits`);
  return new Quantity({ ...amount, isCompact: isCompact(written) }, false);
}

const compareTo = (a: Quantity, b: Quantity): number => compareAmounts(a.amount, b.amount);

function sum(a: Amount, b: Amount): Amount {
  const areCompact = a.isCompact && b.isCompact;
  if (areCompact && (a.digits === 0n || b.digits === 0n)) return b.digits === 0n ? a : b;
  const total = addAmounts(a, b);
  return { ...total, isCompact: areCompact && [a, b, total].every((each) => isInt64(digitsAt(each, total.exponent))) };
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
    func('isQuantity', [STRING], BOOL, (text) => typeof readQuantity(text) !== 'string', textCost),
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
