import { systemClock, type Clock } from './clock.js';
import { DEFAULT_RETRY_LIMITS, RetryLimiter, type RetryLimits } from './retry-limiter.js';

export interface WorkQueueOptions {
  readonly retries?: Partial<RetryLimits>;
  /** How many keys may be queued, and how many may be delayed. Adding one more throws. */
  readonly maxKeys?: number;
  readonly clock?: Clock;
  /** Hears of each key that is due for work, even if it was already. */
  readonly onAdd?: (key: string) => void;
}

/** A key is held once, so this is a number of objects, and more than an informer could hold beside it. */
const MAX_KEYS = 1_000_000;

/**
 * Keys that need work, first in first out. A key is held once however often it is added, and is with one worker at a
 * time: if it is added meanwhile, it comes round again after `done`.
 *
 * @example
 * ```ts
 * import { WorkQueue } from 'pizza-apiserver/client';
 *
 * const queue = new WorkQueue();
 * process.once('SIGTERM', () => queue.close());
 * queue.add('shop/settings');
 * for await (const key of queue) {
 *   try {
 *     console.log(`working on ${key}`);
 *     queue.forget(key);
 *   } catch {
 *     queue.retry(key);
 *   }
 * }
 * ```
 */
export class WorkQueue {
  readonly #clock: Clock;
  readonly #limiter: RetryLimiter;
  readonly #maxKeys: number;
  readonly #onAdd: WorkQueueOptions['onAdd'];
  readonly #queue = new Set<string>();
  /** Kept between takes: a new iterator would step over every deleted entry again. */
  readonly #order = this.#queue.values();
  readonly #processing = new Map<string, { isDirty: boolean }>();
  readonly #delayed = new Map<string, { dueAtMs: number; cancel: () => void }>();
  readonly #idleWorkers: ((key: string | undefined) => void)[] = [];
  #isClosed = false;

  constructor({ retries, maxKeys = MAX_KEYS, clock = systemClock, onAdd }: WorkQueueOptions = {}) {
    this.#clock = clock;
    this.#limiter = new RetryLimiter({ ...DEFAULT_RETRY_LIMITS, ...retries }, clock);
    this.#maxKeys = maxKeys;
    this.#onAdd = onAdd;
  }

  /** The keys that wait for a worker now. */
  get length(): number {
    return this.#queue.size;
  }

  /** Queues a key, unless it is queued already. */
  add(key: string): void {
    this.#checkRoom(this.#queue, key);
    this.#enqueue(key);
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
      this.#enqueue(key);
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
    const key = this.#queue.size > 0 ? this.#order.next().value : undefined;
    if (key === undefined) return new Promise((resolve) => this.#idleWorkers.push(resolve));
    this.#queue.delete(key);
    this.#processing.set(key, { isDirty: false });
    return Promise.resolve(key);
  }

  /** Ends the work on a key from `take`. */
  done(key: string): void {
    const entry = this.#processing.get(key);
    this.#processing.delete(key);
    if (entry?.isDirty) this.#enqueue(key);
  }

  /** One worker's keys, until the queue is closed. Each is done when the loop's body ends. */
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
    this.#queue.clear();
    for (const wake of this.#idleWorkers.splice(0)) wake(undefined);
  }

  #enqueue(key: string): void {
    if (this.#isClosed) return;
    this.#onAdd?.(key);
    if (this.#processing.has(key)) {
      this.#processing.set(key, { isDirty: true });
      return;
    }
    const wake = this.#idleWorkers.shift();
    if (wake === undefined) this.#queue.add(key);
    else {
      this.#processing.set(key, { isDirty: false });
      wake(key);
    }
  }

  #checkRoom(keys: ReadonlySet<string> | ReadonlyMap<string, unknown>, key: string): void {
    if (keys.size >= this.#maxKeys && !keys.has(key))
      throw new RangeError(`the work queue is full, at ${this.#maxKeys} keys`);
  }
}
