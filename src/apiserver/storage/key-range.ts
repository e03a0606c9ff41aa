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

/** `GROUP/PLURAL/`, of a key or of a prefix that is at least that long. */
export function kindPrefixOf(key: string): string {
  const groupEnd = key.indexOf('/') + 1;
  return key.slice(0, key.indexOf('/', groupEnd) + 1 || groupEnd);
}

/** A shorter prefix spans several kinds. */
export const isKindPrefix = (prefix: string): boolean => prefix.endsWith('/') && prefix.split('/').length === 3;

/** Undefined for a cluster-scoped object, and for one that is not served. */
export function namespaceOf(key: string): string | undefined {
  const parts = key.split('/');
  return parts.length === 4 ? parts[2] : undefined;
}

/** What is left of a range after a key. */
export function remainderOf(range: KeyRange, afterKey: string | undefined): [low: string, high: string] {
  const [low, high] = boundsOf(range);
  return [afterKey !== undefined && afterKey >= low ? `${afterKey}\0` : low, high];
}

export const holds = (range: KeyRange, key: string): boolean =>
  'key' in range ? key === range.key : key.startsWith(range.prefix);

export const compareKeys = (a: string, b: string): number => (a < b ? -1 : a === b ? 0 : 1);

/** No group has this name. Under it the server keeps notes of its own, which hold no object's content. */
export const BOOKKEEPING_PREFIX = '_/';

export const isBookkeeping = (key: string): boolean => key.startsWith(BOOKKEEPING_PREFIX);
