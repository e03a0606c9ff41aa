import type { StatusError } from '../../../machinery/errors/status.js';
import { revisionTooOld } from '../errors.js';
import { holds, nameOf, prefixesOf } from '../key-range.js';
import { memoryOfChange } from '../records/entry.js';
import type { Change, KeyRange, Watcher } from '../types.js';
import { ChangeQueue } from './change-queue.js';
import type { ChangeWindow } from './change-window.js';
import { BatchedWaitList } from './wait-list.js';

/** A stalled reader holds on to what it was last given, even once that has left the window. */
const MAX_DELIVERY_BYTES = 1024 * 1024;

/** The range's next changes in the backend's log, and the revision up to which those are all. Rejects with 410. */
export type ReadLog = (
  afterRevision: number,
  signal: AbortSignal,
) => Promise<{ readonly changes: readonly Change[]; readonly throughRevision: number }>;

/** The window's changes in one range, shared by all who watch that range. */
interface Feed {
  readonly range: KeyRange;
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

  watch(range: KeyRange, afterRevision: number, readLog: ReadLog): Watcher {
    const feed = this.#feedOf(range);
    feed.openWatchers++;
    return new RangeWatcher(this, feed, afterRevision, readLog);
  }

  /** Makes the feed reach back to a revision, if the window does. */
  extend(feed: Feed, afterRevision: number): void {
    if (afterRevision >= feed.changes.floor || afterRevision < this.#window.oldestRevision) return;
    const earlier: Change[] = [];
    for (const change of this.#window.after(afterRevision)) {
      if (change.revision > feed.changes.floor) break;
      if (holds(feed.range, change.key)) earlier.push(change);
    }
    feed.changes.extendBack(afterRevision, earlier);
  }

  /** Called once by each watcher, as it closes. */
  release(feed: Feed): void {
    if (--feed.openWatchers === 0) this.#feeds.delete(nameOf(feed.range));
  }

  /** Follows the window, which has gained `added` and lost `dropped`. */
  publish(revision: number, added: readonly Change[], dropped: readonly Change[]): void {
    this.#revision = revision;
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

  /** After a jump, a watcher that was waiting for a revision which was skipped has to hear of that. */
  wakeAll(): void {
    for (const feed of this.#feeds.values()) feed.waiters.wakeAll();
  }

  /** From now on, every watcher fails. */
  end(failure: (revision: number) => StatusError): void {
    this.#failure = failure;
    this.wakeAll();
  }

  /** Why a watcher that stands at `revision` cannot go on, if it cannot. */
  failureAt(revision: number): StatusError | undefined {
    if (this.#failure) return this.#failure(revision);
    return this.#window.hasSkipped(revision) ? revisionTooOld(revision, this.#revision) : undefined;
  }

  /** Whether the feed holds all that followed a revision. */
  canServe(feed: Feed, revision: number): boolean {
    return revision >= feed.changes.floor && !this.#window.hasSkipped(revision);
  }

  #feedOf(range: KeyRange): Feed {
    const known = this.#feeds.get(nameOf(range));
    if (known) return known;
    const feed = { range, changes: new ChangeQueue(this.#revision), waiters: new BatchedWaitList(), openWatchers: 0 };
    this.#feeds.set(nameOf(range), feed);
    return feed;
  }

  #feedsHolding(key: string): Feed[] {
    return [key, ...prefixesOf(key)].map((name) => this.#feeds.get(name)).filter((feed) => feed !== undefined);
  }
}

/** One reader's place in a feed. While it is behind what the feed holds, it reads the backend's log. */
class RangeWatcher implements Watcher {
  readonly #hub: WatchHub;
  readonly #feed: Feed;
  readonly #readLog: ReadLog;
  #revision: number;
  #isClosed = false;

  constructor(hub: WatchHub, feed: Feed, afterRevision: number, readLog: ReadLog) {
    this.#hub = hub;
    this.#feed = feed;
    this.#readLog = readLog;
    this.#revision = afterRevision;
    hub.extend(feed, afterRevision);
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
      const failure = this.#hub.failureAt(this.#revision);
      if (failure) throw failure;
      const isBehind = !this.#hub.canServe(this.#feed, this.#revision);
      const changes = isBehind ? await this.#takeFromLog(signal) : this.#take();
      if (changes.length > 0) return changes;
      if (!isBehind) await this.#feed.waiters.wait(signal);
    }
    return [];
  }

  close(): void {
    if (!this.#isClosed) this.#hub.release(this.#feed);
    this.#isClosed = true;
  }

  async #takeFromLog(signal: AbortSignal): Promise<readonly Change[]> {
    try {
      this.#hub.extend(this.#feed, this.#revision);
      if (this.#hub.canServe(this.#feed, this.#revision)) return [];
      const { changes, throughRevision } = await this.#readLog(this.#revision, signal);
      this.#revision = throughRevision;
      return changes;
    } catch (error) {
      if (signal.aborted) return [];
      throw error;
    }
  }

  #take(): Change[] {
    const taken: Change[] = [];
    let bytes = 0;
    for (const change of this.#feed.changes.after(this.#revision)) {
      taken.push(change);
      this.#revision = change.revision;
      bytes += memoryOfChange(change);
      if (bytes >= MAX_DELIVERY_BYTES) break;
    }
    return taken;
  }
}
