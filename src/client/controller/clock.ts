/** Time as a controller sees it. Tests pass one that they move by hand. */
export interface Clock {
  /** Never jumps. Only differences mean anything. */
  elapsedMs(): number;
  /** For timestamps. It may jump, and may differ from another machine's. */
  date(): Date;
  /** Calls back once, unless the function that it returns is called first. */
  after(delayMs: number, callback: () => void): () => void;
}

/** About 24 days. Node fires a longer timer at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  elapsedMs: () => performance.now(),
  date: () => new Date(),
  after(delayMs, callback) {
    const timer = setTimeout(callback, Math.min(Math.max(Math.ceil(delayMs), 0), MAX_TIMER_MS));
    return () => clearTimeout(timer);
  },
};

/** Resolves after the time, or as soon as the signal aborts. */
export function pause(clock: Clock, delayMs: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const end = () => {
      cancel();
      signal.removeEventListener('abort', end);
      resolve();
    };
    const cancel = clock.after(delayMs, end);
    signal.addEventListener('abort', end);
  });
}

/** Waits for the work, but no longer than the time. */
export async function waitAtMost(clock: Clock, limitMs: number, work: Promise<unknown>): Promise<void> {
  const waiting = new AbortController();
  await Promise.race([work, pause(clock, limitMs, waiting.signal)]).finally(() => waiting.abort());
}
