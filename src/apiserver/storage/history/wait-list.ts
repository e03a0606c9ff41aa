import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/** Callers asleep until something happens. Each checks for itself what that was. */
export class WaitList {
  readonly #sleepers = new Set<() => void>();

  /** Resolves at the next `wakeAll`, or once `signal` aborts. */
  wait(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = (): void => {
        this.#sleepers.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      this.#sleepers.add(wake);
      signal.addEventListener('abort', wake);
    });
  }

  get size(): number {
    return this.#sleepers.size;
  }

  /** Those who have slept longest. */
  wakeFirst(count: number): void {
    const last = this.size - count;
    for (const wake of this.#sleepers) {
      if (this.size <= last) return;
      wake();
    }
  }

  wakeAll(): void {
    for (const wake of this.#sleepers) wake();
  }
}

/** Each one that wakes writes to its client. After this many, what they wrote goes out and other requests get a turn. */
const WAITERS_PER_TURN = 50;
const MAX_REST_MS = 50;

/**
 * The watchers asleep on one feed. A few are woken at once. A crowd is too, after a quiet spell, but then rests for as
 * long as that took. That leaves the writers half of the time, and each write to a client carries several events.
 */
export class FeedWaiters extends WaitList {
  #isBusy = false;
  #hasNews = false;

  announce(): void {
    if (this.#isBusy) this.#hasNews = true;
    else if (this.size <= WAITERS_PER_TURN) this.wakeAll();
    else void this.#wakeCrowd();
  }

  async #wakeCrowd(): Promise<void> {
    this.#isBusy = true;
    this.#hasNews = false;
    const startedMs = performance.now();
    for (let left = this.size; left > 0; left -= WAITERS_PER_TURN) {
      this.wakeFirst(Math.min(left, WAITERS_PER_TURN));
      await nextTurn();
    }
    await sleep(Math.min(performance.now() - startedMs, MAX_REST_MS));
    this.#isBusy = false;
    this.#catchUp();
  }

  #catchUp(): void {
    if (!this.#hasNews) return;
    this.#hasNews = false;
    this.announce();
  }
}
