// The signatures of what looks like a call to the checker, and is no function when it runs.
import type { Signature } from '../library/overload.js';
import { LIST, MAP } from '../values/collections.js';
import { ORDERED_TYPES } from '../values/comparison.js';
import { A, B, BOOL, INT, OPTIONAL, type CelType, type Type } from '../values/value.js';

const signature = (params: readonly CelType[], result: Type): Signature => ({ params, result });

const [ANY_LIST, ANY_MAP, MAYBE] = [LIST.of(A), MAP.of(A, B), OPTIONAL.of(A)];
const PLAIN_INDEX = [signature([ANY_LIST, INT], A), signature([ANY_MAP, A], B)];
const INDEX_OF_OPTIONAL = [
  signature([OPTIONAL.of(ANY_LIST), INT], MAYBE),
  signature([OPTIONAL.of(ANY_MAP), A], OPTIONAL.of(B)),
];

/** By the names that Kubernetes gives them in its errors. */
export const FORMS = {
  '_?_:_': [signature([BOOL, A, A], A)],
  '_[_]': [...PLAIN_INDEX, ...INDEX_OF_OPTIONAL],
  '_[?_]': [...PLAIN_INDEX.map(({ params, result }) => signature(params, OPTIONAL.of(result))), ...INDEX_OF_OPTIONAL],
  or: [signature([MAYBE, MAYBE], MAYBE)],
  orValue: [signature([MAYBE, A], A)],
  value: [signature([MAYBE], A)],
  transformMapEntry: [signature([ANY_MAP], ANY_MAP)],
  sortBy: ORDERED_TYPES.map((key) => signature([ANY_LIST, key], ANY_LIST)),
} as const;
