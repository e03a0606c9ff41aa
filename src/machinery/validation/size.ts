import { MAX_OBJECT_DEPTH } from '../codec/document.js';
import { fieldError, type FieldError } from '../errors/field-errors.js';
import { tooLarge } from '../errors/status.js';
import { isList, isRecord, valueAt } from '../json.js';
import { scaledTo, type SizeLimit } from '../object-size.js';

/** Under the default size limit: one for every 8 bytes. A write's time and memory grow with them, more than with bytes. */
const MAX_VALUES = 393_216;
/** The rest of the metadata is the server's, and must not push an object that it took over the limit. */
const COUNTED_METADATA = ['labels', 'annotations', 'ownerReferences', 'finalizers'];

/**
 * Under the default size limit; a higher one raises it, up to MAX_OBJECT_DEPTH. Rust's serde_json refuses a reply that
 * nests 128 levels, and jq 1.6 one that nests 129. Lists and events add a few.
 */
const MAX_NESTING = 100;
/** managedFields repeat an object's shape, this much further down. */
const MANAGED_FIELDS_LEVELS = 5;

/** Throws 413 for an object with too many fields and list items. If `old` had too many, the limit on bytes must do. */
export function refuseTooWide(object: object, old: object | undefined, { maxBytes, origin }: SizeLimit): void {
  const maxValues = scaledTo(maxBytes, MAX_VALUES);
  if (countedValues(object) <= maxValues || (old !== undefined && countedValues(old) > maxValues)) return;
  throw tooLarge(`an object may hold at most ${maxValues} values, which follows from its size limit (${origin})`);
}

const countedValues = (object: object): number =>
  valuesIn({ ...object, metadata: COUNTED_METADATA.map((field) => valueAt(object, ['metadata', field])) });

function valuesIn(value: unknown): number {
  let count = 0;
  if (isList(value)) for (const item of value) count += 1 + valuesIn(item);
  else if (isRecord(value)) for (const key in value) count += 1 + valuesIn(value[key]);
  return count;
}

/** An object that is stored too deep already can still be changed, or it could never lose its finalizers. */
export function validateDepth(object: object, old: object | undefined, maxObjectBytes: number): FieldError[] {
  const maxNesting = Math.min(scaledTo(maxObjectBytes, MAX_NESTING), MAX_OBJECT_DEPTH);
  const isTooDeep = (whole: object | undefined, field: string): boolean =>
    nestsDeeper(valueAt(whole, [field]), maxNesting - 1 + (field === 'metadata' ? MANAGED_FIELDS_LEVELS : 0));
  return Object.keys(object)
    .filter((field) => valueAt(object, [field]) !== valueAt(old, [field]))
    .filter((field) => isTooDeep(object, field) && !isTooDeep(old, field))
    .map((field) => fieldError.forbidden(field, `an object may nest at most ${maxNesting} levels deep`));
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (isList(value)) return levels === 0 || value.some((item) => nestsDeeper(item, levels - 1));
  if (!isRecord(value)) return false;
  for (const key in value) if (levels === 0 || nestsDeeper(value[key], levels - 1)) return true;
  return levels === 0;
}
