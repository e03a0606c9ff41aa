import { quote } from '../../errors/field-errors.js';
import { formatPath, Malformed, type FieldPath } from '../document.js';
import { wellFormed } from '../json-text.js';

export const CORE = 'tag:yaml.org,2002:';
export const STRING_TAG = `${CORE}str`;

/** A scalar as it was written. */
export interface YamlScalar {
  readonly text: string;
  /** Undefined for a plain scalar, which has neither a tag nor quotes. */
  readonly tag: string | undefined;
}

type ScalarValue = string | number | boolean | null;

const spellings = (words: string[], value: ScalarValue): [string, ScalarValue][] =>
  words
    .flatMap((word) => [word, word.toUpperCase(), word.replace(/[a-z]/, (first) => first.toUpperCase())])
    .map((spelling) => [spelling, value]);

const WORDS = new Map([
  ...spellings(['y', 'yes', 'on', 'true'], true),
  ...spellings(['n', 'no', 'off', 'false'], false),
  ...spellings(['', '~', 'null'], null),
]);

const NUMBER_START = /^(?:[-+\d]|\.[^_])/;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const INTEGER = /^([-+]?)(?:(0x[\da-f]+|0o[0-7]+|0b[01]+|[1-9]\d*)|0([0-7]*))$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

/** What a scalar must read as, if it has one of these tags. */
const TAG_CHECKS = new Map<string, (value: ScalarValue, text: string) => boolean>([
  [`${CORE}null`, (value) => value === null],
  [`${CORE}bool`, (value) => typeof value === 'boolean'],
  [`${CORE}int`, (_value, text) => readInteger(text) !== undefined],
  [`${CORE}float`, (value) => typeof value === 'number'],
]);

export const isMergeKey = ({ text, tag }: YamlScalar): boolean =>
  text === '<<' && (tag === undefined || tag === `${CORE}merge`);

/** Throws Malformed for an integer that the caller cannot take. */
export type IntegerCheck = (literal: string, path: FieldPath) => void;

/** Reads a scalar as Kubernetes does: as YAML 1.1, less dates and base 60, plus `0o7` and `1e3`. Throws Malformed. */
export function readScalar({ text, tag }: YamlScalar, path: FieldPath, checkInteger: IntegerCheck): ScalarValue {
  if (tag === undefined) return readPlain(text, path, checkInteger);
  if (wellFormed(text) !== text) {
    throw new Malformed(`${formatPath(path)}: an escape stands for half a surrogate pair, which is no character`);
  }
  if (tag === `${CORE}binary`) return readBinary(text, path);
  const fits = TAG_CHECKS.get(tag);
  if (fits === undefined) return text;
  const value = readPlain(text, path, checkInteger);
  if (fits(value, text)) return value;
  throw new Malformed(`${formatPath(path)}: ${quote(text)} is not a !!${tag.slice(CORE.length)}`);
}

/** The name that Kubernetes makes of a key that is a number. Undefined for any other key. */
export function numericKey({ text, tag }: YamlScalar): string | undefined {
  if (tag !== undefined || !NUMBER_START.test(text)) return undefined;
  if (NOT_FINITE.test(text)) return text.toLowerCase().replace('+', '');
  const integer = readInteger(text);
  if (integer !== undefined) return String(integer);
  const float = readFloat(text);
  return float === undefined ? undefined : formatFloat32(Math.fround(float));
}

/** With the fewest digits that tell it from its neighbours, and an exponent where Go's `%g` writes one. */
function formatFloat32(value: number): string {
  if (!Number.isFinite(value)) return value > 0 ? '.inf' : '-.inf';
  if (Object.is(value, -0)) return '-0';
  let digits = 1;
  while (Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  const shortest = Number(value.toPrecision(digits));
  const isPlain = shortest === 0 || (Math.abs(shortest) >= 1e-4 && Math.abs(shortest) < 1e6);
  return isPlain ? String(shortest) : shortest.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}

function readPlain(text: string, path: FieldPath, checkInteger: IntegerCheck): ScalarValue {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!NUMBER_START.test(text)) return text;
  if (NOT_FINITE.test(text)) throw new Malformed(`${formatPath(path)}: ${text} is not a number that JSON can hold`);

  const integer = readInteger(text);
  if (integer !== undefined) {
    checkInteger(String(integer), path);
    return Number(integer);
  }
  return readFloat(text) ?? text;
}

function readFloat(text: string): number | undefined {
  const digits = text.replaceAll('_', '');
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}

/** Undefined unless it is an integer of at most 64 bits. */
function readInteger(text: string): bigint | undefined {
  // Kubernetes also takes the sign of a binary number after its prefix.
  const digits = text.replaceAll('_', '').replace(/^0b([-+])/, '$10b');
  const [whole, sign, literal, octal = ''] = INTEGER.exec(digits) ?? [];
  if (whole === undefined) return undefined;
  const magnitude = literal ?? `0o0${octal}`;
  if (Number(magnitude) > 2 ** (sign ? 63 : 64)) return undefined;
  return sign === '-' ? -BigInt(magnitude) : BigInt(magnitude);
}

function readBinary(text: string, path: FieldPath): string {
  const base64 = text.replace(/[\r\n]/g, '');
  if (base64.length % 4 === 0 && BASE64.test(base64)) return Buffer.from(base64, 'base64').toString();
  throw new Malformed(`${formatPath(path)}: a !!binary value must be base64`);
}
