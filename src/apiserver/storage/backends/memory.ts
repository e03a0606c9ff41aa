import { setImmediate } from 'node:timers/promises';
import {
  COMPACTION_STEP_BATCHES,
  firstPosition,
  LOG_PAGE_BYTES,
  samePosition,
  SNAPSHOT_CHUNK_OBJECTS,
  type Backend,
  type Batch,
  type LogPage,
  type ObjectRecord,
  type Position,
} from './backend.js';
import { newIdentity, type MaintainedBackend, type StoreIdentity } from './maintained-backend.js';

/** What a directory is to level. Several backends may share one, as servers share a database. */
export interface MemoryDatabase {
  head: Position;
  identity: StoreIdentity;
  objects: Map<string, ObjectRecord>;
  log: Batch[];
  /** Why the backend was retired, if it was. */
  retirement?: string;
  readonly listeners: Map<Backend, () => void>;
}

export const memoryDatabase = (): MemoryDatabase => ({
  head: firstPosition(),
  identity: newIdentity(),
  objects: new Map(),
  log: [],
  listeners: new Map(),
});

/** Keeps everything in the process. Each call does its work in one synchronous step, which is all the lock it needs. */
export class MemoryBackend implements MaintainedBackend {
  readonly shared: boolean;
  readonly #database: MemoryDatabase;
  readonly #evenIfRetired: boolean;
  #closed = false;

  constructor(database = memoryDatabase(), { shared = false, evenIfRetired = false } = {}) {
    this.#evenIfRetired = evenIfRetired;
    this.#database = database;
    this.shared = shared;
  }

  async snapshot(visit: (objects: readonly ObjectRecord[]) => void | Promise<void>): Promise<Position> {
    const { head, objects } = await this.#step(({ head, objects }) => ({ head, objects: [...objects.values()] }));
    for (let start = 0; start < objects.length; start += SNAPSHOT_CHUNK_OBJECTS) {
      await visit(objects.slice(start, start + SNAPSHOT_CHUNK_OBJECTS));
      await setImmediate();
    }
    return head;
  }

  read(afterRevision: number): Promise<LogPage> {
    return this.#step((database) => pageAfter(database, afterRevision));
  }

  append(afterRevision: number, build: (missed: LogPage) => Batch | undefined): Promise<void> {
    return this.#stepToWrite((database) => {
      const batch = build(pageAfter(database, afterRevision));
      if (!batch) return;
      for (const { key, revision, after } of batch.changes) {
        if (after) database.objects.set(key, { key, revision, bytes: after });
        else database.objects.delete(key);
      }
      database.log.push(batch);
      database.head = batch.position;
      this.#wakeOthers();
    });
  }

  compact(throughRevision: number): Promise<{ more: boolean }> {
    return this.#stepToWrite(({ log }) => {
      const due = indexAfter(log, throughRevision);
      log.splice(0, Math.min(due, COMPACTION_STEP_BATCHES));
      return { more: due > COMPACTION_STEP_BATCHES };
    });
  }

  async fill(
    chunks: AsyncIterable<readonly ObjectRecord[]>,
    positionAfter: (head: Position) => Position,
  ): Promise<void> {
    const objects = new Map<string, ObjectRecord>();
    for await (const chunk of chunks) for (const object of chunk) objects.set(object.key, object);
    await this.#stepToWrite((database) => {
      if (database.objects.size > 0) throw new Error('the store is not empty');
      database.head = positionAfter(database.head);
      database.objects = objects;
      database.log = [];
      this.#wakeOthers();
    });
  }

  retire(head: Position, note: string): Promise<void> {
    return this.#stepToWrite((database) => {
      if (!samePosition(database.head, head)) throw new Error('the store has been written to since');
      database.retirement = note;
    });
  }

  identity(): Promise<StoreIdentity> {
    return this.#step(({ identity }) => identity);
  }

  setIdentity(identity: StoreIdentity): Promise<void> {
    return this.#stepToWrite((database) => void (database.identity = identity));
  }

  onAdvance(wake: () => void): void {
    this.#database.listeners.set(this, wake);
  }

  close(): Promise<void> {
    this.#closed = true;
    this.#database.listeners.delete(this);
    return Promise.resolve();
  }

  #step<T>(work: (database: MemoryDatabase) => T): Promise<T> {
    if (this.#closed) return Promise.reject(new Error('the memory backend is closed'));
    return Promise.resolve(this.#database).then((database) => {
      if (database.retirement !== undefined && !this.#evenIfRetired) throw new Error(database.retirement);
      return work(database);
    });
  }

  #stepToWrite<T>(work: (database: MemoryDatabase) => T): Promise<T> {
    return this.#step((database) => {
      if (database.retirement !== undefined) throw new Error(database.retirement);
      return work(database);
    });
  }

  #wakeOthers(): void {
    for (const [backend, wake] of this.#database.listeners) if (backend !== this) wake();
  }
}

/** Searches from the end, where nearly every reader stands. */
const indexAfter = (log: readonly Batch[], revision: number): number =>
  log.findLastIndex((batch) => batch.position.revision <= revision) + 1;

function pageAfter({ head, log }: MemoryDatabase, revision: number): LogPage {
  const batches: Batch[] = [];
  let bytes = 0;
  for (const batch of log.slice(indexAfter(log, revision))) {
    batches.push(batch);
    for (const { before, after } of batch.changes) bytes += (before?.bytes.length ?? 0) + (after?.length ?? 0);
    if (bytes >= LOG_PAGE_BYTES) break;
  }
  return { head, batches };
}
