export interface Deadline {
  readonly signal: AbortSignal;
  /** Aborts the signal, if nothing has yet, and lets go of the timer and the parent. */
  end(): void;
}

/** Aborts with its parent or after a time. `AbortSignal.any` would do, but leaks on Node 20 under a long-lived parent. */
export function deadline(parent: AbortSignal, timeoutMs: number): Deadline {
  const controller = new AbortController();
  const end = () => {
    clearTimeout(timer);
    parent.removeEventListener('abort', end);
    controller.abort(parent.reason);
  };
  const timer = setTimeout(end, timeoutMs);
  if (parent.aborted) end();
  else parent.addEventListener('abort', end);
  return { signal: controller.signal, end };
}

/** Like `abortable`, but an abort is no error. */
export const untilAborted = (work: Promise<unknown>, signal: AbortSignal): Promise<unknown> =>
  abortable(work, signal).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });

/** Waits for work that others may be waiting for too: an abort ends this wait, and leaves the work alone. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(signal.reason instanceof Error ? signal.reason : new Error(String(signal.reason)));
    if (signal.aborted) giveUp();
    else signal.addEventListener('abort', giveUp, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/** Calls back when the signal aborts, or now if it has, unless the function that it returns is called first. */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  if (signal.aborted) callback();
  else signal.addEventListener('abort', callback, { once: true });
  return () => signal.removeEventListener('abort', callback);
}

/** Waits for an author's code, which may never end, and may pay its signal no heed. */
export async function inTime<T>(
  timeoutMs: number,
  parent: AbortSignal | undefined,
  work: (signal: AbortSignal) => T | Promise<T>,
): Promise<T> {
  parent?.throwIfAborted();
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(new Error(`it took more than ${timeoutMs / 1000} s`)), timeoutMs);
  const release = parent && onAbort(parent, () => limit.abort(parent.reason));
  try {
    return await abortable(Promise.resolve(work(limit.signal)), limit.signal);
  } finally {
    clearTimeout(timer);
    release?.();
  }
}
