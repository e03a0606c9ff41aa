import type { Change } from '../types.js';

/** Changes in order of revision, complete from a floor upwards. */
export class ChangeQueue {
  #changes: (Change | undefined)[] = [];
  #start = 0;
  #floor: number;

  constructor(floor: number) {
    this.#floor = floor;
  }

  /** No change after this revision is missing. */
  get floor(): number {
    return this.#floor;
  }

  get oldest(): Change | undefined {
    return this.#changes[this.#start];
  }

  push(change: Change): void {
    this.#changes.push(change);
  }

  /** Lowers the floor, given the changes between the new one and the old. */
  extendBack(floor: number, changes: readonly Change[]): void {
    this.#changes = [...changes, ...this.#changes.slice(this.#start)];
    this.#start = 0;
    this.#floor = floor;
  }

  dropThrough(revision: number): void {
    while (this.oldest && this.oldest.revision <= revision) this.#changes[this.#start++] = undefined;
    this.#floor = Math.max(this.#floor, revision);
    // `shift` moves all of a large array every time.
    if (this.#start * 2 > this.#changes.length) {
      this.#changes = this.#changes.slice(this.#start);
      this.#start = 0;
    }
  }

  firstAfter(revision: number): Change | undefined {
    return this.#changes[this.#indexAfter(revision)];
  }

  *after(revision: number): Iterable<Change> {
    let index = this.#indexAfter(revision);
    for (let change = this.#changes[index]; change; change = this.#changes[++index]) yield change;
  }

  #indexAfter(revision: number): number {
    let low = this.#start;
    let high = this.#changes.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#changes[middle]?.revision ?? 0) <= revision) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
