import type { StatusError } from '../../../machinery/errors/status.js';
import { samePosition, type Batch, type Position } from '../backends/backend.js';
import { isJump } from '../backends/revision-jump.js';
import { revisionTooLarge, revisionTooOld } from '../errors.js';
import { ChangeWindow } from '../history/change-window.js';
import { WatchHub } from '../history/watch-hub.js';
import type { Change, KeyRange, Snapshot, StoreCodec, Watcher } from '../types.js';
import type { ObjectIndex } from './object-index.js';
import { revive } from './stored-object.js';

/** Each page of a list asks for the same past state. Few are kept, as each holds the index nodes replaced since. */
const MAX_PAST_INDEXES = 4;

export interface CacheOptions {
  readonly codec: StoreCodec;
  readonly windowBytes: number;
  /** Called after each batch, with the changes that left the window. */
  readonly onPublish: (dropped: readonly Change[]) => void;
}

/** The durable state at one position, and the changes that led to it. It does no I/O. */
export class Cache {
  readonly #options: CacheOptions;
  readonly #pastIndexes = new Map<number, ObjectIndex>();
  #position: Position;
  #index: ObjectIndex;
  #window: ChangeWindow;
  #watches: WatchHub;

  constructor(state: { position: Position; index: ObjectIndex; window: ChangeWindow }, options: CacheOptions) {
    this.#options = options;
    this.#position = state.position;
    this.#index = state.index;
    this.#window = state.window;
    this.#watches = new WatchHub(state.window, state.position.revision);
  }

  get position(): Position {
    return this.#position;
  }

  get oldestRevision(): number {
    return this.#window.oldestRevision;
  }

  /** A published index never changes: whoever writes works on a clone. */
  get index(): Omit<ObjectIndex, 'set'> {
    return this.#index;
  }

  snapshot(revision: number): Snapshot {
    const index = revision === this.#position.revision ? this.#index : this.#pastIndex(revision);
    return {
      revision,
      scan: (range, afterKey) => index.scan(range, afterKey),
      count: (range, afterKey) => index.count(range, afterKey),
    };
  }

  watch(range: KeyRange, afterRevision: number): Watcher {
    return this.#watches.watch(range, afterRevision);
  }

  endWatches(failure: (revision: number) => StatusError): void {
    this.#watches.end(failure);
  }

  /** Applies the batches that continue from here. The others are known already, or belong to another history. */
  apply(batches: readonly Batch[]): void {
    for (const batch of batches) {
      if (!samePosition(batch.parent, this.#position)) continue;
      if (isJump(batch)) this.#jump(batch.position);
      else if (batch.changes.length === 0) this.#startEpoch(batch.position);
      else this.#replay(batch);
    }
  }

  /** Shows a durable batch, all at once. */
  publish(position: Position, index: ObjectIndex, changes: readonly Change[]): void {
    this.#position = position;
    this.#index = index;
    const dropped = this.#window.add(changes);
    this.#watches.publish(changes, dropped);
    for (const revision of this.#pastIndexes.keys()) {
      if (revision < this.oldestRevision) this.#pastIndexes.delete(revision);
    }
    this.#options.onPublish(dropped);
  }

  #replay(batch: Batch): void {
    const index = this.#index.clone();
    const changes = batch.changes.map(({ key, revision, after: bytes, isStale }) => {
      const before = index.get(key);
      const after = bytes && revive(this.#options.codec, { key, revision, bytes, isStale });
      index.set(key, after);
      return { key, revision, before, after };
    });
    this.publish(batch.position, index, changes);
  }

  #jump(position: Position): void {
    this.#window.skip(this.#position.revision, position.revision);
    this.#watches.jumpTo(position.revision);
    this.publish(position, this.#index, []);
  }

  #startEpoch(position: Position): void {
    this.#watches.end((revision) => revisionTooOld(revision, position.revision));
    this.#window = new ChangeWindow(position.revision, this.#options.windowBytes);
    this.#watches = new WatchHub(this.#window, position.revision);
    this.publish(position, this.#index, []);
  }

  #pastIndex(revision: number): ObjectIndex {
    if (revision < this.oldestRevision) throw revisionTooOld(revision, this.oldestRevision);
    if (this.#window.hasSkipped(revision)) throw revisionTooOld(revision, this.#position.revision);
    if (revision > this.#position.revision) throw revisionTooLarge(revision, this.#position.revision);
    const known = this.#pastIndexes.get(revision);
    if (known) return known;

    const index = this.#index.clone();
    for (const { key, before } of [...this.#window.after(revision)].reverse()) index.set(key, before);
    const [longestKept] = this.#pastIndexes.keys();
    if (longestKept !== undefined && this.#pastIndexes.size >= MAX_PAST_INDEXES) this.#pastIndexes.delete(longestKept);
    this.#pastIndexes.set(revision, index);
    return index;
  }
}
