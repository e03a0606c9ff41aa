import fc from 'fast-check';
import { integers, numbers } from './numbers.js';
import { mapKeys, strings } from './strings.js';

/** Enough for a list in an object in a list. */
const MAX_DEPTH = 3;
const MAX_CHILDREN = 3;

const scalars = fc.oneof(fc.constant(null), fc.boolean(), integers({}), numbers({}), strings({}, 'free-form text'));

function valuesOfDepth(depth: number): fc.Arbitrary<unknown> {
  if (depth === 0) return scalars;
  const children = valuesOfDepth(depth - 1);
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: scalars, weight: 2 },
    fc.array(children, { maxLength: MAX_CHILDREN }),
    fc
      .array(fc.tuple(mapKeys, children), { maxLength: MAX_CHILDREN })
      .map((entries) => Object.fromEntries<unknown>(entries)),
  );
}

export const freeFormValues = valuesOfDepth(MAX_DEPTH);
