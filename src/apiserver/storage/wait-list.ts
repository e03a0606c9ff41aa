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
