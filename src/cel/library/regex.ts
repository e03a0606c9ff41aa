import { LRUCache } from 'lru-cache';
import { RE2JS, RE2JSException } from 're2js';
import { absorbable, fail, UnsupportedError } from '../errors.js';
import { Meter, traversalCost } from '../meter.js';
import { LIST, listOf } from '../values/collections.js';
import { codePointCount } from '../values/text.js';
import { BOOL, INT, STRING, type Value } from '../values/value.js';
import { func, method, type Library } from './overload.js';

/** Compiled regular expressions that are cached. A pattern can come from an object, so there must be a bound. */
const MAX_PATTERNS = 256;
/** The instructions of all the cached regular expressions. */
const MAX_CACHED_INSTRUCTIONS = 500_000;
/** The states that one regular expression keeps from its matches. re2js would let each grow to 8 MiB. */
const MAX_AUTOMATON_BYTES = 256 * 1024;
/** The length of a regular expression: as much as an expression can hold. */
const MAX_PATTERN_LENGTH = 100_000;
/** A counted repetition, such as `a{1000}`, is compiled by writing it out. */
const COMPILE_STEPS_PER_CHARACTER = 2000;

const patterns = new LRUCache<string, RE2JS>({
  max: MAX_PATTERNS,
  maxSize: MAX_CACHED_INSTRUCTIONS,
  sizeCalculation: (compiled, pattern) => 1 + compiled.programSize() + pattern.length,
});

function compile(pattern: string, meter: Meter, errorPrefix: string): RE2JS {
  const cached = patterns.get(pattern);
  if (cached) return cached;
  if (pattern.length > MAX_PATTERN_LENGTH) throw new UnsupportedError('the regular expression is too long');
  try {
    const compiled = meter.watch(pattern.length * COMPILE_STEPS_PER_CHARACTER, () => RE2JS.compile(pattern));
    const { dfa } = compiled.re2();
    dfa.stateBudget = dfa.memBudget = MAX_AUTOMATON_BYTES;
    patterns.set(pattern, compiled);
    return compiled;
  } catch (error) {
    if (error instanceof RE2JSException) fail(errorPrefix + error.message);
    throw error;
  }
}

/** A match takes linear time, but with a large program and a long text that can still be too much. */
function matching<T>(pattern: string, worstCaseSteps: number, meter: Meter, match: () => T): T {
  try {
    return meter.watch(worstCaseSteps, match);
  } catch (error) {
    // It may have been cut off while it changed its own state.
    patterns.delete(pattern);
    throw error;
  }
}

function matches(text: string, pattern: string, meter: Meter): boolean {
  const compiled = compile(pattern, meter, '');
  return matching(pattern, compiled.programSize() * text.length, meter, () => compiled.test(text));
}

function findAll(text: string, pattern: string, limit: bigint, meter: Meter): string[] {
  const compiled = compile(pattern, meter, 'Illegal regex: ');
  const most = limit < 0 ? Infinity : Number(limit);
  // Each search may read to the end of the text.
  const worstCaseSteps = compiled.programSize() * text.length * Math.min(most, text.length);
  return matching(pattern, worstCaseSteps, meter, () => {
    const matcher = compiled.matcher(text);
    const found: string[] = [];
    let from = 0;
    let previousEnd = -1;
    while (found.length < most && from <= text.length && matcher.find(from)) {
      const [start, end] = [matcher.start(), matcher.end()];
      // Go leaves out an empty match that touches the one before it.
      if (end > start || start !== previousEnd) found.push(text.slice(start, end));
      previousEnd = end;
      from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
    }
    return found;
  });
}

export const matchCost = (text: string, patternLength: number): number =>
  traversalCost(1 + codePointCount(text)) * Math.ceil(patternLength / 4);

const cost = (text: string, pattern: string): number => matchCost(text, codePointCount(pattern));
const STRINGS = LIST.of(STRING);

/** Kubernetes compiles a constant pattern with the expression. So if one does not compile here, that is a gap. */
function checkCall(name: string, [, pattern]: readonly (Value | undefined)[]): void {
  if (typeof pattern !== 'string' || !['matches', 'find', 'findAll'].includes(name)) return;
  try {
    compile(pattern, new Meter(), '');
  } catch (error) {
    throw new UnsupportedError(absorbable(error).message);
  }
}

export const regex: Library = {
  checkCall,
  overloads: [
    method('matches', [STRING, STRING], BOOL, matches, cost),
    func('matches', [STRING, STRING], BOOL, matches),
    method(
      'find',
      [STRING, STRING],
      STRING,
      (text, pattern, meter) => findAll(text, pattern, 1n, meter)[0] ?? '',
      cost,
    ),
    method('findAll', [STRING, STRING], STRINGS, (text, re, meter) => listOf(findAll(text, re, -1n, meter)), cost),
    method('findAll', [STRING, STRING, INT], STRINGS, (...args) => listOf(findAll(...args)), cost),
  ],
};
