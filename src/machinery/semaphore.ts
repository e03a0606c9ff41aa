import { onAbort } from './abort.js';

interface Waiter {
  readonly weight: number;
  readonly start: () => void;
}

/** Bounds the total weight, such as bytes, of the work in progress. First come, first served: heavy work never starves. */
export class Semaphore {
  readonly #capacity: number;
  /** In order of arrival. */
  readonly #waiters = new Set<Waiter>();
  #held = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get hasWaiters(): boolean {
    return this.#waiters.size > 0;
  }

  /**
   * Runs `work` once there is room for it. Work that weighs more than the capacity runs alone, and work that weighs
   * nothing never waits. An abort ends the wait, with the signal's reason; work that has begun holds on until it settles.
   */
  async hold<T>(weight: number, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    if (weight === 0) return work();
    const taken = Math.min(weight, this.#capacity);
    await this.#acquire(taken, signal);
    try {
      return await work();
    } finally {
      this.#held -= taken;
      this.#startWaiters();
    }
  }

  async #acquire(weight: number, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (!this.hasWaiters && this.#held + weight <= this.#capacity) {
      this.#held += weight;
      return;
    }
    const acquired = await new Promise<boolean>((resolve) => {
      const stopListening = onAbort(signal, () => {
        this.#waiters.delete(waiter);
        resolve(false);
        // Lighter work behind this waiter may fit.
        this.#startWaiters();
      });
      const waiter = {
        weight,
        start: () => {
          stopListening();
          resolve(true);
        },
      };
      this.#waiters.add(waiter);
      this.#startWaiters();
    });
    if (!acquired) signal.throwIfAborted();
  }

  #startWaiters(): void {
    for (const waiter of this.#waiters) {
      if (this.#held + waiter.weight > this.#capacity) return;
      this.#waiters.delete(waiter);
      this.#held += waiter.weight;
      waiter.start();
    }
  }
}
