import { isList, isRecord, ownValue, valueAt } from '../json.js';

/**
 * Whether a patch of any type may read or change anything at or below that path of fields. It errs towards yes. What a
 * patch cannot reach need not be copied for it, nor be decoded again.
 */
export function mayReach(patch: unknown, path: readonly string[]): boolean {
  if (!isList(patch)) return mergeMayReach(patch, path);
  return patch.some((operation) => ['path', 'from'].some((member) => mayPointAt(valueAt(operation, [member]), path)));
}

function mergeMayReach(patch: unknown, [field, ...below]: readonly string[]): boolean {
  if (field === undefined || !isRecord(patch)) return true;
  // A strategic patch's directive acts on the fields beside it.
  if (Object.keys(patch).some((key) => key.startsWith('$'))) return true;
  return Object.hasOwn(patch, field) && mergeMayReach(ownValue(patch, field), below);
}

function mayPointAt(pointer: unknown, path: readonly string[]): boolean {
  if (typeof pointer !== 'string') return false;
  if (!pointer.startsWith('/')) return true;
  const steps = pointer.split('/', path.length + 1).slice(1);
  return steps.every((step, index) => step === path[index] || step.includes('~'));
}
