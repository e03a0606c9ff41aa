import type { Steps } from '../steps.js';

/** A request's body, parsed but not yet checked against a type. */
export interface ParsedDocument {
  readonly value: unknown;
  /** One message for each key that was given twice. The last value won. */
  readonly duplicates: readonly string[];
}

/** Input that cannot be read as what it should be. The caller knows which Status that deserves. */
export class Malformed extends Error {
  override readonly name = 'Malformed';
}

/** Runs `read`, and turns its Malformed into the error that `refuse` makes. */
export function refusingMalformed<T>(read: () => T, refuse: (why: string, error: Malformed) => Error): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof Malformed ? refuse(error.message, error) : error;
  }
}

export function* refusingMalformedIn<T>(reading: Steps<T>, refuse: (why: string) => Error): Steps<T> {
  try {
    return yield* reading;
  } catch (error) {
    throw error instanceof Malformed ? refuse(error.message) : error;
  }
}

/** How deep an object may nest and still be decoded, far below what would overflow the stack. Validation is stricter. */
export const MAX_OBJECT_DEPTH = 200;
/** How deep a body may nest. More than an object, because managedFields and patches wrap what they describe. */
export const MAX_BODY_DEPTH = 256;
/** No more unknown or duplicate fields than this are named. */
export const MAX_STRICT_ERRORS = 100;

export type FieldPath = readonly (string | number)[];

/** Such as `spec.ports[0].name`. */
export const formatPath = (path: FieldPath): string =>
  path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index === 0 ? step : `.${step}`)).join('');

export const tooDeep = (limit: number): Malformed => new Malformed(`the data is nested more than ${limit} levels deep`);

/** Refuses a number that would come back as another. Past 64 bits Kubernetes rounds too. */
export function refuseLossyNumber(literal: string, path: FieldPath): void {
  const value = Number(literal);
  const isRounded = /^-?\d{16,19}$/.test(literal) && String(value) !== literal;
  if (Number.isFinite(value) && !isRounded) return;
  throw new Malformed(`${formatPath(path)}: the number ${literal.slice(0, 40)} is too large to be kept exactly`);
}
