import { fieldError, type FieldError } from '../errors/field-errors.js';

const MAX_MANAGER_BYTES = 128;
const UNPRINTABLE = /[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;

export const validateFieldManager = (name: string, field: string): FieldError[] => [
  ...(Buffer.byteLength(name) > MAX_MANAGER_BYTES ? [fieldError.tooLong(field, MAX_MANAGER_BYTES)] : []),
  ...(name.search(UNPRINTABLE) < 0 ? [] : [fieldError.invalid(field, name, 'must hold only printable characters')]),
];

/** A client that gives no name goes by its product's: `kubectl/v1.34` is `kubectl`. Takes the header as Node gives it. */
export function managerFromUserAgent(header: string): string {
  const [product = ''] = Buffer.from(header, 'latin1').toString().split('/', 1);
  const printable = product.replace(UNPRINTABLE, '');
  if (Buffer.byteLength(printable) <= MAX_MANAGER_BYTES) return printable;
  const { read } = new TextEncoder().encodeInto(printable, new Uint8Array(MAX_MANAGER_BYTES));
  return printable.slice(0, read);
}
