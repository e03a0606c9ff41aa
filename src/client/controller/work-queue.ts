import { systemClock, type Clock } from './clock.js';
import { DEFAULT_RETRY_LIMITS, RetryLimiter, type RetryLimits } from './retry-limiter.js';

export interface WorkQueueOptions {
  readonly retries?: Partial<RetryLimits>;
  /** How many keys may be due, and how many may be delayed. Adding one more throws. */
  readonly maxKeys?: number;
  readonly clock?: Clock;
}

/** A key is held once, so this is a number of objects, and more than an informer could hold beside it. */
const MAX_KEYS = 1_000_000;

/**
 * Keys that need work, first in first out. A key is held once however often it is added, and is with one worker at a
 * time: if it is added meanwhile, it comes round again after `done`.
 */
export class WorkQueue {
  readonly #clock: Clock;
  readonly #limiter: RetryLimiter;
  readonly #maxKeys: number;
  readonly #due = new Set<string>();
  /** Kept between takes: a new iterator would step over every deleted entry again. */
  readonly #order = this.#due.values();
  readonly #taken = new Map<string, { addedAgain: boolean }>();
  readonly #delayed = new Map<string, { dueAtMs: number; cancel: () => void }>();
  readonly #idleWorkers: ((key: string | undefined) => void)[] = [];
  #isClosed = false;

  constructor({ retries, maxKeys = MAX_KEYS, clock = systemClock }: WorkQueueOptions = {}) {
    this.#clock = clock;
    this.#limiter = new RetryLimiter({ ...DEFAULT_RETRY_LIMITS, ...retries }, clock);
    this.#maxKeys = maxKeys;
  }

  /** The keys that wait for a worker now. */
  get length(): number {
    return this.#due.size;
  }

  add(key: string): void {
    this.#checkRoom(this.#due, key);
    this.#makeDue(key);
  }

  /** Of two delays for one key, the one that ends first counts. */
  addAfter(key: string, delayMs: number): void {
    if (!(delayMs > 0)) {
      this.add(key);
      return;
    }
    const dueAtMs = this.#clock.elapsedMs() + delayMs;
    const earlier = this.#delayed.get(key);
    if (this.#isClosed || (earlier !== undefined && earlier.dueAtMs <= dueAtMs)) return;
    this.#checkRoom(this.#delayed, key);
    earlier?.cancel();
    const cancel = this.#clock.after(delayMs, () => {
      this.#delayed.delete(key);
      this.#makeDue(key);
    });
    this.#delayed.set(key, { dueAtMs, cancel });
  }

  /** Adds a key whose work has failed, when the retry limits allow. Gives that delay. */
  retry(key: string): number {
    const delayMs = this.#limiter.fail(key);
    this.addAfter(key, delayMs);
    return delayMs;
  }

  /** The retries of a key since it was last forgotten. */
  failures(key: string): number {
    return this.#limiter.failures(key);
  }

  /** Call it when a key's work has succeeded, to reset its backoff. */
  forget(key: string): void {
    this.#limiter.forget(key);
  }

  /** The next key, which must be handed back to `done`. Undefined once the queue is closed. */
  take(): Promise<string | undefined> {
    if (this.#isClosed) return Promise.resolve(undefined);
    const key = this.#due.size > 0 ? this.#order.next().value : undefined;
    if (key === undefined) return new Promise((resolve) => this.#idleWorkers.push(resolve));
    this.#due.delete(key);
    this.#taken.set(key, { addedAgain: false });
    return Promise.resolve(key);
  }

  done(key: string): void {
    const taken = this.#taken.get(key);
    this.#taken.delete(key);
    if (taken?.addedAgain) this.#makeDue(key);
  }

  /** One worker's keys, until the queue is closed. Each is done when its turn of the loop ends. */
  async *[Symbol.asyncIterator](): AsyncGenerator<string, void> {
    for (let key = await this.take(); key !== undefined; key = await this.take()) {
      try {
        yield key;
      } finally {
        this.done(key);
      }
    }
  }

  /** Drops the keys that wait, and ignores later ones. */
  close(): void {
    this.#isClosed = true;
    for (const { cancel } of this.#delayed.values()) cancel();
    this.#delayed.clear();
    this.#due.clear();
    for (const wake of this.#idleWorkers.splice(0)) wake(undefined);
  }

  #makeDue(key: string): void {
    if (this.#isClosed) return;
    if (this.#taken.has(key)) {
      this.#taken.set(key, { addedAgain: true });
      return;
    }
    const wake = this.#idleWorkers.shift();
    if (wake === undefined) this.#due.add(key);
    else {
      this.#taken.set(key, { addedAgain: false });
      wake(key);
    }
  }

  #checkRoom(keys: ReadonlySet<string> | ReadonlyMap<string, unknown>, key: string): void {
    if (keys.size >= this.#maxKeys && !keys.has(key))
      throw new RangeError(`the work queue is full, at ${this.#maxKeys} keys`);
  }
}
