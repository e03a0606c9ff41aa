import { cause, fieldError, type FieldError, MAX_CAUSES } from '../errors/field-errors.js';
import { isList, isRecord, ownValue, sortedJson } from '../json.js';
import type { SchemaNode } from '../scheme/schema.js';
import { eachWith } from '../scheme/walk.js';
import { keyText } from './correlation.js';
import { CUSTOM } from './custom-dialect.js';

/** For a list of type set or map. Only a value's first repeat is an error. */
export function repeatedKeys(list: SchemaNode, items: readonly unknown[], path: string): FieldError[] {
  const listType = list.schema['x-kubernetes-list-type'] ?? 'atomic';
  if (listType === 'atomic' || items.length < 2 || (list.schema.uniqueItems === false && !list.isCustom)) return [];
  const errors: FieldError[] = [];
  const counts = new Map<string, number>();
  for (const [index, item] of items.entries()) {
    const text = listType === 'map' ? keyText(list, item) : sortedJson(item);
    const count = (counts.get(text) ?? 0) + 1;
    counts.set(text, count);
    if (count === 2 && errors.push(duplicate(list, item, `${path}[${index}]`)) === MAX_CAUSES) break;
  }
  return errors;
}

/** A built-in kind blames a list's only key, and a CRD the item. */
function duplicate({ schema, isCustom }: SchemaNode, item: unknown, path: string): FieldError {
  const names = schema['x-kubernetes-list-map-keys'];
  const keys = names?.map((name) => [name, isRecord(item) ? ownValue(item, name) : undefined] as const);
  const identity = keys ? Object.fromEntries(keys) : item;
  if (isCustom) return cause('FieldValueDuplicate', path, 'Duplicate value', CUSTOM.show(identity));
  const [only, other] = keys ?? [];
  return only && !other && isRecord(item)
    ? fieldError.duplicate(`${path}.${only[0]}`, only[1])
    : fieldError.duplicate(path, identity);
}

/** All the sets and keyed lists of a CRD's object. */
export function validateListKeys(root: SchemaNode, object: unknown): FieldError[] {
  const errors: FieldError[] = [];
  eachWith('x-kubernetes-list-type', root, object, '', (list, items, path) => {
    if (!isList(items) || errors.length >= MAX_CAUSES) return;
    const isKeyed = list.schema['x-kubernetes-list-type'] === 'map';
    const misfit = isKeyed ? items.findIndex((item) => item !== null && !isRecord(item)) : -1;
    const why = 'must be an object for an array of list-type map';
    if (misfit < 0) errors.push(...repeatedKeys(list, items, path));
    else
      errors.push(cause('FieldValueInvalid', `${path}[${misfit}]`, 'Invalid value', CUSTOM.show(items[misfit]), why));
  });
  return errors;
}
