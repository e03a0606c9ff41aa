import { LRUCache } from 'lru-cache';
import {
  bodyJson,
  endOfMetadata,
  parseObject,
  parseStored,
  parseStoredText,
  toJsonBytes,
  toJsonText,
  withBodyJson,
  withoutMetadata,
} from '../../../machinery/codec/json-text.js';
import { dropUnknownFields } from '../../../machinery/codec/unknown-fields.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import {
  allVersionsOf,
  originalOf,
  storageVersionOf,
  type Kind,
  type KindVersion,
} from '../../../machinery/scheme/kind.js';
import { kindPrefixOf } from '../../storage/key-range.js';
import type { EncodedObject, Labels, StoreCodec, StoredObject } from '../../storage/types.js';
import type { Resource } from '../resource.js';
import { asStored, rootOf } from '../versions/crd-versions.js';
import { findableOf, fingerprintsOf } from './findable.js';
import { prefixOf, servedKeyOf } from './keys.js';
import { recordWrite } from './kind-record.js';

/** Above this, an object is stored in two parts, so that a change to its metadata does not write the rest again. */
const LARGE_OBJECT_BYTES = 64 * 1024;

/** Keeps each object as JSON in its kind's storage version. */
export function storeCodec(resources: readonly Resource[]): StoreCodec {
  const stored = resources.filter(({ home }) => home.type === 'store');
  const byPrefix = new Map(
    stored
      .toReversed()
      .map((resource) => [prefixOf(resource.kind), { resource, fingerprints: fingerprintsOf(resource) }]),
  );
  const knownAt = (key: string) => byPrefix.get(kindPrefixOf(servedKeyOf(key)));
  const hasCrds = stored.some(({ kind }) => kind.crd);
  const shared = labelSharer();
  const described = (key: string, object: VersionedObject, bytes: Buffer): EncodedObject => {
    const resource = knownAt(key)?.resource;
    return {
      bytes,
      labels: shared(object.metadata.labels),
      headLength: resource && bytes.length > LARGE_OBJECT_BYTES ? splitOf(bytes) : undefined,
      findable: resource && (() => findableOf(resource, object)),
    };
  };
  return {
    encodeBody: bodyJson,
    encode(key, given, revision, body) {
      const object = revision === undefined ? given : atRevision(given, revision);
      return described(key, object, body ? withBodyJson(object, body) : toJsonBytes(object));
    },
    revive(key, bytes) {
      const kind = knownAt(key)?.resource.kind;
      // A kind that only another release serves is kept as it is.
      if (kind === undefined) return { bytes, labels: undefined };
      const stored = bytes.toString();
      const { object, mayBePruned } = underTodaysTypes(kind, parseStoredText(stored));
      const text = toJsonText(object);
      if (text === stored) return described(key, object, bytes);
      return { ...described(key, object, Buffer.from(text)), isPruned: mayBePruned };
    },
    lacksDefaults(key, bytes) {
      const kind = knownAt(key)?.resource.kind;
      return kind !== undefined && lacksOwnDefaults(storageVersionOf(kind), bytes);
    },
    beforePut(tx, key, { apiVersion }, purpose) {
      const kind = hasCrds ? knownAt(key)?.resource.kind : undefined;
      if (kind?.crd) recordWrite(tx, kind, apiVersion, purpose);
    },
    labelsOf: (bytes) => shared(parseStored(bytes).metadata.labels),
    fingerprintsOf: (key) => knownAt(key)?.fingerprints,
  };
}

/** Where the metadata ends, unless that is most of the object. */
function splitOf(bytes: Buffer): number | undefined {
  const length = endOfMetadata(bytes);
  return length !== undefined && bytes.length - length > LARGE_OBJECT_BYTES / 2 ? length : undefined;
}

/**
 * No fingerprint shows what a hand-written defaulter calls or reads, so it is tried on each object. The metadata is left
 * out where no defaulter can reach it.
 */
function lacksOwnDefaults(version: KindVersion, bytes: Buffer): boolean {
  const { defaults = [], seesMetadata = false } = version.handWritten ?? {};
  if (defaults.length === 0) return false;
  const text = seesMetadata ? undefined : withoutMetadata(bytes)?.rest;
  if (text === undefined) return true;
  const object = parseObject(text);
  version.setDefaults(object);
  return JSON.stringify(object) !== text;
}

export const atRevision = (object: VersionedObject, revision: number): VersionedObject => ({
  ...object,
  metadata: { ...object.metadata, resourceVersion: String(revision) },
});

/** For a write of the server's own, which must not lose what earlier types could still read. Put it as `bookkeeping`. */
export const parseUnpruned = ({ bytes, unpruned }: StoredObject): VersionedObject => parseStored(unpruned?.() ?? bytes);

function underTodaysTypes(kind: Kind, object: VersionedObject): { object: VersionedObject; mayBePruned: boolean } {
  const written = allVersionsOf(originalOf(kind)).find(({ apiVersion }) => apiVersion === object.apiVersion);
  if (written === undefined) throw new Error(`it is stored as ${object.apiVersion}, which this server does not have`);
  // It stays in its version: a way through the storage version could lose fields, or need a webhook.
  if (kind.crd) return { object: asStored(written, object), mayBePruned: true };
  const mayBePruned = dropUnknownFields(rootOf(written), object);
  written.setDefaults(object);
  const storage = storageVersionOf(kind);
  if (written === storage) return { object, mayBePruned };
  const converted = storage.fromHub(written.toHub(object));
  storage.setDefaults(converted);
  return { object: converted, mayBePruned };
}

/** Some thousands of ordinary sets. One that has been pushed out is merely no longer shared. */
const MAX_SHARED_CHARACTERS = 256 * 1024;

/** Gives objects with equal labels one record of them. That saves memory, and a selector finds it in the CPU's cache. */
export function labelSharer(): (labels: Labels | undefined) => Labels | undefined {
  const known = new LRUCache<string, Labels, Labels>({
    maxSize: MAX_SHARED_CHARACTERS,
    sizeCalculation: (_, text) => text.length,
    memoMethod: (_text, _stale, { context }) => ({ ...context }),
  });
  return (labels) => labels && known.memo(JSON.stringify(labels), { context: labels });
}
