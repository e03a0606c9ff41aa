import fc from 'fast-check';
import type { Schema } from '../../../machinery/scheme/schema.js';

export function integers({ format, minimum = -Infinity, maximum = Infinity }: Schema): fc.Arbitrary<number> {
  const [lowest, highest] =
    format === 'int32' ? [-(2 ** 31), 2 ** 31 - 1] : [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER];
  const [min, max] = [Math.max(Math.ceil(minimum), lowest), Math.min(Math.floor(maximum), highest)];
  return withEdges(fc.integer({ min, max }), min, max);
}

export function numbers({ minimum = -Number.MAX_VALUE, maximum = Number.MAX_VALUE }: Schema): fc.Arbitrary<number> {
  // Most doubles are huge or tiny, and most that people write are neither.
  const everyday = fc.integer({ min: -10_000, max: 10_000 }).map((hundredths) => hundredths / 100);
  const anywhere = fc.oneof(
    everyday.map((value) => Math.min(Math.max(value, minimum), maximum)),
    fc.double({ min: minimum, max: maximum, noNaN: true }),
  );
  return withEdges(anywhere, minimum, maximum);
}

/** Code that takes 0 for absent, or is one off at a bound, would slip through an even spread. */
function withEdges(values: fc.Arbitrary<number>, min: number, max: number): fc.Arbitrary<number> {
  const edges = [0, 1, -1, min, max].filter((edge) => edge >= min && edge <= max);
  return fc.oneof({ arbitrary: values, weight: 2 }, fc.constantFrom(...edges));
}
