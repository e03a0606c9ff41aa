export interface StoreLimits {
  /** Transactions that may wait in the write queue. More are refused with 429. */
  readonly maxQueuedTransactions: number;
  /** A batch closes at this many transactions. */
  readonly maxBatchTransactions: number;
  /** A batch closes after the transaction that takes it to this size. */
  readonly maxBatchBytes: number;
  /** How much history is kept for watches and pages, in memory and in the backend's log. */
  readonly windowBytes: number;
  /** What the current objects may take. Past it, creates are refused. */
  readonly quotaBytes: number;
  /** How often a shared backend is asked for news, and a failed one whether it is back. */
  readonly pollIntervalMs: number;
}

const MIB = 1024 * 1024;

export const DEFAULT_LIMITS: StoreLimits = {
  // Well above the writes that the server lets in at once, so only a stalled backend fills it.
  maxQueuedTransactions: 10_000,
  // A batch is built without yielding, so this bounds the pause that other requests see.
  maxBatchTransactions: 256,
  // Past this, a write costs more than its sync, and grouping gains nothing.
  maxBatchBytes: 4 * MIB,
  // About 25,000 updates of 1 KiB objects: seconds of writing flat out, and hours of ordinary use.
  windowBytes: 64 * MIB,
  // A server sets it from its memory.
  quotaBytes: Infinity,
  // How late a watcher hears of another server's write when the backend's notification is lost.
  pollIntervalMs: 1000,
};
