import { StatusError } from './status.js';

/** One thing wrong with one field. Validation returns all of them, so that the caller can fix all at once. */
export interface FieldError {
  readonly reason: string;
  readonly message: string;
  /** Such as `spec.ports[0].name`. */
  readonly field: string;
}

/** A reply quotes no more of a value than this. */
export const MAX_QUOTED_CHARACTERS = 512;
/** The causes in a 422. A body of a million bad list items must not earn a reply a hundred times its size. */
export const MAX_CAUSES = 1000;

/** What Kubernetes gives as the field of an error that has none. */
export const NO_FIELD = '<nil>';

export const shortened = (text: string): string =>
  text.length > MAX_QUOTED_CHARACTERS ? `${text.slice(0, MAX_QUOTED_CHARACTERS)}...` : text;

export const quote = (value: unknown): string => shortened(value === undefined ? 'null' : JSON.stringify(value));

const counted = (count: number, unit: string): string => `${count} ${unit}${count === 1 ? '' : 's'}`;

export const cause = (reason: string, field: string, ...parts: (string | undefined)[]): FieldError => ({
  reason,
  message: parts.filter(Boolean).join(': '),
  field,
});

/**
 * Makes the errors that validation returns, worded as Kubernetes words them.
 *
 * @example
 * ```ts
 * import { fieldError } from 'pizza-apiserver';
 * import type { Lamp } from './apis/hub/types.js';
 *
 * // The client is told: spec.size: Invalid value: 3: must be even
 * export const validate = ({ spec }: Lamp) =>
 *   spec.size % 2 === 0 ? [] : [fieldError.invalid('spec.size', spec.size, 'must be even')];
 * ```
 */
export const fieldError = {
  required: (field: string, why?: string) => cause('FieldValueRequired', field, 'Required value', why),
  invalid: (field: string, value: unknown, why: string) =>
    cause('FieldValueInvalid', field, 'Invalid value', quote(value), why),
  wrongType: (field: string, value: unknown, type: string) =>
    cause('FieldValueTypeInvalid', field, 'Invalid value', quote(value), `${field} in body must be of type ${type}`),
  duplicate: (field: string, value: unknown) => cause('FieldValueDuplicate', field, 'Duplicate value', quote(value)),
  forbidden: (field: string, why: string) => cause('FieldValueForbidden', field, 'Forbidden', why),
  notSupported: (field: string, value: unknown, supported: readonly unknown[]) =>
    cause(
      'FieldValueNotSupported',
      field,
      'Unsupported value',
      quote(value),
      `supported values: ${supported.map(quote).join(', ')}`,
    ),
  tooLong: (field: string, max: number) =>
    cause('FieldValueTooLong', field, 'Too long', `may not be more than ${counted(max, 'byte')}`),
  tooMany: (field: string, count: number, max: number) =>
    cause('FieldValueTooMany', field, 'Too many', String(count), `must have at most ${counted(max, 'item')}`),
};

/** Names a type in a 422. A `Kind` is one. */
export interface GroupKind {
  readonly group: string;
  readonly name: string;
}

export function invalid(kind: GroupKind, name: string, errors: readonly FieldError[]): StatusError {
  const causes = errors.slice(0, MAX_CAUSES);
  const lines = [...new Set(causes.map(({ field, message }) => `${field}: ${message}`))];
  const summary = lines.length === 1 ? lines.join('') : `[${lines.join(', ')}]`;
  return new StatusError({
    code: 422,
    reason: 'Invalid',
    message: `${kind.group ? `${kind.name}.${kind.group}` : kind.name} ${quote(name)} is invalid: ${summary}`,
    details: { name: name || undefined, group: kind.group || undefined, kind: kind.name || undefined, causes },
  });
}

/** The fault is the patch's, so Kubernetes names no object. */
export const invalidPatch = (patch: unknown, why: string): StatusError =>
  invalid({ group: '', name: '' }, '', [fieldError.invalid('patch', patch, why)]);

/** `type` is such as `ListOptions`. */
export function refuseInvalidOptions(type: string, errors: readonly FieldError[]): void {
  if (errors.length > 0) throw invalid({ group: 'meta.k8s.io', name: type }, '', errors);
}

/** What a hand-written conversion throws for a value that its target cannot hold. The caller gets a 422. */
export class ConversionRefused extends Error {
  override readonly name = 'ConversionRefused';
  readonly fieldError: FieldError;

  constructor(error: FieldError) {
    super(`${error.field}: ${error.message}`);
    this.fieldError = error;
  }
}
