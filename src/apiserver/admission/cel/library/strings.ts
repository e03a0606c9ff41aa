import type { Environment } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { isList } from '../../../../machinery/json.js';

/** Compiled regular expressions that are cached. A pattern can come from an object, so there must be a bound. */
const MAX_PATTERNS = 256;
/** The size of a regular expression times that of the text it is matched against. A match cannot be interrupted. */
const MAX_MATCH_STEPS = 50_000_000;
/** The length of a regular expression. */
const MAX_PATTERN_LENGTH = 10_000;
/** The text that `replace` may insert, which could otherwise be the square of its input. Above the largest request. */
const MAX_RESULT_LENGTH = 10_000_000;
/** The decimals that `format` prints. A double has no more that mean anything. */
const MAX_PRECISION = 100;

export function addStrings(env: Environment): void {
  const patterns = new LRUCache<string, RE2JS>({ max: MAX_PATTERNS, memoMethod: (text) => RE2JS.compile(text) });

  function findAll(text: string, pattern: string, limit = -1n): string[] {
    if (pattern.length > MAX_PATTERN_LENGTH) throw new Error('the regular expression is too long');
    const compiled = patterns.memo(pattern);
    const matcher = compiled.matcher(text);
    const found: string[] = [];
    while (limit < 0 || found.length < limit) {
      // Each search may read to the end of the text.
      const steps = compiled.programSize() * text.length * (found.length + 1);
      if (steps > MAX_MATCH_STEPS) throw new Error('the regular expression costs too much');
      if (!matcher.find()) break;
      found.push(matcher.group() ?? '');
    }
    return found;
  }
  const matches = (text: string, pattern: string): boolean => findAll(text, pattern, 1n).length > 0;

  env
    .registerFunction('string._matches(string): bool', matches)
    .registerFunction('_matches(string, string): bool', matches)
    .registerFunction('string.find(string): string', (text: string, re: string) => findAll(text, re, 1n)[0] ?? '')
    .registerFunction('string.findAll(string): list<string>', findAll)
    .registerFunction('string.findAll(string, int): list<string>', findAll)
    .registerFunction('string._lowerAscii(): string', (text: string) => text.replace(/[A-Z]+/g, (s) => s.toLowerCase()))
    .registerFunction('string._upperAscii(): string', (text: string) => text.replace(/[a-z]+/g, (s) => s.toUpperCase()))
    .registerFunction('string.charAt(int): string', charAt)
    .registerFunction('string.replace(string, string): string', replace)
    .registerFunction('string.replace(string, string, int): string', replace)
    .registerFunction('string.format(list): string', format)
    .registerFunction('_strings_quote(string): string', (text: string) => JSON.stringify(text));
}

function charAt(text: string, index: bigint): string {
  const characters = Array.from(text);
  if (index < 0 || index > characters.length) throw new Error(`index out of range: ${index}`);
  return characters[Number(index)] ?? '';
}

function replace(text: string, from: string, to: string, limit = -1n): string {
  let count = 0;
  return text.replaceAll(from, () => {
    if (limit >= 0 && count >= limit) return from;
    if (++count * to.length > MAX_RESULT_LENGTH) throw new Error('the result of replace is too long');
    return to;
  });
}

function format(template: string, values: unknown[]): string {
  let next = 0;
  return template.replace(/%(?:\.(\d+))?(.?)/g, (_clause, precision: string | undefined, verb: string) => {
    if (verb === '%') return '%';
    if (next >= values.length) throw new Error(`index ${next} out of range`);
    const value = values[next++];
    if (verb === 's') return show(value);
    if (verb === 'd' && typeof value === 'bigint') return String(value);
    if (verb === 'f' && typeof value === 'number')
      return value.toFixed(Math.min(Number(precision ?? 6), MAX_PRECISION));
    throw new Error(`cannot format the value with %${verb}`);
  });
}

function show(value: unknown): string {
  if (!isList(value)) {
    if (typeof value === 'object' && value !== null) throw new Error('cannot format the value with %s');
    return String(value);
  }
  return `[${value.map((item) => (typeof item === 'string' ? JSON.stringify(item) : show(item))).join(', ')}]`;
}
