import { CHUNK_BYTES, type ObjectRecord } from '../backends/backend.js';
import type { BackendReader, Bounds } from '../backends/reader.js';
import type { Follower } from '../cache/follower.js';
import { UNKNOWN } from '../cache/object-cache.js';
import { indexMismatch, untilCancelled } from '../errors.js';
import { compareKeys, kindPrefixOf } from '../key-range.js';
import type { Entry } from '../records/entry.js';
import type { RecordCodec } from '../records/record-codec.js';
import type { Run, ScanQuery } from '../types.js';
import { cachedIndex, conditionsFor, searchIndex, type Conditions } from './index-search.js';
import type { Loader } from './loader.js';

/** Up to this many cached objects, testing each in memory is quicker than asking the index. */
const MAX_UNINDEXED_RESIDENTS = 2000;

/** Current objects, from the start of some bounds up to `end`. Each is as it was at some position that the cache has reached. */
export interface Rows extends Run {
  readonly end: string;
}

type Query = Required<Pick<ScanQuery, 'range' | 'wanted' | 'signal'>>;

interface Dependencies {
  readonly follower: Follower;
  readonly records: RecordCodec;
  /** Absent for a backend with no reader, all of whose objects are in memory. */
  readonly disk: { readonly reader: BackendReader; readonly loader: Loader } | undefined;
}

/** Finds current objects in the quickest way that there is: by the index, in memory, or by reading them all. */
export class RowSource {
  readonly #deps: Dependencies;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  async read(query: Query, bounds: Bounds, limit: number): Promise<Rows> {
    const { range, signal } = query;
    const { follower, disk } = this.#deps;
    if (!disk) return this.#readResident(bounds, limit);
    disk.loader.warm(bounds[0]);
    if ('key' in range) return this.#readKeys(disk.loader, { keys: [range.key], end: bounds[1] }, signal);
    const isResident = () => follower.cache.objects.isResident(range.prefix);
    if (isResident() && follower.cache.usage.under(range.prefix).objects <= MAX_UNINDEXED_RESIDENTS) {
      const rows = this.#readResident(bounds, limit);
      // Only the index can tell that a damaged object is no match.
      if (!rows.entries.some(({ damage }) => damage)) return rows;
    }
    const narrowed = await this.#readByIndex(disk, query, bounds, limit);
    return (
      narrowed ?? (isResident() ? this.#readResident(bounds, limit) : this.#readAll(disk.reader, bounds, limit, signal))
    );
  }

  #readResident(bounds: Bounds, limit: number): Rows {
    const entries = this.#deps.follower.cache.objects.scan(bounds, limit);
    return { entries, end: entries.length < limit ? bounds[1] : keyAfter(entries), isNarrowed: false };
  }

  async #readAll(reader: BackendReader, bounds: Bounds, limit: number, signal: AbortSignal): Promise<Rows> {
    const { follower, records } = this.#deps;
    const reading = follower.confirmed(() => reader.scan(bounds, limit));
    const found = await untilCancelled(reading, signal);
    const isFull = found.length >= limit || found.reduce((sum, { bytes }) => sum + bytes.length, 0) >= CHUNK_BYTES;
    const entries = found.map((record) => records.decodeTransient(record));
    return { entries, end: isFull ? keyAfter(found) : bounds[1], isNarrowed: false };
  }

  async #readByIndex(
    { reader, loader }: NonNullable<Dependencies['disk']>,
    query: Query,
    bounds: Bounds,
    limit: number,
  ): Promise<Rows | undefined> {
    const { follower } = this.#deps;
    const conditions = this.#conditionsFor(query);
    if (conditions.length === 0) return undefined;
    const { revision } = follower.cache.position;
    const read = cachedIndex(reader, follower);
    const candidates = await untilCancelled(searchIndex(read, conditions, bounds, limit), query.signal);
    // A server with other types may have listed records under other terms meanwhile.
    if (!candidates || this.#conditionsFor(query).join() !== conditions.join()) return undefined;
    const rows = await this.#readKeys(loader, candidates, query.signal);
    const listed = rows.end === candidates.end ? candidates.keys : candidates.keys.filter((key) => key < rows.end);
    if (rows.entries.length < listed.length) this.#refuseIfLost(listed, rows, revision);
    return { ...rows, isNarrowed: true };
  }

  /** A key in the index has no object if that was deleted since the index was read, or was corrupt when it was deleted. */
  #refuseIfLost(listed: readonly string[], { entries }: Rows, sinceRevision: number): void {
    const { window, usage } = this.#deps.follower.cache;
    if (sinceRevision < window.oldestRevision) return;
    const known = new Set([...entries, ...window.after(sinceRevision)].map(({ key }) => key));
    const lost = listed.find((key) => !known.has(key));
    if (lost !== undefined && !usage.hasDeletedCorrupt(kindPrefixOf(lost))) throw indexMismatch(lost);
  }

  #conditionsFor({ range, wanted }: Query): Conditions {
    const { follower, records } = this.#deps;
    const { cache } = follower;
    if (wanted.length === 0 || 'key' in range) return [];
    return conditionsFor(range.prefix, wanted, { cache, records });
  }

  /** It stops early where the keys that must be read would make more than a chunk. */
  async #readKeys(
    loader: Loader,
    { keys, end }: { keys: readonly string[]; end: string },
    signal: AbortSignal,
  ): Promise<Rows> {
    const { follower, records } = this.#deps;
    const maxMisses = loader.keysPerRead(keys[0] ?? '');
    const cached: Entry[] = [];
    const misses: string[] = [];
    let count = 0;
    for (const key of keys) {
      if (misses.length >= maxMisses) break;
      const entry = follower.cache.objects.get(key);
      if (entry === UNKNOWN) misses.push(key);
      else if (entry) cached.push(entry);
      count++;
    }
    const read = misses.length > 0 ? await untilCancelled(loader.recordsAt(misses), signal) : [];
    const entries = cached.concat(read.map((record) => records.decodeTransient(record)));
    if (read.length > 0) entries.sort((a, b) => compareKeys(a.key, b.key));
    return { entries, end: keys[count] ?? end, isNarrowed: false };
  }
}

const keyAfter = (found: readonly Pick<ObjectRecord, 'key'>[]): string => `${found.at(-1)?.key ?? ''}\0`;
