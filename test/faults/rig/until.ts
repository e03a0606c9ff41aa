import { eventually } from '../../../src/testing/control-plane/eventually.js';

/** Seconds are usual. Only a system that is stuck takes this long, even on a busy machine. */
export const PATIENCE_MS = 120_000;

export const until = (what: string, holds: () => boolean | Promise<boolean>, signal?: AbortSignal) =>
  eventually(
    async () => {
      if (!(await holds())) throw new Error(`gave up waiting until ${what}`);
    },
    { timeoutMs: PATIENCE_MS, signal },
  );
