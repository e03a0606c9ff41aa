import { createHash } from 'node:crypto';
import { valueAt } from '../../../machinery/json.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import { allVersionsOf, originalOf, storageVersionOf, type KindVersion } from '../../../machinery/scheme/kind.js';
import type { Findable, Fingerprints } from '../../storage/types.js';
import { asText } from '../field-selection.js';
import { inVersion } from '../item.js';
import type { Expiry, Resource } from '../resource.js';
import { asStored, convertsByWebhook } from '../versions/crd-versions.js';
import { valuesIn } from './indexes.js';

// What the Store's index lists a stored object under, and how it tells that the code which decides that has changed.

export const END_OF_GRACE = 'end of grace';
export const EXPIRY_START = 'expiry';

/** Each version has selectable fields of its own. */
export const indexedFieldName = (version: KindVersion, path: string): string => `${version.name} ${path}`;

/** What a field is listed under while only a webhook could tell its value. Every query by that field includes it. */
export const UNCONVERTED = '\0unconverted';

/** `object` is in the storage version or, if it is a CRD's, in any. */
export function findableOf({ kind, strategy: { expiry, indexes } }: Resource, object: VersionedObject): Findable {
  const storage = storageVersionOf(kind);
  let hub: HubObject | undefined;
  const isOld = kind.crd !== undefined && object.apiVersion !== storage.apiVersion;
  const asHub = (): HubObject =>
    (hub ??= storage.toHub(
      isOld ? asStored(storage, { ...storage.copy(object), apiVersion: storage.apiVersion }) : object,
    ));
  const needsWebhook = ({ apiVersion }: KindVersion) => apiVersion !== object.apiVersion && convertsByWebhook(kind);

  const fields: Record<string, string> = {};
  for (const version of originalOf(kind).versions.filter(({ selectableFields }) => selectableFields.length > 0)) {
    // The strategy None moves no field.
    const shown = version === storage || kind.crd ? object : inVersion(version, asHub());
    for (const path of version.selectableFields) {
      fields[indexedFieldName(version, path)] = needsWebhook(version)
        ? UNCONVERTED
        : asText(valueAt(shown, path.split('.')));
    }
  }
  const moments = { [END_OF_GRACE]: endOfGraceMs(object), [EXPIRY_START]: Infinity };
  // The reaper looks at once at an object whose expiry is unknown, and rewrites it in the storage version.
  if (expiry) moments[EXPIRY_START] = needsWebhook(storage) ? 0 : expiryStartMs(expiry, asHub());
  const indexed = () => new Map(Object.entries(indexes ?? {}).map(([name, index]) => [name, valuesIn(index, asHub())]));
  return {
    fields,
    moments: Object.fromEntries(Object.entries(moments).filter(([, timeMs]) => timeMs < Infinity)),
    indexed: indexes && (needsWebhook(storage) ? 'unknown' : indexed()),
  };
}

/** Infinity for an object that is not in a grace period. */
export function endOfGraceMs({ metadata }: Pick<VersionedObject, 'metadata'>): number {
  const { deletionTimestamp, deletionGracePeriodSeconds } = metadata;
  return deletionTimestamp && deletionGracePeriodSeconds ? Date.parse(deletionTimestamp) : Infinity;
}

/** Infinity for an object that has no such moment, or whose deletion has begun. */
export function expiryStartMs(expiry: Expiry<HubObject>, object: HubObject): number {
  const moment = object.metadata.deletionTimestamp === undefined ? expiry.from(object) : undefined;
  // JavaScript may give null, which as a date is 1970.
  const timeMs = typeof moment === 'string' || moment instanceof Date ? new Date(moment).getTime() : NaN;
  return Number.isNaN(timeMs) ? Infinity : timeMs;
}

/** Raise it when this library changes what it does to any stored object, or what it finds one by. */
const LIBRARY_REVISION = 1;

export function fingerprintsOf({ kind, strategy: { expiry, indexes = {} } }: Resource): Fingerprints {
  const storage = storageVersionOf(kind);
  const { versions } = originalOf(kind);
  const selectable = versions.filter(({ selectableFields }) => selectableFields.length > 0);
  const codeOf = ({ name, schema, selectableFields, handWritten }: KindVersion) => [
    name,
    schema,
    selectableFields,
    [...(handWritten?.defaults ?? []), ...(handWritten?.conversions ?? [])].map(String),
  ];
  const own = Object.entries(indexes).map(([name, index]) => [name, index.values.toString(), index.revision]);
  const isFindable = selectable.length > 0 || expiry !== undefined || own.length > 0;
  // A CRD's object is read by the schema of the version that it is in.
  const others = kind.crd ? allVersionsOf(originalOf(kind)).filter((version) => version !== storage) : [];
  const strategy = kind.crd ? [kind.crd.spec.conversion.strategy] : [];
  return {
    schema: hashOf([storage.apiVersion, storage.schema, ...others.map(({ name, schema }) => [name, schema])]),
    fields: hashOf(
      isFindable ? [[storage, ...selectable].map(codeOf), expiry?.from.toString(), ...strategy, ...own] : [],
    ),
  };
}

const hashOf = (value: unknown): number =>
  createHash('sha256')
    .update(JSON.stringify([LIBRARY_REVISION, value]))
    .digest()
    .readUInt32BE() || 1;
