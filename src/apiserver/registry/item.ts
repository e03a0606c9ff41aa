import {
  parseObject,
  parseStored,
  toJsonText,
  withMetadata,
  withoutMetadata,
} from '../../machinery/codec/json-text.js';
import type { HubObject, VersionedObject } from '../../machinery/meta/types.js';
import { type Kind, type KindVersion, storageVersionOf } from '../../machinery/scheme/kind.js';

/**
 * One state of an object, as JSON in its kind's storage version. It never changes, so its identity can key a cache. The
 * Store may hold a CRD's object in another version, which `versions/converting.ts` hides from the verbs.
 */
export interface Item {
  readonly bytes: Buffer;
  /** It was made for one request, so a cache would keep it in vain. */
  readonly isTransient?: boolean;
  /** It is stored under an old key or in an old form, so a write that changes nothing still has work to do. */
  readonly isOutdated?: boolean;
  /** Of a converted one that a write starts from: what the Store gave. */
  readonly read?: Item;
  /** Of a converted one whose kind has computed columns: the same state in the CRD's storage version. */
  readonly stored?: Item | undefined;
}

export const hubOf = <Hub extends HubObject>(kind: Kind<Hub>, item: Item): Hub =>
  storageVersionOf(kind).toHub(parseStored(item.bytes));

/** With that version's defaults, so that what a client reads is what it would get by writing it back. */
export function inVersion(version: KindVersion, object: HubObject): VersionedObject {
  const versioned = version.fromHub(object);
  version.setDefaults(versioned);
  return versioned;
}

export const itemInVersion = (kind: Kind, version: KindVersion, item: Item): VersionedObject =>
  version === storageVersionOf(kind) ? parseStored(item.bytes) : inVersion(version, hubOf(kind, item));

/** The same as JSON. */
export function jsonInVersion(kind: Kind, version: KindVersion, item: Item): Buffer | string {
  const storage = storageVersionOf(kind);
  const parts = storage.keepsMetadata && version.keepsMetadata ? withoutMetadata(item.bytes) : undefined;
  if (parts === undefined) return toJsonText(itemInVersion(kind, version, item));
  return withMetadata(inVersion(version, storage.toHub(parseObject(parts.rest))), parts.metadata);
}
