import { hasReason } from '../../../machinery/errors/status.js';
import type { Follower } from '../cache/follower.js';
import { UNKNOWN } from '../cache/object-cache.js';
import type { Matches } from '../cache/searches.js';
import { unreadable } from '../errors.js';
import type { Entry } from '../records/entry.js';
import type { Search, StoredObject } from '../types.js';
import type { Loader } from './loader.js';

/** Gets single objects: from the cache, or else from the backend. */
export class Objects {
  readonly #follower: Follower;
  /** Absent for a backend with no reader, all of whose objects are in memory. */
  readonly #loader: Loader | undefined;

  constructor(follower: Follower, loader: Loader | undefined) {
    this.#follower = follower;
    this.#loader = loader;
  }

  async get(key: string, signal: AbortSignal): Promise<Entry | undefined> {
    for (;;) {
      const { cache } = this.#follower;
      const cached = cache.objects.get(key);
      if (cached !== UNKNOWN) return cached;
      if (this.#loader && !cache.objects.isAskedAgain(key)) return this.#loader.readOnce(key, signal);
      const pin = cache.objects.pin(key);
      await this.#loader?.fill(cache, pin, signal).finally(() => cache.objects.release(pin));
      // A cache that was replaced meanwhile has not followed the writes since.
      if (cache === this.#follower.cache && pin.state !== UNKNOWN) return pin.state;
    }
  }

  /** With `keep`, a large object stays in the cache for the next caller. */
  async load(entry: Entry, signal: AbortSignal, { keep }: { keep: boolean }): Promise<StoredObject> {
    if (entry.damage) throw unreadable(entry.key, entry.damage.message);
    const cached = this.#follower.cache.objects.objectOf(entry);
    if (cached) return cached;
    if (!this.#loader) throw unreadable(entry.key, 'its body is lost');
    const object = await this.#loader.withBody(entry, signal);
    if (keep) this.#follower.cache.objects.keep(object);
    return object;
  }

  /** The caller must release them. */
  newPins(): Pins {
    return new Pins(this.#follower, this.#loader, this);
  }
}

/** The objects and the searches that one transaction needs, held in the cache until it has run. */
export class Pins {
  readonly #follower: Follower;
  readonly #loader: Loader | undefined;
  readonly #objects: Objects;
  readonly #releases: (() => void)[] = [];

  constructor(follower: Follower, loader: Loader | undefined, objects: Objects) {
    this.#follower = follower;
    this.#loader = loader;
    this.#objects = objects;
  }

  /** Whether `add` has nothing to do, as for a small object of a resident kind. */
  isNeedless(key: string): boolean {
    const { objects } = this.#follower.cache;
    const entry = objects.get(key);
    return objects.isResident(key) && entry !== UNKNOWN && entry?.content.kind !== 'head';
  }

  async add(key: string, { withBody }: { withBody: boolean }, signal: AbortSignal): Promise<void> {
    const { cache } = this.#follower;
    const pin = cache.objects.pin(key);
    this.#releases.push(() => cache.objects.release(pin));
    if (pin.state === UNKNOWN) await this.#loader?.fill(cache, pin, signal);
    const entry = pin.state;
    if (!withBody || entry === UNKNOWN || !entry || entry.damage || entry.object) return;
    try {
      cache.objects.keep(await this.#objects.load(entry, signal, { keep: false }));
    } catch (error) {
      // It has been replaced since. The transaction will miss it again, and ask for the new state.
      if (!hasReason(error, 'Expired')) throw error;
    }
  }

  /** The caller loads what it gives. */
  addSearch(search: Search): Matches {
    const { matches, release } = this.#follower.cache.searches.hold(search);
    this.#releases.push(release);
    return matches;
  }

  release(): void {
    for (const release of this.#releases.splice(0)) release();
  }
}
