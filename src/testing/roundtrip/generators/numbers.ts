import fc from 'fast-check';
import type { Schema } from '../../../machinery/scheme/schema.js';

export function integers(schema: Schema): fc.Arbitrary<number> {
  const { format, minimum = -Infinity, maximum = Infinity, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  const [lowest, highest] =
    format === 'int32' ? [-(2 ** 31), 2 ** 31 - 1] : [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER];
  const min = Math.max(exclusiveMinimum ? Math.floor(minimum) + 1 : Math.ceil(minimum), lowest);
  const max = Math.min(exclusiveMaximum ? Math.ceil(maximum) - 1 : Math.floor(maximum), highest);
  return multipleOf ? multiples(multipleOf, min, max) : withEdges(fc.integer({ min, max }), min, max);
}

/** They may lie on a bound that is exclusive. */
export function numbers(schema: Schema): fc.Arbitrary<number> {
  const { minimum = -Number.MAX_VALUE, maximum = Number.MAX_VALUE, multipleOf } = schema;
  if (multipleOf) return multiples(multipleOf, minimum, maximum);
  // Most doubles are huge or tiny, and most that people write are neither.
  const everyday = fc.integer({ min: -10_000, max: 10_000 }).map((hundredths) => hundredths / 100);
  const anywhere = fc.oneof(
    everyday.map((value) => Math.min(Math.max(value, minimum), maximum)),
    fc.double({ min: minimum, max: maximum, noNaN: true }),
  );
  return withEdges(anywhere, minimum, maximum);
}

/** Rounding may spoil some, where the factor has a fraction. */
function multiples(factor: number, minimum: number, maximum: number): fc.Arbitrary<number> {
  const min = Math.max(Math.ceil(minimum / factor), Number.MIN_SAFE_INTEGER);
  const max = Math.min(Math.floor(maximum / factor), Number.MAX_SAFE_INTEGER);
  return withEdges(fc.integer({ min, max }), min, max).map((times) => times * factor + 0);
}

/** Code that takes 0 for absent, or is one off at a bound, would slip through an even spread. */
function withEdges(values: fc.Arbitrary<number>, min: number, max: number): fc.Arbitrary<number> {
  const edges = [0, 1, -1, min, max].filter((edge) => edge >= min && edge <= max);
  return fc.oneof({ arbitrary: values, weight: 2 }, fc.constantFrom(...edges));
}
