import { abortable } from '../../machinery/abort.js';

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
export async function sleep(clock: Clock, delayMs: number, signal: AbortSignal): Promise<void> {
  let cancel: (() => void) | undefined;
  const elapsed = new Promise<void>((resolve) => (cancel = clock.after(delayMs, resolve)));
  await abortable(elapsed, signal).catch(() => cancel?.());
}

/** Waits for the work, but no longer than the time. */
export async function waitAtMost(clock: Clock, limitMs: number, work: Promise<unknown>): Promise<void> {
  const limit = new AbortController();
  const cancel = clock.after(limitMs, () => limit.abort());
  try {
    await abortable(work, limit.signal);
  } catch (error) {
    if (!limit.signal.aborted) throw error;
  } finally {
    cancel();
  }
}
