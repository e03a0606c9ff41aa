export interface Backoff {
  readonly firstDelayMs: number;
  readonly factor: number;
  readonly maxDelayMs: number;
}

/** Spreads out the clients that failed at the same moment. */
const JITTER = 0.2;

/** How long to wait after the given number of failures in a row, from 1. */
export const delayMs = ({ firstDelayMs, factor, maxDelayMs }: Backoff, failures: number): number =>
  Math.min(firstDelayMs * factor ** (failures - 1), maxDelayMs) * (1 + Math.random() * JITTER);
