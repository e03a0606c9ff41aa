// JSON values the way Go holds them in an `interface{}`, for the messages that show one.
import { isList, isRecord } from '../json.js';
import { formatShortest } from './numbers.js';

/** Go reads any other number as a float. */
export const isInt64 = (value: unknown): value is number =>
  typeof value === 'number' && Number.isInteger(value) && Math.abs(value) < 2 ** 63;

/** `%T`. */
export function goType(value: unknown): string {
  if (value === null) return '<nil>';
  if (typeof value === 'number') return isInt64(value) ? 'int64' : 'float64';
  if (typeof value === 'object') return isList(value) ? '[]interface {}' : 'map[string]interface {}';
  return typeof value === 'boolean' ? 'bool' : 'string';
}

/** `%v`. */
export function goText(value: unknown): string {
  if (value === null) return '<nil>';
  if (isList(value)) return `[${value.map(goText).join(' ')}]`;
  if (typeof value === 'number' && !isInt64(value)) return formatShortest(value);
  if (!isRecord(value)) return typeof value === 'string' ? value : JSON.stringify(value);
  const entries = Object.keys(value)
    .sort()
    .map((key) => `${key}:${goText(value[key])}`);
  return `map[${entries.join(' ')}]`;
}

/** JSON as Go writes it, with what HTML gives a meaning to escaped. */
export const escapingHtml = (json: string): string =>
  json.replace(/[<>&\u2028\u2029]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`);
