import { memoryOfChange } from '../records/entry.js';
import type { Change } from '../types.js';
import { ChangeQueue } from './change-queue.js';

/** A server that is restarted again and again adds a gap each time, and no change that would push one out. */
const MAX_GAPS = 1000;

/** The revisions between these two, both left out, were never issued in this history. */
interface Gap {
  readonly after: number;
  readonly before: number;
}

/** The most recent changes of all objects, bounded in bytes. */
export class ChangeWindow {
  readonly #queue: ChangeQueue;
  readonly #maxBytes: number;
  #gaps: Gap[] = [];
  #bytes = 0;

  constructor(revision: number, maxBytes: number) {
    this.#queue = new ChangeQueue(revision);
    this.#maxBytes = maxBytes;
  }

  /** It holds every change after this revision. Earlier ones are in the backend's log. */
  get oldestRevision(): number {
    return this.#queue.floor;
  }

  after(revision: number): Iterable<Change> {
    return this.#queue.after(revision);
  }

  /** Whether the counter jumped over a revision, so that whoever holds it has it from a lost history. */
  hasSkipped(revision: number): boolean {
    // From the end, where nearly every reader stands.
    const gap = this.#gaps.findLast(({ after }) => after < revision);
    return gap !== undefined && revision < gap.before;
  }

  skip(after: number, before: number): void {
    this.#gaps = [...this.#gaps.filter((gap) => gap.before > this.oldestRevision), { after, before }];
    const [first, second] = this.#gaps;
    // Joining two expires the revisions between them early, which is always safe.
    if (first && second && this.#gaps.length > MAX_GAPS) this.#gaps.splice(0, 2, { ...first, before: second.before });
  }

  /** Gives the changes that had to make room. A batch never pushes out its own, so watchers get a look at any batch. */
  add(batch: readonly Change[]): Change[] {
    for (const change of batch) {
      this.#queue.push(change);
      this.#bytes += memoryOfChange(change);
    }
    const dropped: Change[] = [];
    for (let oldest = this.#queue.oldest; oldest; oldest = this.#queue.oldest) {
      if (this.#bytes <= this.#maxBytes || oldest === batch[0]) break;
      this.#queue.dropThrough(oldest.revision);
      this.#bytes -= memoryOfChange(oldest);
      dropped.push(oldest);
    }
    return dropped;
  }
}
