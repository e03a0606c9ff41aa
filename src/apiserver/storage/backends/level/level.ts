import { isDiskFull } from '../../errors.js';
import {
  COMPACTION_STEP_BATCHES,
  samePosition,
  type Batch,
  type LogPage,
  type ObjectRecord,
  type Position,
} from '../backend.js';
import { decodeIdentity, encodeIdentity, FORMAT_VERSION, notUpgraded } from '../encoding.js';
import type { MaintainedBackend, OpenOptions, StoreIdentity } from '../maintained-backend.js';
import type { BackendReader } from '../reader.js';
import { withBodies } from '../writes.js';
import { collect, isCorruption, valuesOf } from './database.js';
import type { Commit, Directory } from './directory.js';
import { decodeRelease, IDENTITY_KEY, logKey, numberIn, releaseKey, RETIRED_KEY } from './format.js';
import { FreeSpace } from './free-space.js';
import { allObjects, allObjectsOfVersion1, scanObjects } from './objects.js';
import { openDirectory } from './open-directory.js';
import { del, dropBody, put } from './operations.js';
import { LevelReader } from './reader.js';
import { fill, recount } from './rebuild.js';
import { Reclaimer } from './reclaimer.js';
import { Reserve } from './reserve.js';

/** One try for each of the reserve's two parts, after the first. */
const ATTEMPTS_ON_FULL_DISK = 3;

/** A server must be ready soon, and this much of the tables takes a fifth of a second. A command checks them all. */
const BYTES_CHECKED_BY_A_SERVER = 64 * 1024 * 1024;

interface Settings {
  readonly path: string;
  readonly evenIfRetired: boolean;
  readonly keepReserve: boolean;
  readonly reserve: Reserve;
  readonly freeSpace: FreeSpace;
}

/** A LevelDB directory, which one process holds at a time. */
export class LevelBackend implements MaintainedBackend {
  readonly shared = false;
  readonly reader: BackendReader | undefined;
  readonly #settings: Settings;
  readonly #reclaimer = new Reclaimer();
  #directory: Directory;
  #state: 'open' | 'failed' | 'closed' = 'open';
  /** A compaction that meets a damaged block fails the writes after it. */
  #hasMetDamage = false;
  #lastCall: Promise<unknown> = Promise.resolve();
  /** No batch and no release is older. LevelDB would step over each deleted key to find that out. */
  #historyStart = 0;

  static async open(path: string, options: OpenOptions = {}): Promise<LevelBackend> {
    const { create = true, evenIfRetired = false, keepReserve = false, upgrade = true } = options;
    const [reserve, freeSpace] = [new Reserve(path), new FreeSpace(path)];
    const checkedBytes = keepReserve ? BYTES_CHECKED_BY_A_SERVER : Infinity;
    const directory = await openDirectory(path, { create, evenIfRetired, upgrade, checkedBytes, reserve });
    try {
      if (keepReserve) await reserve.refill();
    } catch (error) {
      await directory.db.close();
      throw error;
    }
    await freeSpace.measure();
    return new LevelBackend({ path, evenIfRetired, keepReserve, reserve, freeSpace }, directory);
  }

  private constructor(settings: Settings, directory: Directory) {
    this.#settings = settings;
    this.#directory = directory;
    this.reader = directory.version === FORMAT_VERSION ? new LevelReader((work) => this.#reading(work)) : undefined;
  }

  isFull(): boolean {
    return this.#settings.keepReserve && this.#settings.reserve.isSpent;
  }

  freeBytes(): number | undefined {
    return this.#settings.freeSpace.bytes;
  }

  async snapshot(visit: (objects: readonly ObjectRecord[]) => void | Promise<void>): Promise<Position> {
    const directory = await this.#reading((current) => Promise.resolve(current));
    return directory.view.hold(async (view) => {
      for await (const records of this.reader ? allObjects(view) : allObjectsOfVersion1(view)) {
        for await (const chunk of withBodies(records, (id) => view.body(id))) await visit(chunk);
      }
      return view.head;
    });
  }

  read(afterRevision: number, maxBytes?: number): Promise<LogPage> {
    return this.#reading((directory) => directory.view.hold((view) => view.pageAfter(afterRevision, maxBytes)));
  }

  append(afterRevision: number, build: (missed: LogPage) => Batch | undefined): Promise<void> {
    return this.#withDataLock(async () => {
      if (this.isFull()) await this.#makeRoom();
      const batch = build(await this.#directory.view.pageAfter(afterRevision));
      // The log would keep a copy of what is deleted.
      if (batch) await this.#commit(this.#directory.commitFor(batch, { keepsLog: !this.isFull() }));
    });
  }

  compact(throughRevision: number): Promise<{ more: boolean }> {
    return this.#withDataLock(async () => {
      const { more, bodyBytes } = await this.#dropOldestHistory(throughRevision);
      this.#reclaimer.noteCompaction(this.#directory.db, throughRevision, bodyBytes);
      return { more };
    });
  }

  fill(chunks: AsyncIterable<readonly ObjectRecord[]>, positionAfter: (head: Position) => Position): Promise<void> {
    return this.#withDataLock(async (directory) => {
      if ((await scanObjects(directory.view, [''], 1)).length > 0) throw new Error('the store is not empty');
      this.#historyStart = 0;
      await this.#orFail(fill(directory, chunks, positionAfter));
    });
  }

  recount(): Promise<void> {
    return this.#withDataLock((directory) => this.#orFail(recount(directory)));
  }

  retire(head: Position, note: string): Promise<void> {
    return this.#withWriteLock(async (directory) => {
      if (!samePosition(directory.head.position, head)) throw new Error('the store has been written to since');
      await this.#commit({ operations: [put(RETIRED_KEY, Buffer.from(note))] });
      this.#directory.retirement = note;
    });
  }

  identity(): Promise<StoreIdentity> {
    return this.#withLock(async ({ db }) => {
      const [value] = await valuesOf(db, [IDENTITY_KEY]);
      if (!value) throw new Error('the store is damaged: it has no identity');
      return decodeIdentity(value);
    });
  }

  setIdentity(identity: StoreIdentity): Promise<void> {
    return this.#withWriteLock(() => this.#commit({ operations: [put(IDENTITY_KEY, encodeIdentity(identity))] }));
  }

  close(): Promise<void> {
    return this.#enqueue(() => {
      this.#state = 'closed';
      return this.#directory.db.close();
    });
  }

  /** The oldest batches, and the bodies that they released. */
  async #dropOldestHistory(throughRevision: number): Promise<{ more: boolean; bodyBytes: number }> {
    const { db, head } = this.#directory;
    const [start, limit] = [this.#historyStart, COMPACTION_STEP_BATCHES];
    let end = Math.min(throughRevision, head.position.revision) + 1;
    const batches = { gte: logKey(start), lt: logKey(end) };
    const keys = await collect(db, batches, { limit, values: false, decode: (key) => key });
    const more = keys.length === limit;
    if (more) end = Math.min(end, numberIn(keys.at(-1) ?? '') + 1 || end);
    const releases = await collect(
      db,
      { gte: releaseKey(start, 0), lt: releaseKey(end, 0) },
      { decode: (key, value) => ({ key, body: decodeRelease(key, value) }) },
    );
    const bodies = releases.flatMap(({ body }) => body ?? []);
    const operations = [...keys.map(del), ...releases.map(({ key }) => del(key)), ...bodies.flatMap(dropBody)];
    if (operations.length > 0) await this.#commit({ operations });
    this.#historyStart = Math.max(start, end);
    return { more, bodyBytes: bodies.reduce((sum, { storedLength }) => sum + storedLength, 0) };
  }

  /** Gives up the log, and takes the reserve back once there is room. */
  async #makeRoom(): Promise<void> {
    while ((await this.#dropOldestHistory(this.#directory.head.position.revision)).more);
    await this.#reclaimer.sweep(this.#directory.db);
    await this.#settings.reserve.refill();
  }

  /** A write that finds the disk full is made again, in the reserve's space. */
  async #commit(commit: Commit): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        await this.#orFail(this.#directory.commit(commit));
        break;
      } catch (error) {
        if (!this.#settings.keepReserve || !isDiskFull(error) || attempt === ATTEMPTS_ON_FULL_DISK) throw error;
      }
      // First, or a compaction that is under way would take the space.
      await this.#directory.db.close();
      await this.#settings.reserve.release();
      await this.#reopen();
    }
    this.#reclaimer.noteWrite();
  }

  /**
   * LevelDB cannot be trusted after a failed write. If the sync failed, it hides a record that may be back at the next
   * start. If the write was torn, it takes further writes that recovery will drop. Reopening settles both, so writes
   * run one at a time, and no call gets past a failure without it.
   */
  async #orFail(writing: Promise<void>): Promise<void> {
    try {
      await writing;
    } catch (error) {
      this.#state = 'failed';
      this.#hasMetDamage = isCorruption(error);
      throw error;
    }
  }

  async #reopen(): Promise<void> {
    const { path, reserve } = this.#settings;
    await this.#directory.db.close();
    const checkedBytes = this.#hasMetDamage ? Infinity : 0;
    const options = { create: false, evenIfRetired: true, upgrade: false, checkedBytes, reserve };
    this.#directory = await openDirectory(path, options);
    this.#state = 'open';
    if (this.isFull()) await reserve.refillLastShare();
  }

  /** It waits for the lock only if the database has to be opened again, before the work or under it. */
  async #reading<T>(work: (directory: Directory) => Promise<T>): Promise<T> {
    if (this.#state === 'open') {
      const directory = this.#unlessRetired();
      try {
        return await work(directory);
      } catch (error) {
        if (directory.db.status === 'open') throw error;
      }
    }
    return this.#withLock(work);
  }

  #unlessRetired(): Directory {
    const { retirement } = this.#directory;
    if (retirement !== undefined && !this.#settings.evenIfRetired) throw new Error(retirement);
    return this.#directory;
  }

  #withLock<T>(work: (directory: Directory) => T | Promise<T>): Promise<T> {
    return this.#enqueue(async () => {
      if (this.#state === 'closed') throw new Error('the level backend is closed');
      if (this.#state === 'failed') await this.#reopen();
      return work(this.#unlessRetired());
    });
  }

  #withWriteLock<T>(work: (directory: Directory) => Promise<T>): Promise<T> {
    return this.#withLock((directory) => {
      if (directory.retirement !== undefined) throw new Error(directory.retirement);
      return work(directory);
    });
  }

  /** For the writes whose format differs between versions. */
  #withDataLock<T>(work: (directory: Directory) => Promise<T>): Promise<T> {
    return this.#withWriteLock((directory) => {
      if (directory.version !== FORMAT_VERSION) throw notUpgraded();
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
