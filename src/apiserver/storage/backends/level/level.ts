import { isDiskFull } from '../../errors.js';
import {
  COMPACTION_STEP_BATCHES,
  LOG_PAGE_BYTES,
  samePosition,
  SNAPSHOT_CHUNK_OBJECTS,
  type Batch,
  type LogPage,
  type ObjectRecord,
  type Position,
} from '../backend.js';
import { decodeBatch, decodeIdentity, encodeBatch, encodeIdentity } from '../encoding.js';
import type { MaintainedBackend, OpenOptions, StoreIdentity } from '../maintained-backend.js';
import { compactDirectory, openDirectory, type Database, type OpenDirectory } from './directory.js';
import {
  ALL_OBJECTS,
  decodeObject,
  encodeHead,
  encodeObject,
  HEAD_KEY,
  IDENTITY_KEY,
  logKey,
  objectKey,
  RETIRED_KEY,
  WHOLE_LOG,
} from './format.js';
import { Reserve } from './reserve.js';

type Operation = { type: 'put'; key: string; value: Buffer } | { type: 'del'; key: string };

/** How much an iterator fetches in one trip to LevelDB's thread. The default of 16 KiB makes a start slow. */
const READ_AHEAD = { highWaterMarkBytes: 1024 * 1024 };

/** The Store compacts a sixteenth of its window at a time, so this is about once a window. */
const COMPACTIONS_PER_RECLAIM = 16;

/** One try for each of the reserve's two parts, after the first. */
const ATTEMPTS_ON_FULL_DISK = 3;
/** Writes wait while a full disk is compacted, so that then rests for this many times as long as it took. */
const COMPACTION_REST_FACTOR = 4;

interface Settings {
  readonly path: string;
  readonly evenIfRetired: boolean;
  readonly keepReserve: boolean;
  readonly reserve: Reserve;
}

/** A LevelDB directory, which one process holds at a time. */
export class LevelBackend implements MaintainedBackend {
  readonly shared = false;
  readonly #settings: Settings;
  #directory: OpenDirectory;
  #state: 'open' | 'failed' | 'closed' = 'open';
  #lastCall: Promise<unknown> = Promise.resolve();
  #compactions = 0;
  #isReclaiming = false;
  #hasGarbage = true;
  #restUntilMs = 0;

  static async open(path: string, options: OpenOptions = {}): Promise<LevelBackend> {
    const { create = true, evenIfRetired = false, keepReserve = false } = options;
    const reserve = new Reserve(path);
    const directory = await openDirectory(path, { create, evenIfRetired, reserve });
    try {
      if (keepReserve) await reserve.refill();
    } catch (error) {
      await directory.db.close();
      throw error;
    }
    return new LevelBackend({ path, evenIfRetired, keepReserve, reserve }, directory);
  }

  private constructor(settings: Settings, directory: OpenDirectory) {
    this.#settings = settings;
    this.#directory = directory;
  }

  isFull(): boolean {
    return this.#settings.keepReserve && this.#settings.reserve.isSpent;
  }

  async snapshot(visit: (objects: readonly ObjectRecord[]) => void | Promise<void>): Promise<Position> {
    // An iterator sees the database as it was when it was made, so appends may go on while it is read.
    const { head, iterator } = await this.#withLock(({ db, head }) => ({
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
    return this.#withLock((directory) => pageAfter(directory, afterRevision));
  }

  append(afterRevision: number, build: (missed: LogPage) => Batch | undefined): Promise<void> {
    return this.#withWriteLock(async () => {
      if (this.isFull()) await this.#makeRoom();
      const batch = build(await pageAfter(this.#directory, afterRevision));
      if (!batch) return;
      const operations = batch.changes.map(({ key, revision, after }): Operation =>
        after
          ? { type: 'put', key: objectKey(key), value: encodeObject(revision, after) }
          : { type: 'del', key: objectKey(key) },
      );
      // The log would keep a copy of what is deleted.
      if (!this.isFull())
        operations.push({ type: 'put', key: logKey(batch.position.revision), value: encodeBatch(batch) });
      operations.push({ type: 'put', key: HEAD_KEY, value: encodeHead(batch.position) });
      await this.#write(operations);
      this.#directory.head = batch.position;
    });
  }

  compact(throughRevision: number): Promise<{ more: boolean }> {
    return this.#withWriteLock(async () => {
      const more = await this.#dropOldestBatches(throughRevision);
      if (++this.#compactions % COMPACTIONS_PER_RECLAIM === 0) void this.#reclaim(this.#directory.db, throughRevision);
      return { more };
    });
  }

  /** One write makes it all or nothing. It is held in memory until then, as a server holds the same objects. */
  fill(chunks: AsyncIterable<readonly ObjectRecord[]>, positionAfter: (head: Position) => Position): Promise<void> {
    return this.#withWriteLock(async (directory) => {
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
      await this.#write(operations);
      this.#directory.head = position;
    });
  }

  retire(head: Position, note: string): Promise<void> {
    return this.#withWriteLock(async (directory) => {
      if (!samePosition(directory.head, head)) throw new Error('the store has been written to since');
      await this.#write([{ type: 'put', key: RETIRED_KEY, value: Buffer.from(note) }]);
      this.#directory.retirement = note;
    });
  }

  identity(): Promise<StoreIdentity> {
    return this.#withLock(async ({ db }) => {
      const [value]: (Buffer | undefined)[] = await db.getMany([IDENTITY_KEY]);
      if (!value) throw new Error('the store is damaged: it has no identity');
      return decodeIdentity(value);
    });
  }

  setIdentity(identity: StoreIdentity): Promise<void> {
    return this.#withWriteLock(() =>
      this.#write([{ type: 'put', key: IDENTITY_KEY, value: encodeIdentity(identity) }]),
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

  /** Tells whether more may remain. */
  async #dropOldestBatches(throughRevision: number): Promise<boolean> {
    const range = { gte: logKey(0), lte: logKey(throughRevision), limit: COMPACTION_STEP_BATCHES };
    const keys = await this.#directory.db.keys(range).all();
    if (keys.length > 0) await this.#write(keys.map((key) => ({ type: 'del', key })));
    return keys.length === COMPACTION_STEP_BATCHES;
  }

  /** Gives up the log, which the Store has in memory too, and takes the reserve back once there is room. */
  async #makeRoom(): Promise<void> {
    while (await this.#dropOldestBatches(this.#directory.head.revision));
    const startMs = performance.now();
    if (this.#hasGarbage && startMs >= this.#restUntilMs) {
      this.#hasGarbage = false;
      await compactDirectory(this.#directory.db);
      this.#restUntilMs = performance.now() + (performance.now() - startMs) * COMPACTION_REST_FACTOR;
    }
    await this.#settings.reserve.refill();
  }

  /** A write that finds the disk full is made again, in the reserve's space. Making it twice changes nothing. */
  async #write(operations: Operation[]): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        await this.#directory.db.batch(operations, { sync: true });
        break;
      } catch (error) {
        this.#state = 'failed';
        if (!this.#settings.keepReserve || !isDiskFull(error) || attempt === ATTEMPTS_ON_FULL_DISK) throw error;
      }
      // First, or a compaction that is under way would take the space.
      await this.#directory.db.close();
      await this.#settings.reserve.release();
      await this.#reopen();
    }
    this.#directory.usedLogs.noteWrite();
    this.#hasGarbage = true;
  }

  async #reopen(): Promise<void> {
    const { path, reserve } = this.#settings;
    await this.#directory.db.close();
    this.#directory = await openDirectory(path, { create: false, evenIfRetired: true, reserve });
    this.#state = 'open';
    if (this.isFull()) await reserve.refillLastShare();
  }

  /**
   * LevelDB cannot be trusted after a failed write. If the sync failed, it hides a record that may be back at the next
   * start. If the write was torn, it takes further writes that recovery will drop. Reopening settles both, so calls
   * run one at a time, and none gets past a failure without it.
   */
  #withLock<T>(work: (directory: OpenDirectory) => T | Promise<T>): Promise<T> {
    return this.#enqueue(async () => {
      if (this.#state === 'closed') throw new Error('the level backend is closed');
      if (this.#state === 'failed') await this.#reopen();
      const { retirement } = this.#directory;
      if (retirement !== undefined && !this.#settings.evenIfRetired) throw new Error(retirement);
      return work(this.#directory);
    });
  }

  #withWriteLock<T>(work: (directory: OpenDirectory) => Promise<T>): Promise<T> {
    return this.#withLock((directory) => {
      if (directory.retirement !== undefined) throw new Error(directory.retirement);
      return work(directory);
    });
  }

  #enqueue<T>(work: () => Promise<T>): Promise<T> {
    const call = this.#lastCall.then(work);
    this.#lastCall = call.then(
      () => undefined,
      () => undefined,
    );
    return call;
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
