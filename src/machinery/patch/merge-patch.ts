import { deleteOwn, isList, isRecord, ownValue, setOwn } from '../json.js';

/** RFC 7386. Neither argument is changed, though the result may share parts with both. */
export function applyMergePatch(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const merged = isRecord(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) deleteOwn(merged, key);
    else setOwn(merged, key, applyMergePatch(ownValue(merged, key), value));
  }
  return merged;
}

/** The patch as a CRD reads it: a null in one of a list's items is no value either, though the list is replaced whole. */
export function withoutNullsInLists(patch: unknown, isInList = false): unknown {
  if (isList(patch)) return patch.map((item) => withoutNullsInLists(item, true));
  if (!isRecord(patch)) return patch;
  const fields = Object.entries(patch).filter(([, value]) => value !== null || !isInList);
  return Object.fromEntries(fields.map(([key, value]) => [key, withoutNullsInLists(value, isInList)]));
}
