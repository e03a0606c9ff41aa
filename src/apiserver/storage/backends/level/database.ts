// Reading from LevelDB in a way that gets past a damaged block.
import type { Level } from 'level';
import { isRecord } from '../../../../machinery/json.js';
import type { Range } from './format.js';

/** On Node a `Level` is LevelDB, which has more methods than the types that it shares with browsers. */
export type Database = Level<string, Buffer> & {
  compactRange?(start: string, end: string): Promise<void>;
  approximateSize?(start: string, end: string): Promise<number>;
};

export type Snapshot = ReturnType<Database['snapshot']>;
export type Entry = [key: string, value: Buffer];

/** Stands for a value whose block cannot be read. */
export const UNREADABLE = Buffer.alloc(0);

/** The second is how LevelDB reports a block that lies past the end of its file. */
export const isCorruption = (error: unknown): boolean =>
  isRecord(error) && (error.code === 'LEVEL_CORRUPTION' || /\.ldb: Invalid argument$/.test(String(error.message)));

export async function valuesOf(db: Database, keys: string[], snapshot?: Snapshot): Promise<(Buffer | undefined)[]> {
  try {
    return await db.getMany(keys, { snapshot });
  } catch (error) {
    if (!isCorruption(error)) throw error;
    if (keys.length === 1) return [UNREADABLE];
    return (await Promise.all(keys.map((key) => valuesOf(db, [key], snapshot)))).flat();
  }
}

interface ChunkOptions {
  readonly snapshot?: Snapshot | undefined;
  /** The most entries in one chunk. */
  readonly size?: number;
  /** A chunk also ends after the entry that takes it to this size. */
  readonly bytes?: number;
  /** With false, the values are not to be looked at. */
  readonly values?: boolean;
}

/** One trip to LevelDB's thread. Its default of 16 KiB makes a scan slow. */
const TRIP = { entries: 1000, bytes: 1024 * 1024 };

/**
 * Every entry that can be read. LevelDB skips a damaged block, says so at the end of the range, and discards the last
 * chunk with that. So the rest is then read again, one entry at a time.
 */
export async function* chunksIn(db: Database, range: Range, options: ChunkOptions = {}): AsyncIterable<Entry[]> {
  const { snapshot, size = TRIP.entries, bytes = TRIP.bytes, values = true } = options;
  const settings = { snapshot, values, highWaterMarkBytes: Math.min(bytes, TRIP.bytes) };
  let lastKey: string | undefined;
  for (const step of [Math.min(size, TRIP.entries), 1]) {
    const iterator = db.iterator({ ...(lastKey === undefined ? range : { gt: lastKey, lt: range.lt }), ...settings });
    try {
      for (let chunk; (chunk = await iterator.nextv(step)).length > 0; lastKey = chunk.at(-1)?.[0]) yield chunk;
      return;
    } catch (error) {
      if (!isCorruption(error)) throw error;
    } finally {
      await iterator.close();
    }
  }
}

interface Wanted<T> {
  readonly snapshot?: Snapshot | undefined;
  readonly limit?: number;
  /** It stops after the item that takes it to this size. */
  readonly maxBytes?: number;
  readonly bytesOf?: (item: T, value: Buffer) => number;
  readonly values?: boolean;
  /** Undefined leaves the entry out. */
  readonly decode: (key: string, value: Buffer) => T | undefined;
}

/** The first items of a range. */
export async function collect<T>(db: Database, range: Range, wanted: Wanted<T>): Promise<T[]> {
  const { snapshot, limit = Infinity, maxBytes = Infinity, values = true, bytesOf, decode } = wanted;
  const items: T[] = [];
  let bytes = 0;
  if (limit < 1) return items;
  for await (const chunk of chunksIn(db, range, { snapshot, size: limit, bytes: maxBytes, values })) {
    for (const [key, value] of chunk) {
      const item = decode(key, value);
      if (item === undefined) continue;
      bytes += bytesOf?.(item, value) ?? 0;
      if (items.push(item) >= limit || bytes >= maxBytes) return items;
    }
  }
  return items;
}
