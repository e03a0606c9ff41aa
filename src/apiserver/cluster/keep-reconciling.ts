import { setTimeout as sleep } from 'node:timers/promises';
import { delayMs, type Backoff } from '../../client/backoff.js';
import { onAbort } from '../../machinery/abort.js';

/** Changes to the server's own objects in the cluster are heard of at once. This is for what only the clock brings about. */
export const CHECK_INTERVAL_MS = 60_000;
/** Keeps a conflict with another controller over the same objects from flooding the cluster. */
const MIN_PAUSE_MS = 100;
const RETRY: Backoff = { firstDelayMs: 100, factor: 2, maxDelayMs: 5000 };

export interface Reconcilable {
  watch(onChange: () => void): void;
  /** Resolves to whether all went well. */
  pass(): Promise<boolean>;
}

/** Runs a pass now, after each change, soon after a failure, and at intervals. */
export async function keepReconciling(work: Reconcilable, intervalMs: number, closing: AbortSignal): Promise<void> {
  let wakeUp = new AbortController();
  const wake = () => wakeUp.abort();
  onAbort(closing, wake);
  work.watch(wake);
  for (let failures = 0; !closing.aborted;) {
    // Set before the pass, so that a change during it is not missed.
    wakeUp = new AbortController();
    failures = (await work.pass()) ? 0 : failures + 1;
    await pause(MIN_PAUSE_MS, closing);
    await pause(failures > 0 ? delayMs(RETRY, failures) : intervalMs, wakeUp.signal);
  }
}

const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => undefined);
