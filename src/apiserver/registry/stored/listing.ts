import { objectsMissing } from '../../storage/errors.js';
import { nameOf } from '../../storage/key-range.js';
import type { Entry } from '../../storage/records/entry.js';
import type { Store } from '../../storage/store.js';
import type { Snapshot } from '../../storage/types.js';
import type { Item } from '../item.js';
import type { Call, Page, Share } from '../verbs.js';
import type { StoreSelection } from './selection.js';

/** What one list holds at a time, of objects that were read for it alone, and again of large objects' bodies. */
const MAX_HELD_BYTES = 4 * 1024 * 1024;
/** A page that has looked for this long ends, with fewer matches than were asked for, and so never times out. */
const MAX_PAGE_MS = 5000;

/** A place in a snapshot. */
export interface Cursor {
  readonly afterKey: string | undefined;
  /** How many objects follow in the range, matching or not. Undefined once the index has been used to skip some. */
  readonly remaining: number | undefined;
}

export type Part = Omit<Page, 'metadata'>;

export type Reader = Pick<Call, 'signal' | 'share'>;

interface Stretch {
  readonly entries: readonly Entry[];
  /** Undefined at the end of the range. */
  readonly next: Cursor | undefined;
  /** It ended only because it could hold no more. */
  readonly isFull: boolean;
}

/** The objects that match a selection in one snapshot, in parts that are read as the client takes them. */
export class Listing {
  readonly #store: Store;
  readonly #snapshot: Snapshot;
  readonly #selection: StoreSelection;
  readonly #signal: AbortSignal;
  readonly #share: Share | undefined;
  /** What a part is likely to hold at most. */
  readonly #partBytes: number;

  constructor(store: Store, snapshot: Snapshot, selection: StoreSelection, { signal, share }: Reader) {
    this.#store = store;
    this.#snapshot = snapshot;
    this.#selection = selection;
    this.#signal = signal;
    this.#share = share;
    const { range } = selection;
    this.#partBytes = 'prefix' in range ? Math.min(store.tally(range.prefix).bytes, MAX_HELD_BYTES) : 0;
  }

  async start(): Promise<Cursor> {
    const { range } = this.#selection;
    const remaining = 'prefix' in range ? await this.#snapshot.count(range.prefix, this.#signal) : undefined;
    return { afterKey: undefined, remaining };
  }

  /** Up to `limit` matches, and where the next page starts if there may be one. */
  async page(from: Cursor, limit: number): Promise<{ part: Part; next: Cursor | undefined }> {
    const first = await this.#stretch(from, limit);
    if (limit === Infinity) return { part: await this.#partOf(first, Infinity), next: undefined };
    // A reply names its end before its items. So a page that is too large to hold is read twice.
    let [last, count] = [first, first.entries.length];
    while (last.next && last.isFull) {
      last = await this.#stretch(last.next, limit - count);
      count += last.entries.length;
    }
    return { part: await this.#partOf(first, count), next: last.next };
  }

  /** The stretch's objects, and then those that follow it, `count` in all. */
  async #partOf(stretch: Stretch, count: number): Promise<Part> {
    const { entries, next } = stretch;
    const items: Item[] = [];
    let loadedBytes = 0;
    for (const entry of entries) {
      if (loadedBytes >= MAX_HELD_BYTES) break;
      const item = this.#selection.isHeadEnough(entry) ? entry.head : entry.object;
      if (!item) {
        if (loadedBytes === 0 || entry.length > MAX_HELD_BYTES)
          await this.#share?.reserve(MAX_HELD_BYTES + entry.length);
        loadedBytes += entry.length;
      }
      items.push(item ?? (await this.#store.load(entry, this.#signal, { keep: false })));
    }
    const left = count - items.length;
    if (items.length < entries.length) {
      const rest = { ...stretch, entries: entries.slice(items.length) };
      return { items, more: () => this.#partOf(rest, left) };
    }
    return next && left > 0 ? { items, more: this.#following(next, left) } : { items };
  }

  /** A closure made here keeps no earlier part's objects alive. */
  #following(from: Cursor, count: number): () => Promise<Part> {
    return async () => this.#partOf(await this.#stretch(from, count), count);
  }

  /** At the limit it looks on for one more match, so that the last page is known to be the last. */
  async #stretch(from: Cursor, limit: number): Promise<Stretch> {
    const { range, wanted, matches, prepare } = this.#selection;
    const signal = this.#signal;
    const entries: Entry[] = [];
    let { afterKey, remaining } = from;
    let heldBytes = 0;
    await this.#share?.reserve(this.#partBytes);
    const endMs = limit < Infinity ? performance.now() + MAX_PAGE_MS : Infinity;
    for await (const run of this.#snapshot.scan({ range, afterKey, wanted, limit: limit + 1, signal })) {
      if (run.isNarrowed) remaining = undefined;
      if (prepare) await prepare(run.entries);
      for (const entry of run.entries) {
        const turn = this.#share?.turn();
        if (turn) await turn;
        const isFull = heldBytes >= MAX_HELD_BYTES;
        const hasLookedEnough = endMs < Infinity && afterKey !== from.afterKey && performance.now() >= endMs;
        if (isFull || hasLookedEnough) return { entries, next: { afterKey, remaining }, isFull };
        const verdict = matches(entry);
        if (typeof verdict === 'boolean' ? verdict : await verdict) {
          if (entries.length >= limit) return { entries, next: { afterKey, remaining }, isFull };
          entries.push(entry);
          // It also fails the list for a damaged object, while the status code can still say so.
          if (entry.head.isTransient) heldBytes += entry.memoryBytes;
        }
        afterKey = entry.key;
        if (remaining !== undefined) remaining--;
      }
    }
    if (remaining !== undefined && remaining > 0) throw objectsMissing(nameOf(range), remaining);
    return { entries, next: undefined, isFull: false };
  }
}
