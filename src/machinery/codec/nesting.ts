import { isList, isRecord } from '../json.js';
import { MAX_BODY_DEPTH, tooDeep } from './document.js';

/** For a value that no parser of this project has bounded. Throws Malformed. */
export function refuseDeepNesting(value: unknown, depth = 1): void {
  if (!isList(value) && !isRecord(value)) return;
  if (depth > MAX_BODY_DEPTH) throw tooDeep(MAX_BODY_DEPTH);
  for (const child of isList(value) ? value : Object.values(value)) refuseDeepNesting(child, depth + 1);
}
