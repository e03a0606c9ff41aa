import { setMaxListeners } from 'node:events';
import { parseStored } from '../../../machinery/codec/json-text.js';
import { silentLogger } from '../../../machinery/logger.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import type { Item } from '../../registry/item.js';
import type { Resource } from '../../registry/resource.js';
import { rewriteObject } from '../../registry/stored/rewrite-unserved.js';
import { storeCodec } from '../../registry/stored/store-codec.js';
import type { Converter } from '../../registry/versions/converter.js';
import { CHUNK_BYTES, type Backend, type ObjectRecord } from '../../storage/backends/backend.js';
import type { ObjectSource } from '../../storage/backup/object-source.js';
import { whileFinished } from '../../storage/backup/unfinished-copy.js';
import { isBookkeeping } from '../../storage/key-range.js';
import { DEFAULT_LIMITS, type StoreLimits } from '../../storage/limits.js';
import { RecordCodec } from '../../storage/records/record-codec.js';
import { RecordView } from '../../storage/records/record.js';
import { Store } from '../../storage/store.js';
import { isCurrent, kindAt, type Reading } from './survey.js';

/** Each object is read once and nobody watches, so little is kept. A full store has to be migrated too. */
const LIMITS: Partial<StoreLimits> = { cacheBytes: 4 * CHUNK_BYTES, windowBytes: CHUNK_BYTES, quotaBytes: Infinity };

export interface Rewrite {
  readonly backend: Backend;
  /** The backend's. They need not have their bodies. */
  readonly records: ObjectSource;
  readonly reading: Reading;
  readonly resources: readonly Resource[];
  readonly converter: Converter;
}

/**
 * Writes as one more server would, so it undoes no other write, and brings back nothing that was deleted. Then it brings
 * the index up to date. Gives the number of objects that it rewrote.
 */
export async function rewriteOutdated({ backend, records, reading, resources, converter }: Rewrite): Promise<number> {
  const { signal } = new AbortController();
  setMaxListeners(2 * DEFAULT_LIMITS.maxBatchTransactions, signal);
  const options = { codec: storeCodec(resources), encryption: reading.encryption, log: silentLogger, limits: LIMITS };
  const codec = new RecordCodec({ ...options, hasReader: backend.reader !== undefined });
  // Only once there is something to write, so that a store which needs nothing stays at its revision.
  let store: Store | undefined;
  async function opened(): Promise<Store> {
    if (store) return store;
    store = await Store.open({ ...options, backend: { ...whileFinished(backend), close: () => Promise.resolve() } });
    await store.jumpAhead();
    return store;
  }

  async function migrated(key: string, item: Item): Promise<VersionedObject> {
    const kind = kindAt(key, reading);
    // The Store has converted any other kind's object as it read it.
    return kind?.crd ? converter.inStorageVersion(kind, item, signal) : parseStored(item.bytes);
  }

  let rewritten = 0;
  try {
    await records.snapshot(async (chunk) => {
      if (chunk.some((record) => !isIndexed(record, codec))) await opened();
      for (const keys of inBatches(chunk.filter((record) => !isCurrent(record, reading)))) {
        const writer = await opened();
        const done = await Promise.all(
          keys.map((key) => rewriteObject(writer, key, signal, (item) => migrated(key, item))),
        );
        rewritten += keys.filter((key, index) => done[index] && !isBookkeeping(key)).length;
      }
    });
    await store?.reindex(signal);
    if (reading.kinds.some(({ crd }) => crd)) {
      const { retireOldVersions } = await import('../../crd/stranding.js');
      await retireOldVersions({ ...reading, store: await opened(), backend, log: silentLogger, signal });
    }
    return rewritten;
  } finally {
    await store?.close();
  }
}

function isIndexed({ key, bytes }: ObjectRecord, codec: RecordCodec): boolean {
  const [stamps, today] = [RecordView.of(bytes)?.stamps, codec.stampsFor(key)];
  return today.secret === 0 || (stamps?.secret === today.secret && stamps.fields === today.fields);
}

/** Bounded by what the objects take once their bodies are loaded. */
function* inBatches(records: readonly ObjectRecord[]): Iterable<string[]> {
  let [keys, totalBytes]: [string[], number] = [[], 0];
  for (const { key, bytes } of records) {
    totalBytes += bytes.length + (RecordView.of(bytes)?.reference?.plainLength ?? 0);
    if (keys.push(key) < DEFAULT_LIMITS.maxBatchTransactions && totalBytes < CHUNK_BYTES) continue;
    yield keys;
    [keys, totalBytes] = [[], 0];
  }
  if (keys.length > 0) yield keys;
}
