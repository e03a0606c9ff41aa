import type { Batch, LogPage, ObjectRecord, Position } from '../backend.js';
import type { StoreIdentity } from '../identity.js';
import type { MaintainedBackend, OpenOptions } from '../maintenance.js';
import { samePosition } from '../position.js';
import { COMPACTION_STEP_BATCHES, LOG_PAGE_BYTES, SNAPSHOT_CHUNK_OBJECTS } from './bounds.js';
import { openDirectory, type Database, type OpenDirectory } from './level-directory.js';
import {
  ALL_OBJECTS,
  decodeBatch,
  decodeIdentity,
  decodeObject,
  encodeBatch,
  encodeHead,
  encodeIdentity,
  encodeObject,
  HEAD_KEY,
  IDENTITY_KEY,
  logKey,
  objectKey,
  RETIRED_KEY,
  WHOLE_LOG,
} from './level-format.js';

type Operation = { type: 'put'; key: string; value: Buffer } | { type: 'del'; key: string };

/** How much an iterator fetches in one trip to LevelDB's thread. The default of 16 KiB makes a start slow. */
const READ_AHEAD = { highWaterMarkBytes: 1024 * 1024 };

/** The Store compacts a sixteenth of its window at a time, so this is about once a window. */
const COMPACTIONS_PER_RECLAIM = 16;

/** A LevelDB directory, which one process holds at a time. */
export class LevelBackend implements MaintainedBackend {
  readonly shared = false;
  readonly #path: string;
  readonly #evenIfRetired: boolean;
  #directory: OpenDirectory;
  #state: 'open' | 'failed' | 'closed' = 'open';
  #lastTurn: Promise<unknown> = Promise.resolve();
  #compactions = 0;
  #isReclaiming = false;

  static async open(path: string, { create = true, evenIfRetired = false }: OpenOptions = {}): Promise<LevelBackend> {
    return new LevelBackend(path, await openDirectory(path, { create, evenIfRetired }), evenIfRetired);
  }

  private constructor(path: string, directory: OpenDirectory, evenIfRetired: boolean) {
    this.#path = path;
    this.#evenIfRetired = evenIfRetired;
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
    return this.#inTurnToWrite(async (directory) => {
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
    return this.#inTurnToWrite(async ({ db }) => {
      const keys = await db
        .keys({ gte: logKey(0), lte: logKey(throughRevision), limit: COMPACTION_STEP_BATCHES })
        .all();
      const deletions = keys.map((key): Operation => ({ type: 'del', key }));
      await this.#write(db, deletions);
      if (++this.#compactions % COMPACTIONS_PER_RECLAIM === 0) void this.#reclaim(db, throughRevision);
      return { more: keys.length === COMPACTION_STEP_BATCHES };
    });
  }

  /** One write makes it all or nothing. It is held in memory until then, as a server holds the same objects. */
  fill(chunks: AsyncIterable<readonly ObjectRecord[]>, positionAfter: (head: Position) => Position): Promise<void> {
    return this.#inTurnToWrite(async (directory) => {
      const { db } = directory;
      if ((await db.keys({ ...ALL_OBJECTS, limit: 1 }).all()).length > 0) throw new Error('the store is not empty');
      const operations = (await db.keys(WHOLE_LOG).all()).map((key): Operation => ({ type: 'del', key }));
      for await (const chunk of chunks) {
        for (const { key, revision, bytes } of chunk) {
          operations.push({ type: 'put', key: objectKey(key), value: encodeObject(revision, bytes) });
        }
      }
      const position = positionAfter(directory.head);
      operations.push({ type: 'put', key: HEAD_KEY, value: encodeHead(position) });
      await this.#write(db, operations);
      directory.head = position;
    });
  }

  retire(head: Position, note: string): Promise<void> {
    return this.#inTurnToWrite(async (directory) => {
      if (!samePosition(directory.head, head)) throw new Error('the store has been written to since');
      await this.#write(directory.db, [{ type: 'put', key: RETIRED_KEY, value: Buffer.from(note) }]);
      directory.retirement = note;
    });
  }

  identity(): Promise<StoreIdentity> {
    return this.#inTurn(async ({ db }) => {
      const [value]: (Buffer | undefined)[] = await db.getMany([IDENTITY_KEY]);
      if (!value) throw new Error('the store is damaged: it has no identity');
      return decodeIdentity(value);
    });
  }

  setIdentity(identity: StoreIdentity): Promise<void> {
    return this.#inTurnToWrite(({ db }) =>
      this.#write(db, [{ type: 'put', key: IDENTITY_KEY, value: encodeIdentity(identity) }]),
    );
  }

  close(): Promise<void> {
    return this.#enqueue(() => {
      this.#state = 'closed';
      return this.#directory.db.close();
    });
  }

  /** Left to itself, LevelDB can keep many windows' worth of deleted log in its deeper levels. Writes go on meanwhile. */
  async #reclaim(db: Database, throughRevision: number): Promise<void> {
    if (this.#isReclaiming) return;
    this.#isReclaiming = true;
    // A failure loses nothing, and the next one covers the same range.
    await db.compactRange?.(logKey(0), logKey(throughRevision)).catch(() => undefined);
    this.#isReclaiming = false;
  }

  async #write(db: Database, operations: Operation[]): Promise<void> {
    try {
      await db.batch(operations, { sync: true });
    } catch (error) {
      this.#state = 'failed';
      throw error;
    }
    this.#directory.usedLogs.noteWrite();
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
        this.#directory = await openDirectory(this.#path, { create: false, evenIfRetired: true });
        this.#state = 'open';
      }
      const { retirement } = this.#directory;
      if (retirement !== undefined && !this.#evenIfRetired) throw new Error(retirement);
      return work(this.#directory);
    });
  }

  #inTurnToWrite<T>(work: (directory: OpenDirectory) => Promise<T>): Promise<T> {
    return this.#inTurn((directory) => {
      if (directory.retirement !== undefined) throw new Error(directory.retirement);
      return work(directory);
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
