// A CRD's patterns are RE2's: a match takes time in proportion to the text, whatever the pattern.
import { createRequire } from 'node:module';
import type * as Re2 from 're2js';

/** The states that one regular expression keeps from its matches. re2js would let each grow to 8 MiB. */
const MAX_AUTOMATON_BYTES = 256 * 1024;

// Loaded for the first pattern, since most servers have none.
const load: (name: 're2js') => typeof Re2 = createRequire(import.meta.url);

/** Only schemas fill it. CRDs repeat a few patterns many times. */
const compiled = new Map<string, Re2.RE2JS>();

function compile(pattern: string): Re2.RE2JS {
  let expression = compiled.get(pattern);
  if (expression === undefined) {
    expression = load('re2js').RE2JS.compile(pattern);
    const { dfa } = expression.re2();
    dfa.stateBudget = dfa.memBudget = MAX_AUTOMATON_BYTES;
    compiled.set(pattern, expression);
  }
  return expression;
}

/** Whether the pattern is found anywhere in the text. */
export const matchesPattern = (pattern: string, text: string): boolean => compile(pattern).test(text);

/** Why the pattern does not compile, if it does not. */
export function patternProblem(pattern: string): string | undefined {
  try {
    compile(pattern);
    return undefined;
  } catch (error) {
    if (error instanceof load('re2js').RE2JSException) return error.message;
    throw error;
  }
}
