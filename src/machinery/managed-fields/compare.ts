import { jsonEqual } from '../json.js';
import { fieldSet, LEAF, NO_FIELDS, type FieldSet } from './field-set.js';
import { partsOf, type Typed } from './parts.js';

export interface Comparison {
  /** The paths that were added, or whose atomic value is now another. */
  readonly changed: FieldSet;
  readonly removed: FieldSet;
}

const SAME: Comparison = { changed: NO_FIELDS, removed: NO_FIELDS };

export function compare(before: Typed, after: Typed): Comparison {
  if (before.value === after.value) return SAME;
  const [oldParts, newParts] = [partsOf(before), partsOf(after)];
  if (!oldParts?.size && !newParts?.size) {
    return jsonEqual(before.value, after.value) ? SAME : { changed: LEAF, removed: NO_FIELDS };
  }

  const shared = new Map<string, Comparison>();
  for (const [step, part] of newParts ?? []) {
    const old = oldParts?.get(step);
    if (old !== undefined) shared.set(step, compare(old, part));
  }
  // Free-form data can turn from a scalar into an object. A null is just an empty container.
  const changedType = (!oldParts && before.value !== null) || (!newParts && after.value !== null);
  return {
    changed: fieldSet(changedType, newParts ?? [], (part, step) => shared.get(step)?.changed ?? everyPath(part)),
    removed: fieldSet(false, oldParts ?? [], (part, step) => shared.get(step)?.removed ?? everyPath(part)),
  };
}

export const everyPath = (typed: Typed): FieldSet => fieldSet(true, partsOf(typed) ?? [], everyPath);
