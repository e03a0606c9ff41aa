// Kubernetes' quantities, such as `500m`, `2k`, `1e3` or `1Gi`, with its grammar, rounding and spelling.
import Big from 'big.js';
import { parseInteger } from './go/numbers.js';

/** The digits of a quantity, with the zeros that its exponent stands for. Exact arithmetic cannot be interrupted. */
export const MAX_QUANTITY_DIGITS = 2000;

const SYNTAX = /^([+-]?)(\d*)(?!\d)(?:\.(\d*)(?!\d))?([eEinumkKMGTP]*[+-]?\d*)$/;
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
/** The exponent of the smallest unit. */
export const NANO = -9;
const EXA = 18;
const LARGEST_BINARY = 2n ** 63n - 1n;

/** A quantity is written back with the kind of suffix that it came with: `1k`, `1Ki` or `1e3`. */
export type Notation = 'decimal' | 'binary' | 'exponent';

/** The parts of a quantity's text. `power` is of two in binary notation, and otherwise of ten. */
export interface WrittenQuantity {
  readonly text: string;
  readonly whole: string;
  readonly fraction: string;
  readonly notation: Notation;
  readonly power: number;
}

/** `digits` times ten to the `exponent`. */
export interface Amount {
  readonly digits: bigint;
  readonly exponent: number;
}

/** The parts, or why the text is no quantity. */
export function readQuantity(text: string): WrittenQuantity | string {
  const [, , digits, fraction = '', suffix = ''] = SYNTAX.exec(text) ?? [];
  if (text === '' || digits === undefined) {
    return "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";
  }
  const scale = scaleOf(suffix);
  if (!scale) return "unable to parse quantity's suffix";
  const written = { text, whole: digits.replace(/^0+/, '') || '0', fraction, ...scale };
  return digits + fraction === '' && !isCompact(written) ? 'unable to parse numeric part of quantity' : written;
}

function scaleOf(suffix: string): Pick<WrittenQuantity, 'notation' | 'power'> | undefined {
  const [decimal, binary] = [DECIMAL_SUFFIXES.indexOf(suffix), BINARY_SUFFIXES.indexOf(suffix)];
  if (decimal >= 0) return { notation: 'decimal', power: NANO + 3 * decimal };
  if (binary >= 0) return { notation: 'binary', power: 10 * binary };
  const power = /^e/i.test(suffix) ? parseInteger(suffix.slice(1)) : undefined;
  if (power === undefined || BigInt.asIntN(64, power) !== power) return undefined;
  return { notation: 'exponent', power: Number(BigInt.asIntN(32, power)) };
}

/** Whether Kubernetes can tell from the text alone that it fits an int64, and so holds it in one. */
export const isCompact = ({ whole, fraction, notation, power }: WrittenQuantity): boolean =>
  notation === 'binary'
    ? fraction === '' && whole.length + (3 * power) / 10 <= 14
    : whole.length + fraction.length <= 18 && power - fraction.length >= NANO;

/** Undefined beyond MAX_QUANTITY_DIGITS. */
export function amountOf(written: WrittenQuantity): Amount | undefined {
  const { text, whole, fraction, notation, power } = written;
  if (whole.length + fraction.length + Math.abs(power) > MAX_QUANTITY_DIGITS) return undefined;
  const isBinary = notation === 'binary';
  let digits = BigInt(whole + fraction) << BigInt(isBinary ? power : 0);
  let exponent = (isBinary ? 0 : power) - fraction.length;
  if (!isCompact(written) && digits !== 0n) {
    // It is rounded up to a nano-unit, and one with a binary suffix is capped.
    const unit = 10n ** BigInt(Math.abs(exponent - NANO));
    [digits, exponent] = [exponent < NANO ? (digits + unit - 1n) / unit : digits * unit, NANO];
    if (isBinary && digits > LARGEST_BINARY * 10n ** 9n) [digits, exponent] = [LARGEST_BINARY, 0];
  }
  return { digits: text.startsWith('-') ? -digits : digits, exponent };
}

/** For an exponent that is not above the amount's own. */
export const digitsAt = (amount: Amount, exponent: number): bigint =>
  amount.digits * 10n ** BigInt(amount.exponent - exponent);

export function addAmounts(a: Amount, b: Amount): Amount {
  const exponent = Math.min(a.exponent, b.exponent);
  return { digits: digitsAt(a, exponent) + digitsAt(b, exponent), exponent };
}

/** -1, 0 or 1. */
export const compareAmounts = (a: Amount, b: Amount): number =>
  Math.sign(Number(addAmounts(a, { ...b, digits: -b.digits }).digits));

/** A whole number with the largest suffix that loses nothing. Binary notation is kept for whole amounts from 1Ki. */
export function formatAmount(amount: Amount, notation: Notation): string {
  if (amount.digits === 0n) return '0';
  let [digits, exponent] = [digitsAt(amount, NANO), NANO];
  const largest = notation === 'binary' ? 0 : notation === 'decimal' ? EXA : Infinity;
  while (exponent < largest && digits % 1000n === 0n) [digits, exponent] = [digits / 1000n, exponent + 3];
  if (notation === 'exponent') return exponent === 0 ? String(digits) : `${digits}e${exponent}`;
  if (notation === 'decimal') return `${digits}${DECIMAL_SUFFIXES[(exponent - NANO) / 3] ?? ''}`;

  if (exponent < 0 || (digits > -1024n && digits < 1024n)) return formatAmount(amount, 'decimal');
  let step = 0;
  while (step < BINARY_SUFFIXES.length - 1 && digits % 1024n === 0n) [digits, step] = [digits / 1024n, step + 1];
  return `${digits}${BINARY_SUFFIXES[step] ?? ''}`;
}

/** What Kubernetes writes back. It keeps a text that passes its quick test for canonical form, as `+1` and `1.234` do. */
export function canonicalText(written: WrittenQuantity, amount: Amount): string {
  const { text, whole, fraction, notation, power } = written;
  const looksCanonical =
    notation === 'binary'
      ? BigInt(whole) % 8n !== 0n && BigInt.asIntN(64, amount.digits) === amount.digits
      : (power - fraction.length) % 3 === 0 && !/^0|000$/.test(whole + fraction);
  return isCompact(written) && looksCanonical ? text : formatAmount(amount, notation);
}

/** A number that is no safe integer, such as 0.5, as the text that a Pod would hold it as. Any other is left as it is. */
export function settleQuantity(number: number): number | string {
  const written = Number.isSafeInteger(number) ? '' : readQuantity(String(number));
  const amount = typeof written === 'object' && amountOf(written);
  return amount ? canonicalText(written, amount) : number;
}

/** The exact value. Undefined if the text is no quantity, or has no digits, which Kubernetes would take for zero. */
export function parseQuantity(text: string): Big | undefined {
  const written = /^[+-]?\.?\d/.test(text) ? readQuantity(text) : '';
  const amount = typeof written === 'object' ? amountOf(written) : undefined;
  return amount && Big(`${amount.digits}e${amount.exponent}`);
}
