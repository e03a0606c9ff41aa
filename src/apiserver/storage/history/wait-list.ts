import { setImmediate, setTimeout as sleep } from 'node:timers/promises';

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

/** Each watcher that wakes writes to its client. After this many, those writes go out and other requests run. */
const WAITERS_PER_BATCH = 50;
/** The pause after waking the many watchers of one range. */
const MAX_PAUSE_MS = 50;

/**
 * The watchers that wait on one feed. A few are woken at once. Many are woken in batches, followed by a pause as long
 * as that took, so they use at most half of the event loop and each write to a client carries several events.
 */
export class BatchedWaitList extends WaitList {
  #isBusy = false;
  #isNotifyPending = false;

  notify(): void {
    if (this.#isBusy) this.#isNotifyPending = true;
    else if (this.size <= WAITERS_PER_BATCH) this.wakeAll();
    else void this.#wakeInBatches();
  }

  async #wakeInBatches(): Promise<void> {
    this.#isBusy = true;
    this.#isNotifyPending = false;
    const startedMs = performance.now();
    for (let left = this.size; left > 0; left -= WAITERS_PER_BATCH) {
      this.wakeFirst(Math.min(left, WAITERS_PER_BATCH));
      await setImmediate();
    }
    await sleep(Math.min(performance.now() - startedMs, MAX_PAUSE_MS));
    this.#isBusy = false;
    this.#notifyIfPending();
  }

  #notifyIfPending(): void {
    if (!this.#isNotifyPending) return;
    this.#isNotifyPending = false;
    this.notify();
  }
}
