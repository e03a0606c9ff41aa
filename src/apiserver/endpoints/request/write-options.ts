import { fieldError, refuseInvalidOptions, type FieldError } from '../../../machinery/errors/field-errors.js';
import { managerFromUserAgent, validateFieldManager } from '../../../machinery/validation/names.js';
import type { Call, WriteOptions } from '../../registry/verbs.js';
import type { Exchange } from '../exchange.js';

const FIELD_VALIDATIONS = ['', 'Ignore', 'Strict', 'Warn'];

export const validateDryRun = (values: readonly string[]): FieldError[] =>
  values.every((value) => value === 'All') ? [] : [fieldError.notSupported('dryRun', values, ['All'])];

/** `type` names the options in a 422, and `more` holds what else the verb has found wrong with them. */
export function writeOptions(
  { info: { query }, request }: Exchange,
  type: string,
  more: FieldError[] = [],
): WriteOptions {
  const fieldManager = query.get('fieldManager') ?? '';
  const fieldValidation = query.get('fieldValidation') ?? '';
  refuseInvalidOptions(type, [
    ...more,
    ...validateFieldManager(fieldManager, 'fieldManager'),
    ...validateDryRun(query.getAll('dryRun')),
    ...(FIELD_VALIDATIONS.includes(fieldValidation)
      ? []
      : [fieldError.notSupported('fieldValidation', fieldValidation, FIELD_VALIDATIONS)]),
  ]);
  return {
    dryRun: query.has('dryRun'),
    fieldManager: fieldManager || managerFromUserAgent(request.headers['user-agent'] ?? ''),
    asSent: { fieldManager, fieldValidation },
  };
}

/** Refuses, warns of or ignores unknown and duplicate fields, as `fieldValidation` says. */
export function applyFieldValidation(
  { info }: Exchange,
  call: Call,
  complaints: readonly string[],
  undecodable: (why: string) => Error,
): void {
  const mode = info.query.get('fieldValidation');
  if (complaints.length === 0 || mode === 'Ignore') return;
  if (mode === 'Strict') throw undecodable(`strict decoding error: ${complaints.join(', ')}`);
  for (const complaint of complaints) call.warn(complaint);
}
