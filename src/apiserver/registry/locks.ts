/** As long as a request may take. Work that never ends, such as a call to a source, keeps nobody out for longer. */
const MAX_HOLD_MS = 60_000;

/** Runs the work for each key one piece at a time. A queue is no longer than the requests of one holder's time. */
export class Locks {
  /** For each key that is held, the release of the last in its queue. */
  readonly #queues = new Map<string, Promise<void>>();

  isHeld(key: string): boolean {
    return this.#queues.has(key);
  }

  hold<T>(key: string, work: () => Promise<T>): Promise<T> {
    const acquired = this.#queues.get(key) ?? Promise.resolve();
    const result = acquired.then(work);
    const released = acquired
      .then(() => settledWithin(result, MAX_HOLD_MS))
      .then(() => {
        if (this.#queues.get(key) === released) this.#queues.delete(key);
      });
    this.#queues.set(key, released);
    return result;
  }
}

const settledWithin = (work: Promise<unknown>, timeoutMs: number): Promise<void> =>
  new Promise((resolve) => {
    const timer = setTimeout(resolve, timeoutMs).unref();
    const settle = () => {
      clearTimeout(timer);
      resolve();
    };
    void work.then(settle, settle);
  });
