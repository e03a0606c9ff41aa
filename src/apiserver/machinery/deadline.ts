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
