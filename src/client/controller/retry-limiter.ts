import type { Clock } from './clock.js';

/** How soon a key that failed is tried again. New work is never held back. */
export interface RetryLimits {
  /** The wait after a key's first failure. It doubles with each further one. */
  readonly baseDelayMs: number;
  readonly maxDelayMs: number;
  /** Retries a second, of all keys together. */
  readonly perSecond: number;
  /** How many may go at once after a quiet time. */
  readonly burst: number;
}

/** client-go's. */
export const DEFAULT_RETRY_LIMITS: RetryLimits = { baseDelayMs: 5, maxDelayMs: 1_000_000, perSecond: 10, burst: 100 };

/** The longer of two waits: the key's own backoff, and the wait for a token from a bucket that all keys share. */
export class RetryLimiter {
  readonly #limits: RetryLimits;
  readonly #clock: Clock;
  readonly #failures = new Map<string, number>();
  /** Below zero, they are promised to retries that still wait. */
  #tokens: number;
  #filledAtMs: number;

  constructor(limits: RetryLimits, clock: Clock) {
    for (const [name, value] of Object.entries(limits)) {
      if (!(value > 0 && value < Infinity)) throw new RangeError(`the retry limit ${name} must be above 0`);
    }
    this.#limits = limits;
    this.#clock = clock;
    this.#tokens = limits.burst;
    this.#filledAtMs = clock.elapsedMs();
  }

  /** Counts a failure, and gives the wait before the next try. */
  fail(key: string): number {
    const { baseDelayMs, maxDelayMs } = this.#limits;
    const earlier = this.failures(key);
    this.#failures.set(key, earlier + 1);
    return Math.max(Math.min(baseDelayMs * 2 ** earlier, maxDelayMs), this.#takeToken());
  }

  failures(key: string): number {
    return this.#failures.get(key) ?? 0;
  }

  forget(key: string): void {
    this.#failures.delete(key);
  }

  #takeToken(): number {
    const { perSecond, burst } = this.#limits;
    const nowMs = this.#clock.elapsedMs();
    this.#tokens = Math.min(this.#tokens + ((nowMs - this.#filledAtMs) * perSecond) / 1000, burst) - 1;
    this.#filledAtMs = nowMs;
    return (Math.max(-this.#tokens, 0) * 1000) / perSecond;
  }
}
