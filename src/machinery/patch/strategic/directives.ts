import { quote } from '../../errors/field-errors.js';
import { deleteOwn, isList, isRecord, setOwn } from '../../json.js';
import { badPatch, type Location } from './location.js';

export const PATCH = '$patch';
export const RETAIN_KEYS = '$retainKeys';
export const SET_ORDER = '$setElementOrder';
const DELETE_VALUES = '$deleteFromPrimitiveList';

type Fields = Record<string, unknown>;

/** One object of a patch, sorted by what each key asks for. The maps are keyed by the name of the field. */
export interface Directives {
  readonly values: ReadonlyMap<string, unknown>;
  readonly orders: ReadonlyMap<string, unknown>;
  readonly deletions: ReadonlyMap<string, unknown>;
}

export function readDirectives(patch: Fields, location: Location): Directives {
  const values = new Map<string, unknown>();
  const orders = new Map<string, unknown>();
  const deletions = new Map<string, unknown>();
  const fieldAfter = (directive: string, key: string): string => {
    if (key[directive.length] !== '/') throw badPatch(location, `${quote(key)} must have the form ${directive}/FIELD`);
    return key.slice(directive.length + 1);
  };
  for (const [key, value] of Object.entries(patch)) {
    if (key.startsWith(SET_ORDER)) orders.set(fieldAfter(SET_ORDER, key), value);
    else if (key.startsWith(DELETE_VALUES)) deletions.set(fieldAfter(DELETE_VALUES, key), value);
    else if (key !== RETAIN_KEYS) values.set(key, value);
  }
  return { values, orders, deletions };
}

export const hasPatchDirective = (value: unknown): boolean => isRecord(value) && Object.hasOwn(value, PATCH);

/** Clears the fields of `live` that are not named. */
export function retainKeys(live: Fields, names: unknown, { values }: Directives, location: Location): void {
  if (!isList(names)) throw badPatch(location, `${RETAIN_KEYS} must be a list`);
  const retained = new Set(names);
  for (const [key, value] of values) {
    if (value !== null && !retained.has(key))
      throw badPatch(location, `${quote(key)} is set but not in ${RETAIN_KEYS}`);
  }
  for (const key of Object.keys(live)) if (!retained.has(key)) deleteOwn(live, key);
}

/**
 * What a part of a patch becomes where there is nothing to merge it with. Null fields go, and so does every object
 * that has a `$patch`: Kubernetes drops even one that says `replace`.
 */
export function asNewValue(patch: unknown): unknown {
  if (hasPatchDirective(patch)) return undefined;
  if (isList(patch)) return patch.filter((item) => !hasPatchDirective(item)).map(asNewValue);
  if (!isRecord(patch)) return patch;
  const fields: Fields = {};
  for (const [key, value] of Object.entries(patch)) {
    if (value !== null && !hasPatchDirective(value)) setOwn(fields, key, asNewValue(value));
  }
  return fields;
}
