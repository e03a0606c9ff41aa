// What passes between the Store and a backend.

/** A place in the log. It names its commit, so that a database that went back and reused a revision is noticed. */
export interface Position {
  readonly revision: number;
  readonly commit: string;
}

/** One object, as it is now. */
export interface ObjectRecord {
  readonly key: string;
  /** The revision that wrote these bytes. */
  readonly revision: number;
  readonly bytes: Buffer;
}

/** A creation has no `before`, and a deletion no `after`. */
export interface ChangeRecord {
  readonly key: string;
  readonly revision: number;
  readonly before: Omit<ObjectRecord, 'key'> | undefined;
  readonly after: Buffer | undefined;
}

/** What one commit did, in order; a key may come up more than once. A batch with no changes is a jump or an epoch. */
export interface Batch {
  readonly parent: Position;
  readonly position: Position;
  readonly changes: readonly ChangeRecord[];
}

/** The head, and a stretch of the log that leads towards it, both as they were at one instant. */
export interface LogPage {
  readonly head: Position;
  /** Oldest first, with no gaps. They may stop short of the head to bound the page, but not before the first. */
  readonly batches: readonly Batch[];
}
