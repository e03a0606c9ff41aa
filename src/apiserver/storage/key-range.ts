import type { KeyRange } from './types.js';

/** The range's lowest key, and the lowest key above it. */
export function boundsOf(range: KeyRange): [low: string, high: string] {
  if ('key' in range) return [range.key, `${range.key}\0`];
  if (!range.prefix.endsWith('/'))
    throw new TypeError(`the prefix ${JSON.stringify(range.prefix)} must end in a slash`);
  // "0" is the character after "/".
  return [range.prefix, `${range.prefix.slice(0, -1)}0`];
}

/** No key ends in a slash and every prefix does, so one string can name either kind of range. */
export const nameOf = (range: KeyRange): string => ('key' in range ? range.key : range.prefix);

/** For `a/b/c`, these are `a/` and `a/b/`. */
export function prefixesOf(key: string): string[] {
  const prefixes = [];
  for (let end = key.indexOf('/') + 1; end > 0 && end < key.length; end = key.indexOf('/', end) + 1) {
    prefixes.push(key.slice(0, end));
  }
  return prefixes;
}

/** No group has this name. Under it the server keeps notes of its own, which hold no object's content. */
export const BOOKKEEPING_PREFIX = '_/';

export const isBookkeeping = (key: string): boolean => key.startsWith(BOOKKEEPING_PREFIX);
