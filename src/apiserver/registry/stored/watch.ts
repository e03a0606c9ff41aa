import { deadline } from '../../../machinery/abort.js';
import { parseStored, toJsonBytes } from '../../../machinery/codec/json-text.js';
import { expired, hasReason } from '../../../machinery/errors/status.js';
import type { Store } from '../../storage/store.js';
import type { Change, StoredObject, Watcher } from '../../storage/types.js';
import type { Item } from '../item.js';
import { partsOf, type Call, type WatchEvent, type WatchQuery } from '../verbs.js';
import type { Converter } from '../versions/converter.js';
import { Listing, type Reader } from './listing.js';
import { catchUp, selectInStore, type StoreSelection } from './selection.js';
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

  open(call: Call, query: WatchQuery, converter?: Converter): AsyncIterable<readonly WatchEvent[]> {
    // Outside the generator, so that a bad selector is refused before the response begins.
    return this.#events(selectInStore(this.#store, call, query, converter), query, call);
  }

  async *#events(selection: StoreSelection, query: WatchQuery, reader: Reader): AsyncGenerator<WatchEvent[]> {
    const [{ freshness }, { signal }] = [query, reader];
    if (this.#store.isCutOff) await this.#store.refresh(signal);
    const after =
      freshness.kind === 'exact' ? freshness.revision : yield* this.#initialEvents(selection, query, reader);
    const watcher = this.#store.watch(selection.range, after);
    try {
      while (!signal.aborted) {
        yield* this.#followUntilBookmark(watcher, selection, reader);
        // The last one lets the client resume from here, however quiet its objects have been.
        if (query.allowBookmarks) yield [bookmark(watcher.revision, false)];
      }
    } finally {
      watcher.close();
    }
  }

  /** Returns the revision of the state that the watch starts from. */
  async *#initialEvents(
    selection: StoreSelection,
    query: WatchQuery,
    reader: Reader,
  ): AsyncGenerator<WatchEvent[], number> {
    await catchUp(this.#store, query.freshness, reader.signal);
    if (!query.sendInitialEvents) return this.#store.revision;
    const snapshot = this.#store.snapshot();
    const listing = new Listing(this.#store, snapshot, selection, reader);
    const { part } = await listing.page(await listing.start(), Infinity);
    for await (const items of partsOf(part)) yield items.map((item) => ({ type: 'ADDED', item }));
    if (query.allowBookmarks) yield [bookmark(snapshot.revision, true)];
    return snapshot.revision;
  }

  async *#followUntilBookmark(
    watcher: Watcher,
    selection: StoreSelection,
    reader: Reader,
  ): AsyncGenerator<WatchEvent[]> {
    const { signal, share } = reader;
    const period = deadline(signal, BOOKMARK_INTERVAL_MS);
    try {
      while (!period.signal.aborted) {
        let events: WatchEvent[] = [];
        void share?.reserve(0);
        const changes = await watcher.next(period.signal);
        const room = share?.reserve(
          changes.reduce((sum, { before, after }) => sum + ((after ?? before)?.length ?? 0), 0),
        );
        if (room) await room;
        if (selection.prepare)
          await selection.prepare(changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
        for (const change of changes) {
          const turn = share?.turn();
          if (turn) await turn;
          const isReady = [change.before, change.after].every((entry) => !entry || entry.object);
          // A large object is sent by itself, and what came before a damaged one is still sent.
          if (!isReady && events.length > 0) {
            yield events;
            events = [];
          }
          const event = isReady ? this.#eventFor(change, selection) : await this.#loadEvent(change, selection, signal);
          if (event) events.push(event);
        }
        yield events;
      }
    } finally {
      period.end();
    }
  }

  /** For a change whose objects are in memory. */
  #eventFor(change: Change, { matches }: StoreSelection): WatchEvent | undefined {
    const { before, after } = change;
    const type = eventType(
      before !== undefined && matches(before) === true,
      after !== undefined && matches(after) === true,
    );
    if (type === undefined) return undefined;
    if (type !== 'DELETED') return after && { type, item: after.head };
    const item = this.#lastStates.get(change) ?? (before && lastState(change, before.head));
    if (item) this.#lastStates.set(change, item);
    return item && { type, item };
  }

  async #loadEvent(
    change: Change,
    { matches, isHeadEnough }: StoreSelection,
    signal: AbortSignal,
  ): Promise<WatchEvent | undefined> {
    const { before, after } = change;
    try {
      const type = eventType(
        before !== undefined && (await matches(before)),
        after !== undefined && (await matches(after)),
      );
      const entry = type === 'DELETED' ? before : after;
      if (type === undefined || entry === undefined) return undefined;
      const object = isHeadEnough(entry) ? entry.head : await this.#store.load(entry, signal);
      return { type, item: type === 'DELETED' ? lastState(change, object) : object };
    } catch (error) {
      // The client lists again, which either names the object or shows that it has been mended or deleted.
      throw hasReason(error, 'StorageReadError') ? expired(`the history of ${change.key} cannot be read`) : error;
    }
  }
}

/** To a watcher, an object that enters its selector is added, and one that leaves it is deleted. */
function eventType(wasSelected: boolean, isSelected: boolean): 'ADDED' | 'MODIFIED' | 'DELETED' | undefined {
  if (isSelected) return wasSelected ? 'MODIFIED' : 'ADDED';
  return wasSelected ? 'DELETED' : undefined;
}

/** The old content under the new revision, so that a client which resumes from it skips this event. */
const lastState = ({ revision }: Change, { bytes, isTransient }: StoredObject): Item => ({
  bytes: toJsonBytes(atRevision(parseStored(bytes), revision)),
  isTransient,
});

const bookmark = (revision: number, endsInitialEvents: boolean): WatchEvent => ({
  type: 'BOOKMARK',
  resourceVersion: String(revision),
  endsInitialEvents,
});
