// Readers for JSON from outside. Absent and null read as empty, as they do in Go; another type is an error.
import { isList, valueAt } from '../machinery/json.js';

const wrongType = (path: readonly string[], expected: string): Error =>
  new Error(`${path.join('.')} is not ${expected}`);

export function stringAt(value: unknown, ...path: string[]): string {
  const found = valueAt(value, path) ?? '';
  if (typeof found !== 'string') throw wrongType(path, 'a string');
  return found;
}

export function booleanAt(value: unknown, ...path: string[]): boolean {
  const found = valueAt(value, path) ?? false;
  if (typeof found !== 'boolean') throw wrongType(path, 'true or false');
  return found;
}

/** Undefined if it is absent, where Go has a pointer. */
export function integerAt(value: unknown, ...path: string[]): number | undefined {
  const found = valueAt(value, path) ?? undefined;
  if (found === undefined || (typeof found === 'number' && Number.isInteger(found))) return found;
  throw wrongType(path, 'an integer');
}

export function listAt(value: unknown, ...path: string[]): unknown[] {
  const found = valueAt(value, path) ?? [];
  if (!isList(found)) throw wrongType(path, 'a list');
  return found;
}

export function stringsAt(value: unknown, ...path: string[]): string[] {
  const found = listAt(value, ...path);
  if (!found.every((item) => typeof item === 'string')) throw wrongType(path, 'a list of strings');
  return found;
}
