import { deleteOwn, isRecord, ownValue, setOwn } from '../json.js';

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
