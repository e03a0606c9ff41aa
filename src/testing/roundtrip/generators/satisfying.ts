import type fc from 'fast-check';

/** Enough to meet a rule that one value in a few hundred meets, and still over in seconds. */
const MAX_MISSES_IN_A_ROW = 5000;

/** A filter that gives up with an error, where fast-check's own would spin for ever. */
export function satisfying<T>(values: fc.Arbitrary<T>, what: string, holds: (value: T) => boolean): fc.Arbitrary<T> {
  let misses = 0;
  return values.filter((value) => {
    misses = holds(value) ? 0 : misses + 1;
    if (misses < MAX_MISSES_IN_A_ROW) return misses === 0;
    misses = 0;
    throw new Error(`cannot generate ${what}: none of ${MAX_MISSES_IN_A_ROW} tries was valid`);
  });
}
