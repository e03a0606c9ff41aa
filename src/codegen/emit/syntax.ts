import { isList, isRecord } from '../../machinery/json.js';

// All that an API's author wrote reaches generated code through these, and so stays text.

const isIdentifier = (name: string): boolean => /^[A-Za-z_$][\w$]*$/.test(name);

export const access = (object: string, name: string): string =>
  isIdentifier(name) ? `${object}.${name}` : `${object}[${JSON.stringify(name)}]`;

export function key(name: string): string {
  // Written plainly, even in quotes, this key would set the object's prototype.
  if (name === '__proto__') return '["__proto__"]';
  return isIdentifier(name) ? name : JSON.stringify(name);
}

/** An object's entries as `key: value`, without those that are undefined. */
export const entries = (object: object): string[] =>
  Object.entries(object).flatMap(([name, value]) => (value === undefined ? [] : `${key(name)}: ${literal(value)}`));

export const braces = (members: readonly string[]): string => (members.length > 0 ? `{ ${members.join(', ')} }` : '{}');

export function literal(value: unknown): string {
  if (isList(value)) return `[${value.map(literal).join(', ')}]`;
  return isRecord(value) ? braces(entries(value)) : JSON.stringify(value);
}
