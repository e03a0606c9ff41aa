import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { Semaphore } from '../../../machinery/semaphore.js';
import { CHUNK_BYTES, SNAPSHOT_CHUNK_OBJECTS, type ObjectRecord } from '../backends/backend.js';
import type { BackendReader } from '../backends/reader.js';
import type { Cache } from '../cache/cache.js';
import type { Follower } from '../cache/follower.js';
import { UNKNOWN, type Pin } from '../cache/object-cache.js';
import { backendUnavailable, revisionTooOld, storeClosed, untilCancelled } from '../errors.js';
import { isKindPrefix, kindPrefixOf, remainderOf } from '../key-range.js';
import { ENTRY_OVERHEAD_BYTES, type Entry } from '../records/entry.js';
import type { RecordCodec } from '../records/record-codec.js';
import { RecordView } from '../records/record.js';
import type { StoredObject } from '../types.js';

/** Large objects that are being read and decompressed at once. Each takes a few times its size until that is done. */
const MAX_OPENING_BYTES = 32 * 1024 * 1024;
/** A kind is made resident only with this much to spare, so that one near the limit is not loaded again and again. */
const MAX_SHARE_OF_ROOM = 3 / 4;
/** How long gets gather behind a read that is under way. A slow one, as from a cold disk, holds them up no longer. */
const MAX_GATHERING_MS = 5;

interface Dependencies {
  readonly reader: BackendReader;
  readonly follower: Follower;
  readonly records: RecordCodec;
}

/** Brings into the cache what it lacks. */
export class Loader {
  readonly #deps: Dependencies;
  readonly #opening = new Semaphore(MAX_OPENING_BYTES);
  /** Those that are being loaded, by revision and key. */
  readonly #bodies = new Map<string, Promise<StoredObject>>();
  /** Kinds that could not be made resident, and how small each must get before another try. */
  readonly #retryBelowBytes = new Map<string, number>();
  readonly #warming = new Set<Promise<void>>();
  readonly #stop = new AbortController();
  #nextRead: { readonly keys: Set<string>; readonly records: Promise<Map<string, ObjectRecord>> } | undefined;
  #readsUnderWay = 0;
  #startNextRead: (() => void) | undefined;

  constructor(deps: Dependencies) {
    this.#deps = deps;
    setMaxListeners(Infinity, this.#stop.signal);
  }

  /** Afterwards the pin has the key's state, which is at least as new as any that was committed before the call. */
  async fill(cache: Cache, pin: Pin, signal: AbortSignal): Promise<void> {
    this.warm(pin.key);
    const record = (await untilCancelled(this.#joinNextRead(pin.key), signal)).get(pin.key);
    if (pin.state === UNKNOWN) cache.objects.fill(pin, record && this.#deps.records.decode(record));
  }

  /** The same state, for one request. The cache is left as it is. */
  async readOnce(key: string, signal: AbortSignal): Promise<Entry | undefined> {
    this.warm(key);
    const record = (await untilCancelled(this.#joinNextRead(key), signal)).get(key);
    return record && this.#deps.records.decodeTransient(record);
  }

  /** The records under some keys, in any order, at a position that the cache has reached. */
  async recordsAt(keys: readonly string[]): Promise<ObjectRecord[]> {
    const { follower, reader } = this.#deps;
    return follower.confirmed(() => reader.get(keys));
  }

  /** How many of a kind's records are likely to make one chunk. */
  keysPerRead(key: string): number {
    const { objects, bytes, bodyBytes } = this.#deps.follower.cache.usage.under(kindPrefixOf(key));
    const keys = Math.floor((CHUNK_BYTES * objects) / Math.max(1, bytes - bodyBytes));
    return Math.min(Math.max(1, keys), SNAPSHOT_CHUNK_OBJECTS);
  }

  /** All of a large object. Rejects with 500 if its body is damaged, and with 410 if that has gone with the history. */
  withBody(entry: Entry, signal: AbortSignal): Promise<StoredObject> {
    const name = `${entry.revision} ${entry.key}`;
    let loading = this.#bodies.get(name);
    if (!loading) {
      loading = this.#opening
        .hold(entry.length, this.#stop.signal, () => this.#open(entry))
        .finally(() => this.#bodies.delete(name));
      this.#bodies.set(name, loading);
    }
    return untilCancelled(loading, signal);
  }

  /** Makes the key's kind resident, in the background, if it is likely to fit. */
  warm(key: string): void {
    const { cache } = this.#deps.follower;
    const prefix = kindPrefixOf(key);
    const { objects, bytes, bodyBytes } = cache.usage.under(prefix);
    const likelyBytes = bytes - bodyBytes + objects * ENTRY_OVERHEAD_BYTES;
    const maxBytes = Math.min(cache.objects.spareBytes, this.#retryBelowBytes.get(prefix) ?? Infinity);
    if (likelyBytes > maxBytes * MAX_SHARE_OF_ROOM || this.#stop.signal.aborted) return;
    if (!isKindPrefix(prefix) || !cache.objects.startLoading(prefix)) return;
    const warming = this.#loadKind(cache, prefix)
      .then((isResident) => {
        if (!isResident) this.#retryBelowBytes.set(prefix, likelyBytes);
      })
      .catch(() => cache.objects.evict(prefix))
      .finally(() => this.#warming.delete(warming));
    this.#warming.add(warming);
  }

  async stop(): Promise<void> {
    this.#stop.abort(storeClosed());
    await Promise.all(this.#warming);
  }

  /** Gets that come together share a read, since each trip to the backend has a cost of its own. */
  #joinNextRead(key: string): Promise<Map<string, ObjectRecord>> {
    if (!this.#nextRead || this.#nextRead.keys.size >= this.keysPerRead(key)) {
      this.#startNextRead?.();
      const keys = new Set<string>();
      this.#nextRead = { keys, records: this.#gatherAndRead(keys) };
    }
    this.#nextRead.keys.add(key);
    return this.#nextRead.records;
  }

  async #gatherAndRead(keys: ReadonlySet<string>): Promise<Map<string, ObjectRecord>> {
    if (this.#readsUnderWay > 0) {
      let timer;
      await new Promise<void>((start) => (timer = setTimeout((this.#startNextRead = start), MAX_GATHERING_MS)));
      clearTimeout(timer);
    }
    await setImmediate();
    if (this.#nextRead?.keys === keys) this.#nextRead = undefined;
    this.#readsUnderWay++;
    try {
      return new Map((await this.recordsAt([...keys])).map((record) => [record.key, record]));
    } finally {
      this.#readsUnderWay--;
      this.#startNextRead?.();
    }
  }

  async #open(entry: Entry): Promise<StoredObject> {
    const { reader, records, follower } = this.#deps;
    const id = RecordView.of(entry.record)?.reference?.id ?? 0;
    const body = await reader.body(id).catch((error: unknown) => {
      follower.wake();
      throw backendUnavailable(error);
    });
    if (!body) {
      const [current] = await this.recordsAt([entry.key]);
      if (current?.revision !== entry.revision) throw revisionTooOld(entry.revision, follower.cache.position.revision);
    }
    return records.withBody(entry, body);
  }

  async #loadKind(cache: Cache, prefix: string): Promise<boolean> {
    const { reader, follower, records } = this.#deps;
    for (let afterKey: string | undefined; ;) {
      const bounds = remainderOf({ prefix }, afterKey);
      const found = await follower.confirmed(() => reader.scan(bounds, SNAPSHOT_CHUNK_OBJECTS / 4));
      this.#stop.signal.throwIfAborted();
      if (cache !== follower.cache) return true;
      const entries = found.map((record) => records.decode(record));
      if (!cache.objects.addLoaded(prefix, entries)) return false;
      afterKey = found.at(-1)?.key;
      if (afterKey === undefined) return cache.objects.finishLoading(prefix, cache.usage.under(prefix).objects);
    }
  }
}
