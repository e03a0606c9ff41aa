import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Backend, Batch, LogPage, ObjectRecord, Position } from '../backend.js';
import { firstPosition } from '../position.js';
import { COMPACTION_STEP_BATCHES, LOG_PAGE_BYTES, SNAPSHOT_CHUNK_OBJECTS } from './bounds.js';

/** What a directory is to level. Several backends may share one, as servers share a database. */
export interface MemoryDatabase {
  head: Position;
  objects: Map<string, ObjectRecord>;
  log: Batch[];
  readonly listeners: Map<Backend, () => void>;
}

export const memoryDatabase = (): MemoryDatabase => ({
  head: firstPosition(),
  objects: new Map(),
  log: [],
  listeners: new Map(),
});

/** Keeps everything in the process. Each call does its work in one synchronous step, which is all the lock it needs. */
export class MemoryBackend implements Backend {
  readonly shared: boolean;
  readonly #database: MemoryDatabase;
  #closed = false;

  constructor(database = memoryDatabase(), { shared = false } = {}) {
    this.#database = database;
    this.shared = shared;
  }

  async snapshot(visit: (objects: readonly ObjectRecord[]) => void | Promise<void>): Promise<Position> {
    const { head, objects } = await this.#step(({ head, objects }) => ({ head, objects: [...objects.values()] }));
    for (let start = 0; start < objects.length; start += SNAPSHOT_CHUNK_OBJECTS) {
      await visit(objects.slice(start, start + SNAPSHOT_CHUNK_OBJECTS));
      await nextTurn();
    }
    return head;
  }

  read(afterRevision: number): Promise<LogPage> {
    return this.#step((database) => pageAfter(database, afterRevision));
  }

  append(afterRevision: number, build: (missed: LogPage) => Batch | undefined): Promise<void> {
    return this.#step((database) => {
      const batch = build(pageAfter(database, afterRevision));
      if (!batch) return;
      for (const { key, revision, after } of batch.changes) {
        if (after) database.objects.set(key, { key, revision, bytes: after });
        else database.objects.delete(key);
      }
      database.log.push(batch);
      database.head = batch.position;
      for (const [backend, wake] of database.listeners) if (backend !== this) wake();
    });
  }

  compact(throughRevision: number): Promise<{ more: boolean }> {
    return this.#step(({ log }) => {
      const due = indexAfter(log, throughRevision);
      log.splice(0, Math.min(due, COMPACTION_STEP_BATCHES));
      return { more: due > COMPACTION_STEP_BATCHES };
    });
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
    return Promise.resolve(this.#database).then(work);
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
