// `'%s'.format([…])`, as in version 2 of the strings extension. Later versions, which Kubernetes does not use, differ.
import { fail, UnsupportedError } from '../errors.js';
import { formatFixed, formatShortest, scientific, signOf } from '../../machinery/go/numbers.js';
import { quote } from '../../machinery/go/quote.js';
import { formatDuration, formatTimestamp } from '../go/time.js';
import type { Meter } from '../meter.js';
import { CelList, CelMap } from '../values/collections.js';
import { ORDERED_TYPES } from '../values/comparison.js';
import { bufferOf, compareText } from '../values/text.js';
import { CelType, Duration, Timestamp, typeOf, Uint, type Type, type Value } from '../values/value.js';
import { decodeText } from './conversions.js';

/** The precision in a clause of `format`. A double has no more digits that mean anything. */
const MAX_PRECISION = 100;
const DEFAULT_PRECISION = 6;
export const CLAUSE = /%(?:%|(?:\.(\d*))?(.?))/gsu;
const NON_FINITE = new Map<Value, number>([
  ['NaN', NaN],
  ['Infinity', Infinity],
  ['-Infinity', -Infinity],
]);
const SUPERSCRIPTS = '⁰¹²³⁴⁵⁶⁷⁸⁹';

const INTEGERS = ['int', 'uint'];
const HEX = {
  rule: 'only integers, byte buffers, and strings can be formatted as hex',
  types: [...INTEGERS, 'string', 'bytes'],
};
/** The types that each verb takes, and what Kubernetes says of any other. */
const VERBS = new Map([
  ['d', { rule: 'decimal clause can only be used on integers', types: INTEGERS }],
  ['o', { rule: 'octal clause can only be used on integers', types: INTEGERS }],
  ['b', { rule: 'only integers and bools can be formatted as binary', types: [...INTEGERS, 'bool'] }],
  ['x', HEX],
  ['X', HEX],
  ['f', { rule: 'fixed-point clause can only be used on doubles', types: ['double', 'string'] }],
  ['e', { rule: 'scientific clause can only be used on doubles', types: ['double', 'string'] }],
  [
    's',
    {
      rule: 'string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, and timestamps',
      types: [...ORDERED_TYPES.map(({ name }) => name), 'list', 'map', 'type', 'null_type'],
    },
  ],
]);

/** Why a clause is none, or does not take a value of that type. */
export function clauseProblem(verb: string, digits: string | undefined, type?: Type): string | undefined {
  if (verb === '') return 'unexpected end of string';
  if (digits === '') return 'could not parse formatting clause: error while parsing precision';
  const types = VERBS.get(verb)?.types;
  if (!types) return `could not parse formatting clause: unrecognized formatting clause "${verb}"`;
  return !type || types.includes(type.name) ? undefined : refusal(verb, type);
}

const refusal = (verb: string, { name }: Type): string =>
  `error during formatting: ${VERBS.get(verb)?.rule}, was given ${name}`;

const refuse = (verb: string, value: Value): never => fail(refusal(verb, typeOf(value)));

export function formatString(template: string, args: CelList, meter: Meter): string {
  let index = 0;
  return template.replace(CLAUSE, (clause, digits: string | undefined, verb: string) => {
    if (clause === '%%') return '%';
    if (index >= args.size) fail(`index ${index} out of range`);
    const problem = clauseProblem(verb, digits);
    if (problem !== undefined) fail(problem);
    const precision = Number(digits ?? DEFAULT_PRECISION);
    if (precision > MAX_PRECISION) throw new UnsupportedError(`a precision of more than ${MAX_PRECISION}`);
    const value = args.at(index++);
    const text = formatClause(verb, value, precision, meter) ?? refuse(verb, value);
    meter.buildText(text.length);
    return text;
  });
}

/** Undefined if the verb does not take the value. */
function formatClause(verb: string, value: Value, precision: number, meter: Meter): string | undefined {
  const whole = typeof value === 'bigint' ? value : value instanceof Uint ? value.value : undefined;
  // Adding zero drops the sign of -0.0.
  const double = typeof value === 'number' ? value + 0 : NON_FINITE.get(value);
  switch (verb) {
    case 'd':
      return whole?.toString();
    case 'o':
      return whole?.toString(8);
    case 'b':
      return typeof value === 'boolean' ? String(Number(value)) : whole?.toString(2);
    case 'x':
      if (typeof value === 'string') return Buffer.from(value).toString('hex');
      return value instanceof Uint8Array ? bufferOf(value).toString('hex') : whole?.toString(16);
    case 'X':
      return formatClause('x', value, precision, meter)?.toUpperCase();
    case 'f':
      return double === undefined ? undefined : (nonFinite(double) ?? grouped(formatFixed(double, precision)));
    case 'e':
      // Kubernetes takes the precision for a width.
      return double === undefined ? undefined : (nonFinite(double) ?? withPowerOfTen(double)).padStart(precision);
    default:
      return asText(value, meter);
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
  return refuse('s', value);
}

function asKey(key: Value, meter: Meter): string {
  const isPlain = key instanceof Uint || (typeof key !== 'object' && typeof key !== 'number');
  return isPlain
    ? asElement(key, meter)
    : fail(`error during formatting: no formatting function for the key of a map, was given ${typeOf(key).name}`);
}

function asElement(value: Value, meter: Meter): string {
  const text = typeof value === 'number' ? formatFixed(value, DEFAULT_PRECISION) : asText(value, meter);
  meter.buildText(16 + text.length);
  if (typeof value === 'string' || (typeof value === 'number' && !Number.isFinite(value))) return quote(text);
  if (value instanceof Uint8Array) return `b${quote(text)}`;
  if (value instanceof Timestamp) return `timestamp("${text}")`;
  return value instanceof Duration ? `duration("${text}")` : text;
}
