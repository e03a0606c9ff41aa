import { fieldError, type FieldError } from '../errors/field-errors.js';
import { isList, isRecord, valueAt } from '../json.js';

/** Rust's serde_json refuses a reply that nests 128 levels, and jq 1.6 one that nests 129. Lists and events add a few. */
const MAX_NESTING = 100;
/** managedFields repeat an object's shape, this much further down. */
const MANAGED_FIELDS_LEVELS = 5;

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
