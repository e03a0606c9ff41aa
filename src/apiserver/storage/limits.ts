import { totalmem } from 'node:os';

export interface StoreLimits {
  /** Transactions that may wait in the write queue. More are refused with 429. */
  readonly maxQueuedTransactions: number;
  /** A batch closes at this many transactions. */
  readonly maxBatchTransactions: number;
  /** A batch closes after the transaction that takes it to this size. */
  readonly maxBatchBytes: number;
  /** The most recent changes that are kept in memory. The backend's log keeps at least as many. */
  readonly windowBytes: number;
  /** How long the backend's log keeps a change, for watches and pages. */
  readonly historyMs: number;
  /** The memory for current objects, if the backend has a reader. */
  readonly cacheBytes: number;
  /** What the current objects may take. Past it, creates are refused. Undefined to follow the room that there is. */
  readonly quotaBytes: number | undefined;
  /** The share of its disk that the store may fill, if no `quotaBytes` is given. */
  readonly quotaPercent: number;
  /** What the objects of each namespace may take. */
  readonly namespaceQuotaBytes: number;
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
  // About 10,000 updates of 1 KiB objects. Only a watcher that is further behind has to read the log.
  windowBytes: 24 * MIB,
  // As long as Kubernetes keeps its history.
  historyMs: 5 * 60_000,
  // Room for some 100,000 objects of 1 KiB. A server with less than 1 GiB of memory takes a quarter of it.
  cacheBytes: 256 * MIB,
  quotaBytes: undefined,
  // The rest is for the history, for compaction, and for the updates that may go past the quota.
  quotaPercent: 75,
  namespaceQuotaBytes: Infinity,
  // How late a watcher hears of another server's write when the backend's notification is lost.
  pollIntervalMs: 1000,
};

/** The container's limit or, with none, the machine's memory. */
export const memoryLimitBytes = (): number => Math.min(process.constrainedMemory() || Infinity, totalmem());

export const limitsWith = (given: Partial<StoreLimits> = {}): StoreLimits => ({
  ...DEFAULT_LIMITS,
  ...given,
  cacheBytes: given.cacheBytes ?? Math.min(DEFAULT_LIMITS.cacheBytes, Math.floor(memoryLimitBytes() / 4)),
  namespaceQuotaBytes: given.namespaceQuotaBytes ?? DEFAULT_LIMITS.namespaceQuotaBytes,
});
