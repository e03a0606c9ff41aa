import { MAX_COMPLAINTS } from '../codec/document.js';
import { quote } from '../errors/field-errors.js';
import { isList, isRecord } from '../json.js';

const MEMBERS = new Set(['op', 'path', 'from', 'value']);

/** For `fieldValidation`: what a JSON patch's operations hold besides their members. Other patches are not lists. */
export const unknownOperationMembers = (patch: unknown): string[] =>
  (isList(patch) ? patch : [])
    .flatMap((operation, index) =>
      Object.keys(isRecord(operation) ? operation : {}).flatMap((key) => (MEMBERS.has(key) ? [] : `[${index}].${key}`)),
    )
    .slice(0, MAX_COMPLAINTS)
    .map((path) => `json patch unknown field ${quote(path)}`);
