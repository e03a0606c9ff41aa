import type { StatusError } from '../../machinery/errors/status.js';
import type { ChangeQueue } from './change-queue.js';
import type { FeedWaiters } from './feed-waiters.js';
import { weightOf } from './stored-object.js';
import type { Change, Watcher } from './types.js';

/** A stalled reader holds on to what it was last given, even once that has left the window. */
const MAX_DELIVERY_BYTES = 1024 * 1024;

/** The window's changes in one range, shared by all who watch that range. */
export interface Feed {
  readonly changes: ChangeQueue;
  readonly waiters: FeedWaiters;
}

interface FeedSource {
  readonly revision: number;
  canServe(feed: Feed, revision: number): boolean;
  failureAt(feed: Feed, revision: number): StatusError | undefined;
  wait(feed: Feed, signal: AbortSignal): Promise<void>;
}

/** One reader's place in a feed. */
export class RangeWatcher implements Watcher {
  readonly #source: FeedSource;
  readonly #feed: Feed;
  #revision: number;

  constructor(source: FeedSource, feed: Feed, afterRevision: number) {
    this.#source = source;
    this.#feed = feed;
    this.#revision = afterRevision;
  }

  get revision(): number {
    const { changes } = this.#feed;
    if (this.#source.canServe(this.#feed, this.#revision)) {
      const pending = changes.firstAfter(this.#revision);
      this.#revision = Math.max(this.#revision, pending ? pending.revision - 1 : this.#source.revision);
    }
    return this.#revision;
  }

  async next(signal: AbortSignal): Promise<readonly Change[]> {
    while (!signal.aborted) {
      const failure = this.#source.failureAt(this.#feed, this.#revision);
      if (failure) throw failure;
      const changes = this.#take();
      if (changes.length > 0) return changes;
      await this.#source.wait(this.#feed, signal);
    }
    return [];
  }

  #take(): Change[] {
    const taken: Change[] = [];
    let bytes = 0;
    for (const change of this.#feed.changes.after(this.#revision)) {
      taken.push(change);
      this.#revision = change.revision;
      bytes += weightOf(change);
      if (bytes >= MAX_DELIVERY_BYTES) break;
    }
    return taken;
  }
}
