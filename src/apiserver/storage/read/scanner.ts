import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Bounds } from '../backends/reader.js';
import type { Follower } from '../cache/follower.js';
import { cancelled, revisionTooOld } from '../errors.js';
import type { History } from '../history/history.js';
import { boundsOf, compareKeys, nameOf, remainderOf } from '../key-range.js';
import type { Entry } from '../records/entry.js';
import type { RecordCodec } from '../records/record-codec.js';
import type { KeyRange, Run, ScanQuery, Snapshot } from '../types.js';
import type { Rows, RowSource } from './rows.js';
import { Undo } from './undo.js';

/** The objects that a scan takes at a time. Few enough that a selector which decodes each object holds up other requests for milliseconds only. */
const MAX_OBJECTS_PER_RUN = 1000;
/** The paged lists whose past states are kept, so that the next page need not read the history again. */
const MAX_KEPT_UNDOS = 8;
const UNDO_SHARE_OF_WINDOW = 1 / 4;

interface Dependencies {
  readonly follower: Follower;
  readonly history: History;
  readonly rows: RowSource;
  readonly records: RecordCodec;
  readonly windowBytes: number;
}

/**
 * Shows the objects at a revision: it reads those that there are now, and undoes what was written since. So no read
 * holds anything open in the backend, and a list can go on after a restart or on another server.
 */
export class Scanner {
  readonly #deps: Dependencies;
  readonly #undos = new LRUCache<string, Undo>({ max: MAX_KEPT_UNDOS });

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  snapshot(revision: number): Snapshot {
    return {
      revision,
      scan: (query) => this.#scan(revision, query),
      count: (prefix, signal) => this.#count(revision, prefix, signal),
    };
  }

  async *#scan(revision: number, query: ScanQuery): AsyncGenerator<Run> {
    const { range, wanted = [], signal } = query;
    const [first, high] = remainderOf(range, query.afterKey);
    let limit = Math.min(query.limit ?? Infinity, MAX_OBJECTS_PER_RUN);
    let undo = this.#takeUndo(revision, range);
    try {
      for (let low = first; low < high;) {
        if (low !== first) await setImmediate();
        if (signal.aborted) throw cancelled(signal);
        let rows = await this.#deps.rows.read({ range, wanted, signal }, [low, high], limit);
        if (revision !== this.#deps.follower.cache.position.revision) {
          if (!undo?.covers(low)) undo = this.#newUndo(revision, [low, high]);
          undo.skipTo(low);
          await this.#catchUp(undo, range, signal);
          rows = this.#undone(rows, undo, revision);
        }
        yield rows;
        low = rows.end;
        limit = Math.min(2 * limit, MAX_OBJECTS_PER_RUN);
      }
    } finally {
      this.#keepUndo(revision, range, undo);
    }
  }

  async #count(revision: number, prefix: string, signal: AbortSignal): Promise<number> {
    const { follower } = this.#deps;
    const range = { prefix };
    if (revision === follower.cache.position.revision) return follower.cache.usage.under(prefix).objects;
    const undo = this.#takeUndo(revision, range) ?? this.#newUndo(revision, boundsOf(range));
    // The counts are those of one position, which must be the undo's.
    while (undo.throughRevision !== follower.cache.position.revision) await this.#catchUp(undo, range, signal);
    this.#keepUndo(revision, range, undo);
    return follower.cache.usage.under(prefix).objects - undo.addedObjects;
  }

  async #catchUp(undo: Undo, range: KeyRange, signal: AbortSignal): Promise<void> {
    const { follower, history } = this.#deps;
    for (const goal = follower.cache.position.revision; undo.throughRevision < goal;) {
      const { changes, throughRevision } = await history.after(range, undo.throughRevision, signal);
      undo.add(changes, throughRevision);
    }
  }

  #undone({ entries, end: rowsEnd, isNarrowed }: Rows, undo: Undo, revision: number): Rows {
    const end = rowsEnd < undo.high ? rowsEnd : undo.high;
    const old = undo.before(end).map((record) => this.#deps.records.decodeTransient(record));
    // The object may well be sound now, as after a key was rotated out.
    if (old.some(({ damage }) => damage)) throw revisionTooOld(revision, undo.throughRevision);
    const replaced = new Set(old.map(({ key }) => key));
    // A damaged record's revision cannot be trusted.
    const wasThere = (entry: Entry) => entry.revision <= revision || entry.damage?.cause === 'corrupt';
    const kept = entries.filter((entry) => entry.key < end && wasThere(entry) && !replaced.has(entry.key));
    const merged = old.length > 0 ? [...kept, ...old].sort((a, b) => compareKeys(a.key, b.key)) : kept;
    return { entries: merged, end, isNarrowed };
  }

  #newUndo(revision: number, bounds: Bounds): Undo {
    return new Undo(revision, bounds, this.#deps.windowBytes * UNDO_SHARE_OF_WINDOW);
  }

  /** It serves one reader at a time. */
  #takeUndo(revision: number, range: KeyRange): Undo | undefined {
    const name = `${revision} ${nameOf(range)}`;
    const undo = this.#undos.get(name);
    this.#undos.delete(name);
    return undo;
  }

  #keepUndo(revision: number, range: KeyRange, undo: Undo | undefined): void {
    if (undo) this.#undos.set(`${revision} ${nameOf(range)}`, undo);
  }
}
