import { ChangeQueue } from './change-queue.js';
import { weightOf } from './stored-object.js';
import type { Change } from './types.js';

/** The most recent changes of all objects, bounded in bytes. */
export class ChangeWindow {
  readonly #queue: ChangeQueue;
  readonly #maxBytes: number;
  #bytes = 0;

  constructor(revision: number, maxBytes: number) {
    this.#queue = new ChangeQueue(revision);
    this.#maxBytes = maxBytes;
  }

  /** The oldest revision that can be listed at, or watched from. */
  get oldestRevision(): number {
    return this.#queue.floor;
  }

  after(revision: number): Iterable<Change> {
    return this.#queue.after(revision);
  }

  /** Gives the changes that had to make room. A batch never pushes out its own, so watchers get a look at any batch. */
  add(batch: readonly Change[]): Change[] {
    for (const change of batch) {
      this.#queue.push(change);
      this.#bytes += weightOf(change);
    }
    const dropped: Change[] = [];
    for (let oldest = this.#queue.oldest; oldest; oldest = this.#queue.oldest) {
      if (this.#bytes <= this.#maxBytes || oldest === batch[0]) break;
      this.#queue.dropThrough(oldest.revision);
      this.#bytes -= weightOf(oldest);
      dropped.push(oldest);
    }
    return dropped;
  }
}
