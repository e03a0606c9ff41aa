/** Enough to share a sync. Between 6 and 12 the rate is the same. */
const WRITES_PER_ITERATION = 8;

/**
 * Lets a few writes start in each iteration of the event loop, in the order they came. Without it, all that have arrived
 * are prepared, then synced, then answered, and the aggregator and this server each stand idle while the other works.
 */
export class WriteThrottle {
  /** Bounded by the requests in flight. */
  readonly #waiting: (() => void)[] = [];
  #started = 0;

  /** Gives nothing to wait for while this iteration has room. */
  wait(): Promise<void> | undefined {
    if (this.#started === WRITES_PER_ITERATION) return new Promise((start) => this.#waiting.push(start));
    this.#count(1);
    return undefined;
  }

  #count(writes: number): void {
    if (this.#started === 0 && writes > 0) setImmediate(() => this.#startWaiting());
    this.#started += writes;
  }

  #startWaiting(): void {
    const next = this.#waiting.splice(0, WRITES_PER_ITERATION);
    this.#started = 0;
    this.#count(next.length);
    for (const start of next) start();
  }
}
