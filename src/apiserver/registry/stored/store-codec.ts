import { LRUCache } from 'lru-cache';
import { parseStoredText, toJsonBytes, toJsonText } from '../../../machinery/codec/json-text.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import { storageVersionOf, type Kind } from '../../../machinery/scheme/kind.js';
import type { StoreCodec } from '../../storage/types.js';
import { prefixOf, servedKeyOf } from './keys.js';

/** Keeps each object as JSON in its kind's storage version. */
export function storeCodec(kinds: readonly Kind[]): StoreCodec {
  const prefixes = kinds.map((kind) => ({ kind, prefix: prefixOf(kind) }));
  const shared = labelSharer();
  return {
    encode: (_key, object, revision) => ({
      bytes: toJsonBytes(revision === undefined ? object : atRevision(object, revision)),
      labels: shared(object.metadata.labels),
    }),
    revive(key, bytes) {
      const servedKey = servedKeyOf(key);
      const kind = prefixes.find(({ prefix }) => servedKey.startsWith(prefix))?.kind;
      // A kind that only another release serves is kept as it is.
      if (kind === undefined) return { bytes, labels: undefined };
      const stored = bytes.toString();
      const object = underTodaysTypes(kind, parseStoredText(stored));
      const text = toJsonText(object);
      return { bytes: text === stored ? bytes : Buffer.from(text), labels: shared(object.metadata.labels) };
    },
  };
}

export const atRevision = (object: VersionedObject, revision: number): VersionedObject => ({
  ...object,
  metadata: { ...object.metadata, resourceVersion: String(revision) },
});

function underTodaysTypes(kind: Kind, object: VersionedObject): VersionedObject {
  const written = kind.versions.find(({ apiVersion }) => apiVersion === object.apiVersion);
  if (written === undefined) throw new Error(`it is stored as ${object.apiVersion}, which this server does not have`);
  written.setDefaults(object);
  const storage = storageVersionOf(kind);
  if (written === storage) return object;
  const converted = storage.fromHub(written.toHub(object));
  storage.setDefaults(converted);
  return converted;
}

type Labels = Readonly<Record<string, string>>;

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
