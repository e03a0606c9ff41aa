import Big from 'big.js';
import { quote } from '../machinery/errors/field-errors.js';
import type { Quantity } from '../machinery/meta/scalars.js';
import { addAmounts, amountOf, canonicalText, compareAmounts, formatAmount } from '../machinery/quantity.js';
import { MAX_QUANTITY_DIGITS, NANO, readQuantity, type Amount, type Notation } from '../machinery/quantity.js';
import type { WrittenQuantity } from '../machinery/quantity.js';

function parse(quantity: Quantity): { written: WrittenQuantity; amount: Amount } {
  const written = readQuantity(String(quantity));
  if (typeof written === 'string') throw new RangeError(`${quote(quantity)} is not a quantity: ${written}`);
  const amount = amountOf(written);
  if (!amount) throw new RangeError(`${quote(quantity)} has more than ${MAX_QUANTITY_DIGITS} digits`);
  return { written, amount };
}

/** The nearest number: 0.5 for `500m`, and 1024 for `1Ki`. Like each of these helpers, it throws for what is no quantity. */
export function quantityToNumber(quantity: Quantity): number {
  const { digits, exponent } = parse(quantity).amount;
  return Number(`${digits}e${exponent}`);
}

/** The text that Kubernetes writes back: `500m` for 0.5, and `1536Mi` for `1.5Gi`. */
export function canonicalQuantity(quantity: Quantity): string {
  const { written, amount } = parse(quantity);
  return canonicalText(written, amount);
}

/** Exactly: -1 if the first is less, 0 if they are equal, and 1 if it is more. */
export const compareQuantities = (a: Quantity, b: Quantity): number => compareAmounts(parse(a).amount, parse(b).amount);

/**
 * The exact sum, with the kind of suffix that the first term has, zeros aside.
 *
 * @example
 * ```ts
 * import { addQuantities, compareQuantities, type PodSpec } from 'pizza-apiserver/core';
 *
 * export function fitsIn4Gi({ containers }: PodSpec): boolean {
 *   const memory = addQuantities(...containers.map(({ resources }) => resources?.requests?.memory ?? 0));
 *   return compareQuantities(memory, '4Gi') <= 0;
 * }
 * ```
 */
export const addQuantities = (...quantities: readonly Quantity[]): string =>
  total(quantities.map((quantity) => [quantity, 1n]));

/** The exact difference, which may be negative. */
export const subtractQuantities = (from: Quantity, quantity: Quantity): string =>
  total([
    [from, 1n],
    [quantity, -1n],
  ]);

/** The product with a count of replicas, or a factor such as 1.5. As in Kubernetes, a part of `1n` is rounded up. */
export function multiplyQuantity(quantity: Quantity, factor: number): string {
  if (!Number.isFinite(factor)) throw new RangeError(`a quantity cannot be multiplied by ${factor}`);
  const { written, amount } = parse(quantity);
  const nanos = Big(`${amount.digits}e${amount.exponent - NANO}`)
    .times(factor)
    .round(0, Big.roundUp);
  return formatAmount({ digits: BigInt(nanos.toFixed()), exponent: NANO }, written.notation);
}

function total(terms: readonly (readonly [Quantity, sign: bigint])[]): string {
  let sum: Amount = { digits: 0n, exponent: 0 };
  let notation: Notation = 'decimal';
  for (const [quantity, sign] of terms) {
    const { written, amount } = parse(quantity);
    if (sum.digits === 0n) notation = written.notation;
    sum = addAmounts(sum, { ...amount, digits: amount.digits * sign });
  }
  return formatAmount(sum, notation);
}
