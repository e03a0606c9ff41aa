import { randomUUID } from 'node:crypto';
import type { Batch, LogPage, ObjectRecord, Position } from './batch.js';
import type { BackendReader } from './reader.js';

export type { Batch, ChangeRecord, LogPage, ObjectRecord, Position } from './batch.js';

/**
 * A durable, ordered log with the current objects beside it. It shows nothing that is not durable, bounds its own
 * waits, and never changes a buffer that it was given or gave out. An empty one is at revision 1.
 */
export interface Backend {
  /** Whether others may append too. If not, the Store answers fresh reads without asking. */
  readonly shared: boolean;
  /** Without one, the Store keeps every object in memory. */
  readonly reader?: BackendReader | undefined;
  /** Hands over all objects as they were at one position, in chunks and in any order, and gives that position. */
  snapshot(visit: (objects: readonly ObjectRecord[]) => void | Promise<void>): Promise<Position>;
  /**
   * The batches still in the log that end after a revision. It reflects every append that resolved before the call.
   * `maxBytes` is a hint: the page may end after the batch that takes it to that size.
   */
  read(afterRevision: number, maxBytes?: number): Promise<LogPage>;
  /**
   * Locks the head, calls `build` once with what `read` would give, and commits the batch that it returns, if any, all
   * or nothing. Resolves when that is durable. After a rejection, only the log can tell whether a batch was committed.
   */
  append(afterRevision: number, build: (missed: LogPage) => Batch | undefined): Promise<void>;
  /** Drops a bounded number of the oldest batches that end at or before a revision, and says if more may remain. */
  compact(throughRevision: number): Promise<{ readonly more: boolean }>;
  /** While true, the Store refuses with 507 whatever adds to it. It is asked inside `build`. */
  isFull?(): boolean;
  /** The room left on its disk, if it can tell. The default quota and the length of the history follow it. */
  freeBytes?(): number | undefined;
  /** Calls `wake` when the head may have moved, until closed. It only saves time: the Store polls as well. */
  onAdvance?(wake: () => void): void;
  close(): Promise<void>;
}

export const newPosition = (revision: number): Position => ({ revision, commit: randomUUID() });

/** Where an empty backend stands. Not at 0, since resourceVersion "0" means "any". */
export const firstPosition = (): Position => newPosition(1);

export const samePosition = (a: Position, b: Position): boolean => a.revision === b.revision && a.commit === b.commit;

export const headOf = async (backend: Backend): Promise<Position> => (await backend.read(Number.MAX_SAFE_INTEGER)).head;

/** Where a reader must stand for this page to be of use. Anywhere else, its history was compacted or rolled back. */
export const startOf = (page: LogPage): Position => page.batches[0]?.parent ?? page.head;

/** A page of the log ends after the batch that takes it to this size: room for a few servers' largest batches. */
export const LOG_PAGE_BYTES = 16 * 1024 * 1024;

/** A snapshot is handed over this many objects at a time, so that whoever reads it holds little. */
export const SNAPSHOT_CHUNK_OBJECTS = 1000;

/** A chunk of a snapshot or a scan also ends after the object that takes it to this size. */
export const CHUNK_BYTES = 4 * 1024 * 1024;

/** Appends wait while the log is compacted, so one step drops at most this many batches. */
export const COMPACTION_STEP_BATCHES = 1000;
