// `'%s'.format([…])`, as in version 2 of the strings extension. Later versions, which Kubernetes does not use, differ.
import { fail, UnsupportedError } from '../errors.js';
import { formatFixed, formatShortest, scientific, signOf } from '../../machinery/go/numbers.js';
import { quote } from '../../machinery/go/quote.js';
import { formatDuration, formatTimestamp } from '../go/time.js';
import type { Meter } from '../meter.js';
import { CelList, CelMap } from '../values/collections.js';
import { bufferOf, compareText } from '../values/text.js';
import { CelType, Duration, Timestamp, typeOf, Uint, type Value } from '../values/value.js';
import { decodeText } from './conversions.js';

/** The precision in a clause of `format`. A double has no more digits that mean anything. */
const MAX_PRECISION = 100;
const DEFAULT_PRECISION = 6;
const CLAUSE = /%(?:%|(?:\.(\d*))?(.?))/gsu;
const NON_FINITE = new Map<Value, number>([
  ['NaN', NaN],
  ['Infinity', Infinity],
  ['-Infinity', -Infinity],
]);
const SUPERSCRIPTS = '⁰¹²³⁴⁵⁶⁷⁸⁹';

export function formatString(template: string, args: CelList, meter: Meter): string {
  let index = 0;
  return template.replace(CLAUSE, (clause, digits: string | undefined, verb: string) => {
    if (clause === '%%') return '%';
    if (index >= args.size) fail(`index ${index} out of range`);
    if (verb === '') fail('unexpected end of string');
    if (digits === '') fail('could not parse formatting clause: error while parsing precision');
    const precision = Number(digits ?? DEFAULT_PRECISION);
    if (precision > MAX_PRECISION) throw new UnsupportedError(`a precision of more than ${MAX_PRECISION}`);
    const text = formatClause(verb, args.at(index++), precision, meter);
    meter.buildText(text.length);
    return text;
  });
}

const refuse = (rule: string, value: Value): never =>
  fail(`error during formatting: ${rule}, was given ${typeOf(value).name}`);

function formatClause(verb: string, value: Value, precision: number, meter: Meter): string {
  const whole = typeof value === 'bigint' ? value : value instanceof Uint ? value.value : undefined;
  // Adding zero drops the sign of -0.0.
  const double = typeof value === 'number' ? value + 0 : NON_FINITE.get(value);
  switch (verb) {
    case 's':
      return asText(value, meter);
    case 'd':
      return whole?.toString() ?? refuse('decimal clause can only be used on integers', value);
    case 'o':
      return whole?.toString(8) ?? refuse('octal clause can only be used on integers', value);
    case 'b':
      if (typeof value === 'boolean') return value ? '1' : '0';
      return whole?.toString(2) ?? refuse('only integers and bools can be formatted as binary', value);
    case 'x':
      if (typeof value === 'string') return Buffer.from(value).toString('hex');
      if (value instanceof Uint8Array) return bufferOf(value).toString('hex');
      return whole?.toString(16) ?? refuse('only integers, byte buffers, and strings can be formatted as hex', value);
    case 'X':
      return formatClause('x', value, precision, meter).toUpperCase();
    case 'f':
      if (double === undefined) return refuse('fixed-point clause can only be used on doubles', value);
      return nonFinite(double) ?? grouped(formatFixed(double, precision));
    case 'e':
      if (double === undefined) return refuse('scientific clause can only be used on doubles', value);
      // Kubernetes takes the precision for a width.
      return (nonFinite(double) ?? withPowerOfTen(double)).padStart(precision);
    default:
      return fail(`could not parse formatting clause: unrecognized formatting clause "${verb}"`);
  }
}

// Doubles are written for an American reader.

const nonFinite = (value: number): string | undefined =>
  Number.isFinite(value) ? undefined : Number.isNaN(value) ? 'NaN' : `${signOf(value)}∞`;

const grouped = (text: string): string => text.replace(/\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, ','));

function withPowerOfTen(value: number): string {
  const { mantissa, exponent } = scientific(value, DEFAULT_PRECISION);
  const power = String(Math.abs(exponent))
    .padStart(2, '0')
    .replace(/\d/g, (digit) => SUPERSCRIPTS.charAt(Number(digit)));
  return `${signOf(value)}${mantissa}×10${exponent < 0 ? '⁻' : ''}${power}`;
}

function asText(value: Value, meter: Meter): string {
  if (typeof value === 'number') return formatShortest(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Uint) return String(value.value);
  if (value instanceof Uint8Array) return decodeText(value, meter);
  if (value instanceof Timestamp) return formatTimestamp(value);
  if (value instanceof Duration) return formatDuration(value);
  if (value instanceof CelType) return value.name;
  if (value instanceof CelList) {
    const items = value.toArray().map((item) => asElement(item, meter));
    return `[${items.join(', ')}]`;
  }
  if (value instanceof CelMap) {
    const entries = value.entries().map(([key, item]) => [asKey(key, meter), asElement(item, meter)] as const);
    const sorted = entries.sort(([a], [b]) => compareText(a, b));
    return `{${sorted.map((entry) => entry.join(':')).join(', ')}}`;
  }
  return refuse(
    'string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, and timestamps',
    value,
  );
}

function asKey(key: Value, meter: Meter): string {
  const isPlain = key instanceof Uint || (typeof key !== 'object' && typeof key !== 'number');
  return isPlain ? asElement(key, meter) : refuse('no formatting function for the key of a map', key);
}

function asElement(value: Value, meter: Meter): string {
  const text = typeof value === 'number' ? formatFixed(value, DEFAULT_PRECISION) : asText(value, meter);
  meter.buildText(16 + text.length);
  if (typeof value === 'string' || (typeof value === 'number' && !Number.isFinite(value))) return quote(text);
  if (value instanceof Uint8Array) return `b${quote(text)}`;
  if (value instanceof Timestamp) return `timestamp("${text}")`;
  return value instanceof Duration ? `duration("${text}")` : text;
}
