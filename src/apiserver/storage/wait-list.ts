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

  wakeAll(): void {
    for (const wake of this.#sleepers) wake();
  }
}
