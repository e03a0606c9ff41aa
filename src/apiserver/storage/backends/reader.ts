import type { Counter } from '../records/usage.js';
import type { ObjectRecord, Position } from './batch.js';

/**
 * What a read found, and the head as it was then or later. The Store needs no more: it corrects for whatever was written
 * up to that position, so a read need not be atomic.
 */
export interface Found<T> {
  readonly at: Position;
  readonly found: T;
}

/** From the first string up to, and without, the second. They are compared as UTF-8. */
export type Bounds = readonly [low: string, high: string];

export interface Summary {
  readonly counters: readonly Counter[];
  /** The revision at which the latest epoch started. */
  readonly epoch: number;
}

/**
 * Lets the Store read from the backend, and keep only a cache. A backend that has one stores what `writesOf` gives, and
 * its log and these reads leave bodies out. No read waits for a write.
 */
export interface BackendReader {
  /** Exactly as it was at the position that comes with it. */
  summary(): Promise<Found<Summary>>;
  /** In any order. An object that should be there and cannot be read comes with no bytes. */
  get(keys: readonly string[]): Promise<Found<ObjectRecord[]>>;
  /** In key order. It stops after `limit` records, or after the one that takes it to `CHUNK_BYTES`. */
  scan(bounds: Bounds, limit: number): Promise<Found<ObjectRecord[]>>;
  /** The first entries of each stretch of the index, in order. Undefined if the index is damaged there. */
  index(stretches: readonly Bounds[], limit: number): Promise<Found<string[][] | undefined>>;
  body(id: number): Promise<Buffer | undefined>;
}
