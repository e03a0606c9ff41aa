import { escapingHtml } from '../go/values.js';
import { isRecord } from '../json.js';
import { toTime, type JsonObject, type Time } from '../meta/scalars.js';
import type { ManagedFieldsEntry } from '../meta/types.js';
import { isMetadataTime } from '../validation/decodable-formats.js';
import { isEmpty, LEAF, NO_FIELDS, unionByElement, type FieldSet } from './field-set.js';
import { canonicalElement } from './path-element.js';

/** One entry of managedFields. */
export interface FieldOwner {
  readonly manager: string;
  readonly operation: 'Apply' | 'Update';
  /** The version whose field names `fields` uses. */
  readonly apiVersion: string;
  readonly subresource: string;
  readonly time: Time | undefined;
  readonly fields: FieldSet;
}

type Identity = Pick<ManagedFieldsEntry, 'manager' | 'operation' | 'apiVersion' | 'subresource'>;

/** An applier is the same one in any version, since its next apply replaces all that it said before. */
export const identityOf = ({ manager = '', operation, apiVersion, subresource = '' }: Identity): string =>
  JSON.stringify([manager, operation, operation === 'Apply' ? '' : apiVersion, subresource]);

const WHOLE_UTC_SECONDS = /T[\d:]{8}Z$/;

/** Undefined if any entry is malformed. Of entries with one identity, the last counts. */
export function decodeManagedFields(entries: readonly ManagedFieldsEntry[] = []): FieldOwner[] | undefined {
  const owners = new Map<string, FieldOwner>();
  for (const { manager = '', operation, apiVersion, subresource = '', time, fieldsType, fieldsV1 = {} } of entries) {
    const fields = decodeFields(fieldsV1, true);
    if (operation !== 'Apply' && operation !== 'Update') return undefined;
    if (!apiVersion || fieldsType !== 'FieldsV1' || !fields || (time !== undefined && !isMetadataTime(time)))
      return undefined;
    const owner = {
      manager,
      operation,
      apiVersion,
      subresource,
      time: time && (WHOLE_UTC_SECONDS.test(time) ? time : toTime(new Date(time))),
      fields,
    } as const;
    owners.set(identityOf(owner), owner);
  }
  return [...owners.values()];
}

function decodeFields(tree: unknown, isRoot = false): FieldSet | undefined {
  if (!isRecord(tree)) return undefined;
  const children: [string, FieldSet][] = [];
  for (const [written, subtree] of Object.entries(tree)) {
    if (written === '.') continue;
    const [element, child] = [canonicalElement(written), decodeFields(subtree)];
    if (element === undefined || child === undefined) return undefined;
    children.push([element, child]);
  }
  if (children.length === 0) return isRoot ? NO_FIELDS : LEAF;
  return unionByElement(!isRoot && Object.hasOwn(tree, '.'), children);
}

/** In Kubernetes' order, and without the entries that own nothing. */
export function encodeManagedFields(owners: readonly FieldOwner[]): ManagedFieldsEntry[] | undefined {
  const entries = owners
    .filter(({ fields }) => !isEmpty(fields))
    .sort(inOrder)
    .map(entryOf);
  return entries.length > 0 ? entries : undefined;
}

// Field by field: spreading the optional ones in costs several times as much.
function entryOf({ manager, operation, apiVersion, time, fields, subresource }: FieldOwner): ManagedFieldsEntry {
  const entry: ManagedFieldsEntry = manager ? { manager, operation, apiVersion } : { operation, apiVersion };
  if (time) entry.time = time;
  entry.fieldsType = 'FieldsV1';
  entry.fieldsV1 = encodeFields(fields);
  if (subresource) entry.subresource = subresource;
  return entry;
}

const SORT_KEYS = ['operation', 'time', 'manager', 'apiVersion', 'subresource'] as const;

export function inOrder(a: FieldOwner, b: FieldOwner): number {
  const key = SORT_KEYS.find((each) => a[each] !== b[each]);
  if (key === undefined) return 0;
  return (a[key] ?? '') < (b[key] ?? '') ? -1 : 1;
}

function encodeFields({ isMember, children }: FieldSet): JsonObject {
  const tree: JsonObject = isMember && children.size > 0 ? { '.': {} } : {};
  if (children.size === 0) return tree;
  for (const element of [...children.keys()].sort()) {
    tree[element.startsWith('f:') ? element : escapingHtml(element)] = encodeFields(children.get(element) ?? LEAF);
  }
  return tree;
}
