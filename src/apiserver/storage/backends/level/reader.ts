import type { ObjectRecord } from '../backend.js';
import type { BackendReader, Bounds, Found, Summary } from '../reader.js';
import type { Directory } from './directory.js';
import { getObjects, getObjectsSync, scanObjects } from './objects.js';
import type { View } from './view.js';

/** With warm pages, a lookup on the main thread costs a fifth of a trip to LevelDB's. */
const MAX_SYNC_KEYS = 4;
/** A lookup that took longer has waited for the disk, or for a processor. */
const SLOW_LOOKUP_MS = 0.5;
/** Lookups then stay off the main thread for this many times as long, so a cold disk gets 2% of it at most. */
const REST_FACTOR = 50;

/** Runs work on the directory as it is open now, without waiting for a write. */
export type Reading = <T>(work: (directory: Directory) => Promise<T>) => Promise<T>;

export class LevelReader implements BackendReader {
  readonly #reading: Reading;
  #restUntilMs = 0;
  #diskReads = 0;

  constructor(reading: Reading) {
    this.#reading = reading;
  }

  summary(): Promise<Found<Summary>> {
    return this.#reading(({ head, counters }) =>
      Promise.resolve({ at: head.position, found: { counters: [...counters.values()], epoch: head.epoch } }),
    );
  }

  get(keys: readonly string[]): Promise<Found<ObjectRecord[]>> {
    return this.#find((view) => this.#getAtOnce(view, keys) ?? getObjects(view, keys));
  }

  scan(bounds: Bounds, limit: number): Promise<Found<ObjectRecord[]>> {
    return this.#find((view) => scanObjects(view, bounds, limit));
  }

  index(stretches: readonly Bounds[], limit: number): Promise<Found<string[][] | undefined>> {
    return this.#find((view) => view.index(stretches, limit));
  }

  async body(id: number): Promise<Buffer | undefined> {
    return (await this.#find((view) => view.body(id))).found;
  }

  #getAtOnce(view: View, keys: readonly string[]): ObjectRecord[] | undefined {
    const startMs = performance.now();
    if (keys.length > MAX_SYNC_KEYS || startMs < this.#restUntilMs) return undefined;
    const records = getObjectsSync(view, keys);
    const tookMs = performance.now() - startMs;
    if (tookMs > SLOW_LOOKUP_MS && this.#hasReadFromDisk()) this.#restUntilMs = startMs + tookMs * REST_FACTOR;
    return records;
  }

  /** Since it was last asked. On a machine that is merely busy, another thread would only add to the wait. */
  #hasReadFromDisk(): boolean {
    const { majorPageFault, fsRead } = process.resourceUsage();
    const before = this.#diskReads;
    this.#diskReads = majorPageFault + fsRead;
    return this.#diskReads > before;
  }

  #find<T>(work: (view: View) => T | Promise<T>): Promise<Found<T>> {
    return this.#reading(async ({ view }) => ({ at: view.head, found: await view.hold(work) }));
  }
}
