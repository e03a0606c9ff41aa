// How Kubernetes reads a CRD's keywords. It has quirks, and objects that exist today depend on them.
import { MAX_QUOTED_CHARACTERS, shortened } from '../errors/field-errors.js';
import { formatShortest } from '../go/numbers.js';
import { quote } from '../go/quote.js';
import { escapingHtml, isInt64 } from '../go/values.js';
import { isList, jsonEqual, sortedJson } from '../json.js';
import type { Schema } from '../scheme/schema.js';
import { isUnchanged } from './correlation.js';
import { hasFormat, isKnownFormat } from './formats.js';
import type { Dialect, TypeMismatch } from './dialect.js';
import { matchesPattern } from './patterns.js';

/** Kubernetes takes a float for an integer if it is above one by less than a billionth of its size. */
export const isNearlyWhole = (value: number): boolean =>
  Math.abs(value) <= Number.MAX_SAFE_INTEGER &&
  (Number.isInteger(value) || (value > 1 && (value % 1) / (value + Math.trunc(value)) < 1e-9));

const goJson = (value: unknown): string => escapingHtml(sortedJson(value));

function show(value: unknown): string {
  if (typeof value === 'string') return shortened(quote(value.slice(0, MAX_QUOTED_CHARACTERS)));
  return typeof value === 'number' && !isInt64(value) ? formatShortest(value) : shortened(goJson(value));
}

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  return isList(value) ? 'array' : isInt64(value) ? 'integer' : typeof value;
}

const mismatch = (type: string, found: string): TypeMismatch => ({ expected: `${type}: ${show(found)}`, found });

const NUMBER_FORMATS = new Map([
  ['integer', 'int64'],
  ['number', 'float64'],
]);

function typeMismatch(schema: Schema, value: unknown): TypeMismatch | undefined {
  const type = schema['x-kubernetes-int-or-string'] ? 'integer,string' : (schema.type ?? '');
  const found = typeOf(value);
  if (found === type) return undefined;
  if (value === null) return type === '' || schema.nullable ? undefined : mismatch(type, found);
  const types = type.split(',');
  const takesNumber = (number: number) => type === 'number' || (types.includes('integer') && isNearlyWhole(number));
  if (types.includes(found) || (typeof value === 'number' && takesNumber(value))) return undefined;

  const { format = '' } = schema;
  if (!isKnownFormat(format)) return type === '' ? undefined : mismatch(type, found);
  if (found !== 'string' && found !== 'array') return mismatch(format, NUMBER_FORMATS.get(found) ?? '');
  // With a format, Kubernetes does not tell a list from a string.
  return type === 'number' || types.includes('integer') ? mismatch(type, found) : undefined;
}

/** The value is converted to each choice's type, so 1.5 is taken for a 1. */
const isChoice = (choice: unknown, value: unknown): boolean =>
  value !== null && jsonEqual(choice, isInt64(choice) && typeof value === 'number' ? Math.trunc(value) : value);

export const CUSTOM: Dialect = {
  show,
  typeMismatch,
  formatMismatch: (format, text) => (hasFormat(format, text) ? undefined : mismatch(format, text)),
  patternDemand: (pattern, text) => (matchesPattern(pattern, text) ? undefined : `match '${pattern}'`),
  // An integer is compared as an integer, with the fraction of its bound cut off.
  bound: (declared, value) =>
    isInt64(value)
      ? { limit: Math.trunc(declared), text: String(BigInt(Math.trunc(declared))) }
      : { limit: declared, text: formatShortest(declared) },
  unmetChoices: (choices, value) =>
    choices.length === 0 || choices.some((choice) => isChoice(choice, value))
      ? undefined
      : choices.map((choice) => (typeof choice === 'string' ? choice : goJson(choice))),
  isUnchanged,
};
