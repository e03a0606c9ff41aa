import { fieldError, type FieldError } from '../../../machinery/errors/field-errors.js';
import type { NameCheck } from '../../../machinery/validation/names.js';

/** Validation is written as generators of these. */
export type Errors = Iterable<FieldError>;

export function* required(path: string, value: string): Errors {
  if (value === '') yield fieldError.required(path);
}

export function* requiredName(path: string, value: string, check: NameCheck): Errors {
  yield* value === '' ? required(path, value) : validName(path, value, check);
}

export const validName = (path: string, value: string, check: NameCheck): Errors =>
  check(value).map((problem) => fieldError.invalid(path, value, problem));

/** An absent value passes. */
export function* oneOf(path: string, value: string | undefined, supported: readonly string[]): Errors {
  if (value !== undefined && !supported.includes(value)) yield fieldError.notSupported(path, value, supported);
}

export const requiredOneOf = (path: string, value: string, supported: readonly string[]): Errors =>
  value === '' ? required(path, value) : oneOf(path, value, supported);

export function* mustBe(path: string, value: string | undefined, expected: string, when: string): Errors {
  const why = `must be ${expected} ${when}`;
  if (value === undefined) yield fieldError.required(path, why);
  else if (value !== expected) yield fieldError.invalid(path, value, why);
}
