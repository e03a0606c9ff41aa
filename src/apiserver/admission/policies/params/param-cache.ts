import { hasCode } from '../../../../client/api-error.js';
import { Informer } from '../../../../client/informer.js';
import type { Logger } from '../../../../machinery/logger.js';
import { bytesOf, MAX_SELECTED_PARAM_BYTES, parseParam, type Param, type Selection } from './selection.js';

/** The selections of params that are watched, for each type of policy. Each takes a connection. Others are read for each write. */
const MAX_WATCHED_SELECTIONS = 32;
/** The watched params, as JSON, for each type of policy. */
const MAX_WATCHED_PARAM_BYTES = 32 << 20;
/** A watched selection of params that no write has used for this long gives way to a new one. */
const IDLE_SELECTION_MS = 60_000;

interface Watched {
  /** The `paramRef` that it serves. */
  readonly owner: string;
  readonly informer: Informer<Param>;
  bytes: number;
  usedMs: number;
}

const keyOf = (owner: string, { path }: Selection): string => `${path} ${owner}`;

/** Keeps the selections that writes use current, as far as its bounds allow. */
export class ParamCache {
  readonly #log: Logger;
  readonly #watched = new Map<string, Watched>();

  constructor(log: Logger) {
    this.#log = log;
  }

  /** By name. Undefined unless they are watched. */
  get(owner: string, selection: Selection): Param[] | undefined {
    const watched = this.#watched.get(keyOf(owner, selection));
    if (!watched?.informer.hasSynced) return undefined;
    watched.usedMs = performance.now();
    return watched.informer.values().sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** Starts to watch a selection that was just read, if there is room. */
  offer(owner: string, selection: Selection, params: readonly Param[]): void {
    const key = keyOf(owner, selection);
    const bytes = bytesOf(params);
    const hasRoom = () =>
      this.#watched.size < MAX_WATCHED_SELECTIONS && this.#bytes() + bytes <= MAX_WATCHED_PARAM_BYTES;
    if (this.#watched.has(key)) return;
    if (!hasRoom()) this.#drop(({ usedMs }) => performance.now() - usedMs > IDLE_SELECTION_MS);
    if (!hasRoom()) return;

    const drop = () => this.#drop((each) => each === watched);
    // The informer's own list takes the place of this estimate.
    let counted = 0;
    const informer = new Informer({
      ...selection,
      parse: (object) => parseParam(selection, object),
      onChange: ({ before, after }) => {
        watched.bytes = counted += (after?.bytes ?? 0) - (before?.bytes ?? 0);
        if (counted > MAX_SELECTED_PARAM_BYTES || this.#bytes() > MAX_WATCHED_PARAM_BYTES) drop();
      },
      onError: (err) => {
        // The permission or the kind has gone, so no change would arrive. The next write finds out which.
        if (hasCode(err, 403) || hasCode(err, 404)) drop();
        else this.#log.warn({ err, path: selection.path }, "cannot follow a policy's params; retrying");
      },
    });
    const watched: Watched = { owner, informer, bytes, usedMs: performance.now() };
    this.#watched.set(key, watched);
  }

  keepOnly(owners: ReadonlySet<string>): void {
    this.#drop(({ owner }) => !owners.has(owner));
  }

  #bytes(): number {
    return [...this.#watched.values()].reduce((sum, { bytes }) => sum + bytes, 0);
  }

  #drop(isDoomed: (watched: Watched) => boolean): void {
    for (const [key, watched] of this.#watched) {
      if (!isDoomed(watched)) continue;
      watched.informer.close();
      this.#watched.delete(key);
    }
  }
}
