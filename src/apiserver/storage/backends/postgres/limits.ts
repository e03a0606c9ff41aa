export interface PostgresLimits {
  /** For a connection, a turn in the pool, or the answer to one message. None asks for more than a page, so long work goes by progress. */
  readonly answerTimeoutMs: number;
  /** A server that holds the head's lock and stays silent for this long is cut off. It is far above any pause for GC. */
  readonly stallTimeoutMs: number;
  /** The same between two chunks of a snapshot or a fill, which may wait on a slow file or pipe. */
  readonly chunkTimeoutMs: number;
  /** One wait for the head's lock, after which the waiter looks for a stalled holder. */
  readonly lockTimeoutMs: number;
  /** Together they outlast two stalled holders in a row. */
  readonly lockAttempts: number;
  /** The same for a server that starts while another upgrades or recounts the store. */
  readonly upgradeLockAttempts: number;
  /** Calls of one kind that may wait for a connection. It is above the requests that a server lets in at once. */
  readonly maxWaitingCalls: number;
  /** How often the listening connection is tested, or tried again. Polling covers the time between. */
  readonly listenIntervalMs: number;
  /** How late a watcher hears of another server's write behind a pooler, where nobody can listen. */
  readonly pooledPollIntervalMs: number;
}

export const POSTGRES_LIMITS: PostgresLimits = {
  answerTimeoutMs: 10_000,
  stallTimeoutMs: 5_000,
  chunkTimeoutMs: 60_000,
  lockTimeoutMs: 2_000,
  lockAttempts: 6,
  upgradeLockAttempts: 150,
  maxWaitingCalls: 10_000,
  listenIntervalMs: 2_000,
  pooledPollIntervalMs: 50,
};
