import { isNothing, plus, type Counter } from '../../records/usage.js';
import type { Batch } from '../backend.js';
import { encodeBatch } from '../encoding.js';
import { isEpoch } from '../revision-jump.js';
import { withoutBodies, writesOf } from '../writes.js';
import type { Database } from './database.js';
import { logKey, type Head } from './format.js';
import { dropBody, put, releaseBody, setCounter, setHead, storeObjects, sumOf, type Operation } from './operations.js';
import type { UsedLogs } from './used-logs.js';
import { View } from './view.js';

/** abstract-level copies this into each operation, which V8 does three times as fast from an object with no prototype. */
const SYNCED = { __proto__: null, sync: true };

/** One write, and what holds once it is durable. Making it twice changes nothing. */
export interface Commit {
  readonly operations: Operation[];
  readonly head?: Head;
  /** The new values of those that it changes. */
  readonly counters?: readonly Counter[];
}

export interface Contents {
  readonly version: number;
  readonly head: Head;
  readonly counters: readonly Counter[];
  /** Why the backend was retired, if it was. */
  readonly retirement: string | undefined;
}

/** An open database, and the state that its last commit left. */
export class Directory {
  readonly db: Database;
  readonly counters = new Map<string, Counter>();
  version: number;
  head: Head;
  view: View;
  retirement: string | undefined;
  readonly #usedLogs: UsedLogs;

  constructor(db: Database, usedLogs: UsedLogs, { version, head, counters, retirement }: Contents) {
    this.db = db;
    this.version = version;
    this.head = head;
    this.view = new View(db, head.position);
    this.retirement = retirement;
    this.#usedLogs = usedLogs;
    this.#setCounters(counters);
  }

  /** Readers do not see it until the next commit. */
  async write(operations: Operation[]): Promise<void> {
    await this.db.batch(operations, SYNCED);
    this.#usedLogs.noteWrite();
  }

  async commit({ operations, head = this.head, counters = [] }: Commit): Promise<void> {
    await this.write(operations);
    this.head = head;
    this.#setCounters(counters);
    this.view.release();
    this.view = new View(this.db, head.position);
  }

  /** Without a log, nothing can ask for a released body, so it goes at once. */
  commitFor(batch: Batch, { keepsLog }: { keepsLog: boolean }): Commit {
    const { position } = batch;
    const writes = writesOf(batch.changes);
    const before = writes.counters.flatMap(({ name }) => this.counters.get(name) ?? []);
    const counters = writes.counters.map((change) => plus(change, this.counters.get(change.name)));
    const head = {
      ...this.head,
      position,
      epoch: isEpoch(batch) ? position.revision : this.head.epoch,
      serial: this.head.serial + 1,
      countersSum: (this.head.countersSum - sumOf(before) + sumOf(counters)) >>> 0,
    };
    const history = keepsLog
      ? [
          ...writes.releasedBodies.map((body) => releaseBody(position.revision, body)),
          put(logKey(position.revision), encodeBatch(withoutBodies(batch))),
        ]
      : writes.releasedBodies.flatMap(dropBody);
    const operations = [...storeObjects(writes), ...counters.map(setCounter), ...history, ...setHead(head)];
    return { operations, head, counters };
  }

  #setCounters(counters: readonly Counter[]): void {
    for (const counter of counters) {
      if (isNothing(counter)) this.counters.delete(counter.name);
      else this.counters.set(counter.name, counter);
    }
  }
}
