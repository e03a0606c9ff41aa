import { setTimeout as sleep } from 'node:timers/promises';

const POLL_INTERVAL_MS = 50;
/** Under a test's own time-out, so that the test fails with the check's error and not with a bare time-out. */
const DEFAULT_TIMEOUT_MS = 20_000;

export interface EventuallyOptions {
  readonly timeoutMs?: number;
  /** Gives up early, with the signal's reason. */
  readonly signal?: AbortSignal;
}

/**
 * Repeats a check until it stops throwing, and gives its result. When time runs out, its last error is thrown.
 *
 * @example
 * ```ts
 * import assert from 'node:assert/strict';
 * import { eventually, type ControlPlane } from 'pizza-apiserver/testing';
 *
 * declare const plane: ControlPlane;
 *
 * await eventually(async () => {
 *   assert.equal(await plane.kubectlOk(['get', 'lamp', 'desk', '-o', 'jsonpath={.status.phase}']), 'Lit');
 * });
 * ```
 */
export async function eventually<T>(check: () => T | Promise<T>, options: EventuallyOptions = {}): Promise<T> {
  const deadline = performance.now() + (options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  for (;;) {
    options.signal?.throwIfAborted();
    try {
      return await check();
    } catch (error) {
      if (performance.now() >= deadline) throw error;
    }
    await sleep(POLL_INTERVAL_MS);
  }
}
