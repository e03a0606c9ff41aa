import type { Backend, Batch, LogPage, ObjectRecord, Position } from '../backend.js';
import { COMPACTION_STEP_BATCHES, LOG_PAGE_BYTES, SNAPSHOT_CHUNK_OBJECTS } from './bounds.js';
import { openDirectory, type Database, type OpenDirectory } from './level-directory.js';
import {
  ALL_OBJECTS,
  decodeBatch,
  decodeObject,
  encodeBatch,
  encodeHead,
  encodeObject,
  HEAD_KEY,
  logKey,
  objectKey,
} from './level-format.js';

type Operation = { type: 'put'; key: string; value: Buffer } | { type: 'del'; key: string };

/** How much an iterator fetches in one trip to LevelDB's thread. The default of 16 KiB makes a start slow. */
const READ_AHEAD = { highWaterMarkBytes: 1024 * 1024 };

/** A LevelDB directory, which one process holds at a time. */
export class LevelBackend implements Backend {
  readonly shared = false;
  readonly #path: string;
  #directory: OpenDirectory;
  #state: 'open' | 'failed' | 'closed' = 'open';
  #lastTurn: Promise<unknown> = Promise.resolve();

  static async open(path: string): Promise<LevelBackend> {
    return new LevelBackend(path, await openDirectory(path, { create: true }));
  }

  private constructor(path: string, directory: OpenDirectory) {
    this.#path = path;
    this.#directory = directory;
  }

  async snapshot(visit: (objects: readonly ObjectRecord[]) => void | Promise<void>): Promise<Position> {
    // An iterator sees the database as it was when it was made, so appends may go on while it is read.
    const { head, iterator } = await this.#inTurn(({ db, head }) => ({
      head,
      iterator: db.iterator({ ...ALL_OBJECTS, ...READ_AHEAD }),
    }));
    try {
      for (;;) {
        const entries = await iterator.nextv(SNAPSHOT_CHUNK_OBJECTS);
        if (entries.length === 0) return head;
        await visit(entries.map(([key, value]) => decodeObject(key, value)));
      }
    } finally {
      await iterator.close();
    }
  }

  read(afterRevision: number): Promise<LogPage> {
    return this.#inTurn((directory) => pageAfter(directory, afterRevision));
  }

  append(afterRevision: number, build: (missed: LogPage) => Batch | undefined): Promise<void> {
    return this.#inTurn(async (directory) => {
      const batch = build(await pageAfter(directory, afterRevision));
      if (!batch) return;
      await this.#write(directory.db, [
        ...batch.changes.map(({ key, revision, after }): Operation =>
          after
            ? { type: 'put', key: objectKey(key), value: encodeObject(revision, after) }
            : { type: 'del', key: objectKey(key) },
        ),
        { type: 'put', key: logKey(batch.position.revision), value: encodeBatch(batch) },
        { type: 'put', key: HEAD_KEY, value: encodeHead(batch.position) },
      ]);
      directory.head = batch.position;
    });
  }

  compact(throughRevision: number): Promise<{ more: boolean }> {
    return this.#inTurn(async ({ db }) => {
      const keys = await db
        .keys({ gte: logKey(0), lte: logKey(throughRevision), limit: COMPACTION_STEP_BATCHES })
        .all();
      const deletions = keys.map((key): Operation => ({ type: 'del', key }));
      await this.#write(db, deletions);
      return { more: keys.length === COMPACTION_STEP_BATCHES };
    });
  }

  close(): Promise<void> {
    return this.#enqueue(() => {
      this.#state = 'closed';
      return this.#directory.db.close();
    });
  }

  async #write(db: Database, operations: Operation[]): Promise<void> {
    try {
      await db.batch(operations, { sync: true });
    } catch (error) {
      this.#state = 'failed';
      throw error;
    }
  }

  /**
   * LevelDB cannot be trusted after a failed write. If the sync failed, it hides a record that may be back at the next
   * start. If the write was torn, it takes further writes that recovery will drop. Reopening settles both, so calls
   * take turns, and none gets past a failure without it.
   */
  #inTurn<T>(work: (directory: OpenDirectory) => T | Promise<T>): Promise<T> {
    return this.#enqueue(async () => {
      if (this.#state === 'closed') throw new Error('the level backend is closed');
      if (this.#state === 'failed') {
        await this.#directory.db.close();
        this.#directory = await openDirectory(this.#path, { create: false });
        this.#state = 'open';
      }
      return work(this.#directory);
    });
  }

  #enqueue<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#lastTurn.then(work);
    this.#lastTurn = turn.then(
      () => undefined,
      () => undefined,
    );
    return turn;
  }
}

async function pageAfter({ db, head }: OpenDirectory, revision: number): Promise<LogPage> {
  const batches: Batch[] = [];
  if (revision >= head.revision) return { head, batches };
  let bytes = 0;
  for await (const value of db.values({ gt: logKey(revision), lte: logKey(head.revision), ...READ_AHEAD })) {
    batches.push(decodeBatch(value));
    bytes += value.length;
    if (bytes >= LOG_PAGE_BYTES) break;
  }
  return { head, batches };
}
