import type { StatusError } from '../../../machinery/errors/status.js';
import { sizeOfChange } from '../cache/stored-object.js';
import { revisionTooOld } from '../errors.js';
import { boundsOf, nameOf, prefixesOf } from '../key-range.js';
import type { Change, KeyRange, Watcher } from '../types.js';
import { ChangeQueue } from './change-queue.js';
import type { ChangeWindow } from './change-window.js';
import { BatchedWaitList } from './wait-list.js';

/** A stalled reader holds on to what it was last given, even once that has left the window. */
const MAX_DELIVERY_BYTES = 1024 * 1024;

/** The window's changes in one range, shared by all who watch that range. */
interface Feed {
  readonly name: string;
  readonly changes: ChangeQueue;
  readonly waiters: BatchedWaitList;
  openWatchers: number;
}

/**
 * Sorts changes into one feed for each watched range. A write touches only the few ranges that hold its key, and a
 * feed loses history only when a change of its own leaves the window.
 */
export class WatchHub {
  readonly #window: ChangeWindow;
  /** By the name of the range. A feed is dropped when its last watcher closes. */
  readonly #feeds = new Map<string, Feed>();
  #revision: number;
  #failure: ((revision: number) => StatusError) | undefined;

  constructor(window: ChangeWindow, revision: number) {
    this.#window = window;
    this.#revision = revision;
  }

  get revision(): number {
    return this.#revision;
  }

  watch(range: KeyRange, afterRevision: number): Watcher {
    const oldest = this.#window.oldestRevision;
    if (afterRevision < oldest) {
      const next = () => Promise.reject(revisionTooOld(afterRevision, oldest));
      return { revision: afterRevision, next, close: () => undefined };
    }
    const [low, high] = boundsOf(range);
    const feed = this.#feedOf(nameOf(range));
    if (afterRevision < feed.changes.floor) {
      const earlier: Change[] = [];
      for (const change of this.#window.after(afterRevision)) {
        if (change.revision > feed.changes.floor) break;
        if (change.key >= low && change.key < high) earlier.push(change);
      }
      feed.changes.extendBack(afterRevision, earlier);
    }
    feed.openWatchers++;
    return new RangeWatcher(this, feed, afterRevision);
  }

  /** Called once by each watcher, as it closes. */
  release(feed: Feed): void {
    if (--feed.openWatchers === 0) this.#feeds.delete(feed.name);
  }

  /** Follows the window, which has gained `added` and lost `dropped`. */
  publish(added: readonly Change[], dropped: readonly Change[]): void {
    this.#revision = added.at(-1)?.revision ?? this.#revision;
    if (this.#feeds.size === 0) return;
    const grown = new Set<Feed>();
    for (const change of added) {
      for (const feed of this.#feedsHolding(change.key)) {
        feed.changes.push(change);
        grown.add(feed);
      }
    }
    for (const feed of grown) feed.waiters.notify();
    for (const change of dropped) {
      for (const feed of this.#feedsHolding(change.key)) feed.changes.dropThrough(change.revision);
    }
  }

  /** Follows the window over a gap. A watcher that was waiting for a revision in it has to hear of that. */
  jumpTo(revision: number): void {
    this.#revision = revision;
    this.#wakeAll();
  }

  /** From now on, every watcher fails. */
  end(failure: (revision: number) => StatusError): void {
    this.#failure = failure;
    this.#wakeAll();
  }

  /** Why a watcher that stands at `revision` cannot go on, if it cannot. */
  failureAt(feed: Feed, revision: number): StatusError | undefined {
    if (this.#failure) return this.#failure(revision);
    if (this.canServe(feed, revision)) return undefined;
    return revisionTooOld(revision, revision < feed.changes.floor ? this.#window.oldestRevision : this.#revision);
  }

  /** Whether the feed holds all that followed a revision. */
  canServe(feed: Feed, revision: number): boolean {
    return revision >= feed.changes.floor && !this.#window.hasSkipped(revision);
  }

  #wakeAll(): void {
    for (const feed of this.#feeds.values()) feed.waiters.wakeAll();
  }

  #feedOf(name: string): Feed {
    const known = this.#feeds.get(name);
    if (known) return known;
    const feed = { name, changes: new ChangeQueue(this.#revision), waiters: new BatchedWaitList(), openWatchers: 0 };
    this.#feeds.set(name, feed);
    return feed;
  }

  #feedsHolding(key: string): Feed[] {
    return [key, ...prefixesOf(key)].map((name) => this.#feeds.get(name)).filter((feed) => feed !== undefined);
  }
}

/** One reader's place in a feed. */
class RangeWatcher implements Watcher {
  readonly #hub: WatchHub;
  readonly #feed: Feed;
  #revision: number;
  #isClosed = false;

  constructor(hub: WatchHub, feed: Feed, afterRevision: number) {
    this.#hub = hub;
    this.#feed = feed;
    this.#revision = afterRevision;
  }

  get revision(): number {
    const { changes } = this.#feed;
    if (!this.#isClosed && this.#hub.canServe(this.#feed, this.#revision)) {
      const pending = changes.firstAfter(this.#revision);
      this.#revision = Math.max(this.#revision, pending ? pending.revision - 1 : this.#hub.revision);
    }
    return this.#revision;
  }

  async next(signal: AbortSignal): Promise<readonly Change[]> {
    if (this.#isClosed) throw new Error('a watcher was used after it was closed');
    while (!signal.aborted) {
      const failure = this.#hub.failureAt(this.#feed, this.#revision);
      if (failure) throw failure;
      const changes = this.#take();
      if (changes.length > 0) return changes;
      await this.#feed.waiters.wait(signal);
    }
    return [];
  }

  close(): void {
    if (!this.#isClosed) this.#hub.release(this.#feed);
    this.#isClosed = true;
  }

  #take(): Change[] {
    const taken: Change[] = [];
    let bytes = 0;
    for (const change of this.#feed.changes.after(this.#revision)) {
      taken.push(change);
      this.#revision = change.revision;
      bytes += sizeOfChange(change);
      if (bytes >= MAX_DELIVERY_BYTES) break;
    }
    return taken;
  }
}
