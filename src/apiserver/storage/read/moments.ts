import type { BackendReader } from '../backends/reader.js';
import type { Follower } from '../cache/follower.js';
import { untilCancelled } from '../errors.js';
import type { Entry } from '../records/entry.js';
import type { RecordCodec } from '../records/record-codec.js';
import type { Findable, Snapshot, StoreCodec } from '../types.js';
import { keyInIndex } from './index-search.js';

const KEYS_PER_READ = 500;

/** Asks for the objects of one kind that have a moment of this name, no later than a time. */
export interface MomentQuery {
  readonly kindPrefix: string;
  readonly name: string;
  readonly throughMs: number;
  readonly signal: AbortSignal;
}

interface Dependencies {
  readonly reader: BackendReader | undefined;
  readonly follower: Follower;
  readonly records: RecordCodec;
  readonly codec: StoreCodec;
}

/** Finds objects by time. The index is exact to the second, so the caller checks each one. */
export class Moments {
  readonly #deps: Dependencies;
  /** For a backend with no index, all of whose entries stay in memory. */
  readonly #known = new WeakMap<Entry, Findable['moments']>();

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  keysUpTo(query: MomentQuery, snapshot: Snapshot): AsyncIterable<string[]> {
    return this.#deps.reader ? this.#fromIndex(this.#deps.reader, query) : this.#fromScan(snapshot, query);
  }

  async *#fromIndex(reader: BackendReader, query: MomentQuery): AsyncGenerator<string[]> {
    const { kindPrefix, name, throughMs, signal } = query;
    const { follower, records } = this.#deps;
    const high = records.terms.moment(kindPrefix, name, throughMs + 1000);
    for (let low = records.terms.moment(kindPrefix, name, 0); ;) {
      const bounds = [low, high] as const;
      const reading = follower.confirmed(() => reader.index([bounds], KEYS_PER_READ));
      const [entries] = (await untilCancelled(reading, signal)) ?? [];
      if (!entries) throw new Error('the store\'s index is damaged; run "store migrate" to build it again');
      yield entries.map(keyInIndex);
      if (entries.length < KEYS_PER_READ) return;
      low = `${entries.at(-1) ?? high}\0`;
    }
  }

  async *#fromScan(snapshot: Snapshot, { kindPrefix, name, throughMs, signal }: MomentQuery): AsyncGenerator<string[]> {
    for await (const { entries } of snapshot.scan({ range: { prefix: kindPrefix }, signal })) {
      yield entries.filter((entry) => (this.#momentsOf(entry)[name] ?? Infinity) <= throughMs).map(({ key }) => key);
    }
  }

  #momentsOf(entry: Entry): Findable['moments'] {
    const { key, object } = entry;
    const moments =
      this.#known.get(entry) ?? (object && this.#deps.codec.revive(key, object.bytes).findable?.().moments) ?? {};
    this.#known.set(entry, moments);
    return moments;
  }
}
