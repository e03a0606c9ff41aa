import { ApiError } from './api-error.js';

export interface Backoff {
  readonly firstDelayMs: number;
  readonly factor: number;
  readonly maxDelayMs: number;
}

/** Spreads out the clients that failed at the same moment. */
const JITTER = 0.2;
/** A longer Retry-After counts as this, so that one wrong answer cannot stop an informer for hours. */
const MAX_RETRY_AFTER_SECONDS = 60;

const jittered = (ms: number): number => ms * (1 + Math.random() * JITTER);

/** How long to wait after the given number of failures in a row, from 1. */
export const delayMs = ({ firstDelayMs, factor, maxDelayMs }: Backoff, failures: number): number =>
  jittered(Math.min(firstDelayMs * factor ** (failures - 1), maxDelayMs));

/** How long an error's Retry-After asks its caller to wait. 0 if it does not. */
export const askedDelayMs = (error: unknown): number =>
  error instanceof ApiError ? jittered(Math.min(error.retryAfterSeconds ?? 0, MAX_RETRY_AFTER_SECONDS) * 1000) : 0;
