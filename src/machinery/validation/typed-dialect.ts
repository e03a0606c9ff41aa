// How the keywords of a typed API are read: as strictly as its clients' types need.
import { quote } from '../errors/field-errors.js';
import { isList, isRecord, jsonEqual } from '../json.js';
import type { Schema } from '../scheme/schema.js';
import { isDecodable } from './decodable-formats.js';
import type { Dialect } from './dialect.js';
import { hasFormat } from './formats.js';
import { matchesPattern, patternProblem } from './patterns.js';

/** The name of the schema's type, unless the value is of it. TypeScript lets server code put 1.5 in an Int32. */
export function unmetType(schema: Schema, value: unknown): string | undefined {
  const { type, format } = schema;
  switch (type) {
    case 'object':
      return isRecord(value) ? undefined : type;
    case 'array':
      return isList(value) ? undefined : type;
    case 'string':
    case 'boolean':
      return typeof value === type ? undefined : type;
    case 'number':
      return Number.isFinite(value) ? undefined : type;
    case 'integer':
      if (format === 'int32') return isInt32(value) ? undefined : format;
      return Number.isSafeInteger(value) ? undefined : type;
    case undefined:
      if (!schema['x-kubernetes-int-or-string'] || typeof value === 'string' || isInt32(value)) return undefined;
      if (!isQuantity(schema)) return 'int32 or string';
      return Number.isSafeInteger(value) ? undefined : 'integer or string';
  }
}

const isInt32 = (value: unknown): boolean => typeof value === 'number' && (value | 0) === value;

/** A Quantity has the schema of an IntOrString, with a pattern for its units. In Go only a Quantity has 64 bits. */
export const isQuantity = ({ pattern, 'x-kubernetes-int-or-string': isIntOrString }: Schema): boolean =>
  isIntOrString === true && pattern !== undefined && matches(pattern, '1Gi') && !matches(pattern, '1Gx');

/** Only schemas fill it. */
const matchers = new Map<string, (text: string) => boolean>();

/** A pattern means what it does in a CRD. One that RE2 cannot read, as with a look-ahead, is JavaScript's. */
export function matches(pattern: string, text: string): boolean {
  let matcher = matchers.get(pattern);
  if (matcher === undefined) {
    const expression = patternProblem(pattern) === undefined ? undefined : new RegExp(pattern, 'u');
    matcher = (each) => expression?.test(each) ?? matchesPattern(pattern, each);
    matchers.set(pattern, matcher);
  }
  return matcher(text);
}

function patternDemand(pattern: string, text: string): string | undefined {
  try {
    return matches(pattern, text) ? undefined : `match '${pattern}'`;
  } catch (error) {
    // In JavaScript, a group that repeats millions of times overflows the stack.
    if (!(error instanceof RangeError)) throw error;
    return `be short enough to be checked against '${pattern}'`;
  }
}

export const TYPED: Dialect = {
  show: quote,
  typeMismatch(schema, value) {
    const expected = unmetType(schema, value);
    return expected === undefined ? undefined : { expected, found: value };
  },
  formatMismatch: (format, text) =>
    (isDecodable(format, text) ?? hasFormat(format, text)) ? undefined : { expected: format, found: text },
  patternDemand,
  bound: (limit) => ({ limit, text: String(limit) }),
  unmetChoices: (choices, value) => (choices.some((choice) => jsonEqual(choice, value)) ? undefined : choices),
  isUnchanged: (_node, value, old) => jsonEqual(value, old),
};
