// A rule names the field `max-age` as `max__dash__age`, and `namespace` as `__namespace__` or as it is.
import { RESERVED_WORDS } from '../syntax/parse.js';

const ESCAPES = new Map([
  ['__', '__underscores__'],
  ['.', '__dot__'],
  ['-', '__dash__'],
  ['/', '__slash__'],
]);

/** Undefined for a field that no rule can name. */
export function escapeName(key: string): string | undefined {
  if (RESERVED_WORDS.has(key)) return `__${key}__`;
  return /^(?!\d)[\w./-]+$/.test(key) ? key.replace(/__|[./-]/g, (part) => ESCAPES.get(part) ?? part) : undefined;
}

/** The keys of an object's fields, by every name that a rule has for them. */
export const keysByName = (keys: readonly string[]): ReadonlyMap<string, string> =>
  new Map(
    keys.flatMap((key) => {
      const name = escapeName(key);
      if (name === undefined) return [];
      return RESERVED_WORDS.has(key) ? [[name, key] as const, [key, key] as const] : [[name, key] as const];
    }),
  );
