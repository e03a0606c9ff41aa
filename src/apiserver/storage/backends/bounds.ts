/** A page of the log ends after the batch that takes it to this size: room for a few servers' largest batches. */
export const LOG_PAGE_BYTES = 16 * 1024 * 1024;

/** A snapshot is handed over this many objects at a time, so that a start holds little besides the cache. */
export const SNAPSHOT_CHUNK_OBJECTS = 1000;

/** Appends wait while the log is compacted, so one step drops at most this many batches. */
export const COMPACTION_STEP_BATCHES = 1000;
