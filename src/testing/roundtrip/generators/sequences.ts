import fc from 'fast-check';

export interface Lengths {
  readonly min?: number;
  readonly max?: number;
  /** How far above the minimum most lengths stay. */
  readonly usualExtra: number;
  /** How far the others may go, where the items are large. */
  readonly longExtra?: number;
}

/** Reaches the bounds that APIs commonly set, and keeps an object far below the size of a request. */
const MAX_EXTRA = 300;
const SHORT_PER_LONG = 15;

/** Mostly short, to be quick; now and then long, to find what cuts a value off. */
export function sequences<T>(items: fc.Arbitrary<T>, lengths: Lengths): fc.Arbitrary<T[]> {
  const { min = 0, max, usualExtra, longExtra = Infinity } = lengths;
  const upTo = (extra: number): fc.Arbitrary<T[]> =>
    fc.array(items, { minLength: min, maxLength: Math.min(max ?? Infinity, min + extra), size: 'max' });
  return fc.oneof(
    { arbitrary: upTo(usualExtra), weight: SHORT_PER_LONG },
    { arbitrary: upTo(Math.min(longExtra, max === undefined ? 4 * usualExtra : MAX_EXTRA)), weight: 1 },
  );
}
