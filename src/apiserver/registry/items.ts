import { parseStored } from '../machinery/codec/stored-json.js';
import type { HubObject, VersionedObject } from '../machinery/meta/types.js';
import type { Kind, KindVersion } from '../machinery/scheme/kind.js';
import { storageVersionOf } from '../machinery/scheme/scheme.js';
import type { Item } from './verbs.js';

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
