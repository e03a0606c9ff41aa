import { deadline } from '../../../machinery/abort.js';
import { parseStored, toJsonBytes } from '../../../machinery/codec/json-text.js';
import type { Store } from '../../storage/store.js';
import type { Change, StoredObject, Watcher } from '../../storage/types.js';
import type { Item } from '../item.js';
import type { Call, WatchEvent, WatchQuery } from '../verbs.js';
import { catchUp, scanInBatches, selectInStore, type StoreSelection } from './selection.js';
import { atRevision } from './store-codec.js';

const BOOKMARK_INTERVAL_MS = 60_000;

/** Turns the store's changes into the events of one kind's watches. */
export class StoreWatches {
  readonly #store: Store;
  /** Encoded once for all watchers, and dropped when the store forgets the change. */
  readonly #lastStates = new WeakMap<Change, Item>();

  constructor(store: Store) {
    this.#store = store;
  }

  open(call: Call, query: WatchQuery): AsyncIterable<readonly WatchEvent[]> {
    // Outside the generator, so that a bad selector is refused before the response begins.
    return this.#events(selectInStore(call, query), query, call.signal);
  }

  async *#events(selection: StoreSelection, query: WatchQuery, signal: AbortSignal): AsyncGenerator<WatchEvent[]> {
    const { freshness } = query;
    if (this.#store.isCutOff) await this.#store.refresh(signal);
    const after =
      freshness.kind === 'exact' ? freshness.revision : yield* this.#initialEvents(selection, query, signal);
    const watcher = this.#store.watch(selection.range, after);
    try {
      while (!signal.aborted) {
        yield* this.#followUntilBookmark(watcher, selection, signal);
        // The last one lets the client resume from here, however quiet its objects have been.
        if (query.allowBookmarks) yield [bookmark(watcher.revision, false)];
      }
    } finally {
      watcher.close();
    }
  }

  /** Returns the revision of the state that the watch starts from. */
  async *#initialEvents(
    { range, matches }: StoreSelection,
    query: WatchQuery,
    signal: AbortSignal,
  ): AsyncGenerator<WatchEvent[], number> {
    await catchUp(this.#store, query.freshness, signal);
    if (!query.sendInitialEvents) return this.#store.revision;
    const snapshot = this.#store.snapshot();
    for await (const batch of scanInBatches(snapshot.scan(range), matches, signal)) {
      yield batch.map((item) => ({ type: 'ADDED', item }));
    }
    if (query.allowBookmarks) yield [bookmark(snapshot.revision, true)];
    return snapshot.revision;
  }

  async *#followUntilBookmark(
    watcher: Watcher,
    selection: StoreSelection,
    signal: AbortSignal,
  ): AsyncGenerator<WatchEvent[]> {
    const period = deadline(signal, BOOKMARK_INTERVAL_MS);
    try {
      while (!period.signal.aborted) {
        const changes = await watcher.next(period.signal);
        yield changes.flatMap((change) => this.#eventFor(change, selection) ?? []);
      }
    } finally {
      period.end();
    }
  }

  /** To a watcher, an object that enters its selector is added, and one that leaves it is deleted. */
  #eventFor(change: Change, { matches }: StoreSelection): WatchEvent | undefined {
    const { before, after } = change;
    const wasSelected = before !== undefined && matches(before);
    if (after !== undefined && matches(after)) return { type: wasSelected ? 'MODIFIED' : 'ADDED', item: after };
    return wasSelected ? { type: 'DELETED', item: this.#lastState(change, before) } : undefined;
  }

  /** The old content under the new revision, so that a client which resumes from it skips this event. */
  #lastState(change: Change, before: StoredObject): Item {
    const item = this.#lastStates.get(change) ?? {
      bytes: toJsonBytes(atRevision(parseStored(before.bytes), change.revision)),
    };
    this.#lastStates.set(change, item);
    return item;
  }
}

const bookmark = (revision: number, endsInitialEvents: boolean): WatchEvent => ({
  type: 'BOOKMARK',
  resourceVersion: String(revision),
  endsInitialEvents,
});
