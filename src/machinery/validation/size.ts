import { fieldError, type FieldError } from '../errors/field-errors.js';
import { tooLarge } from '../errors/status.js';
import { isList, isRecord, valueAt } from '../json.js';

/** The values in one object. A write's work grows with them, and holds up every other request. */
const MAX_VALUES = 100_000;
/** The rest of the metadata is the server's, and must not push an object that it took over the limit. */
const COUNTED_METADATA = ['labels', 'annotations', 'ownerReferences', 'finalizers'];

/**
 * How deep a valid object may nest. Rust's serde_json refuses a reply that nests 128 levels, and jq 1.6 one that nests
 * 129. Lists and events add a few.
 */
const MAX_NESTING = 100;
/** managedFields repeat an object's shape, this much further down. */
const MANAGED_FIELDS_LEVELS = 5;

/** Throws 413 for an object with too many fields and list items. */
export function refuseTooWide(object: object): void {
  const metadata = COUNTED_METADATA.map((field) => valueAt(object, ['metadata', field]));
  if (valuesIn({ ...object, metadata }) > MAX_VALUES) throw tooLarge(`an object may hold at most ${MAX_VALUES} values`);
}

function valuesIn(value: unknown): number {
  const members = isRecord(value) ? Object.values(value) : isList(value) ? value : [];
  return members.reduce((sum: number, member) => sum + 1 + valuesIn(member), 0);
}

/** An object that is stored too deep already can still be changed, or it could never lose its finalizers. */
export function validateDepth(object: object, old: object | undefined): FieldError[] {
  return Object.keys(object)
    .filter((field) => isTooDeep(object, field) && !isTooDeep(old, field))
    .map((field) => fieldError.forbidden(field, `an object may nest at most ${MAX_NESTING} levels deep`));
}

const isTooDeep = (object: object | undefined, field: string): boolean =>
  nestsDeeper(valueAt(object, [field]), MAX_NESTING - 1 + (field === 'metadata' ? MANAGED_FIELDS_LEVELS : 0));

function nestsDeeper(value: unknown, levels: number): boolean {
  if (isList(value)) return levels === 0 || value.some((item) => nestsDeeper(item, levels - 1));
  if (!isRecord(value)) return false;
  for (const key in value) if (levels === 0 || nestsDeeper(value[key], levels - 1)) return true;
  return levels === 0;
}
