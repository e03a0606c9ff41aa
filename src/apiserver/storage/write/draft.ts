import type { VersionedObject } from '../../../machinery/meta/types.js';
import { newPosition, samePosition, type Batch, type Position } from '../backends/backend.js';
import type { Cache } from '../cache/cache.js';
import { UNKNOWN } from '../cache/object-cache.js';
import { diskFull, unreadable } from '../errors.js';
import { compareKeys } from '../key-range.js';
import { memoryOfChange, type Entry } from '../records/entry.js';
import { ownKey, type RecordCodec } from '../records/record-codec.js';
import { Usage } from '../records/usage.js';
import type { Change, Search, StoredObject, Transaction } from '../types.js';
import { checkRoom, type Purpose, type Room } from './quota.js';

type Missing = { readonly key: string; readonly withBody: boolean } | Search;

/** A transaction needs something that is not in memory. Nothing waits under the lock, so it is run again later. */
export class Miss extends Error {
  readonly missing: Missing;

  constructor(missing: Missing) {
    super(`${'key' in missing ? missing.key : missing.prefix} is being loaded, and the transaction will run again`);
    this.missing = missing;
  }
}

/** What the Store's own upkeep can do as well. */
export interface DraftTransaction extends Transaction {
  /** Puts another record of the same state in the place of `old`, unless that has been replaced. No client sees it. */
  reindex(old: Entry, next: Entry): void;
}

interface Write extends Change {
  readonly purpose: Purpose | undefined;
  readonly object: StoredObject | undefined;
  /** One that the backend does not have yet. */
  readonly body: Buffer | undefined;
  /** The batch's last write to the same key before this one. */
  readonly previous: Write | undefined;
}

/** The next batch, built on top of the cache, where nobody else can see it. */
export class Draft {
  readonly #cache: Cache;
  readonly #records: RecordCodec;
  readonly #room: Room;
  readonly #dryRun: boolean;
  readonly #parent: Position;
  readonly #writes: Write[] = [];
  readonly #latest = new Map<string, Write>();
  /** What the batch adds to the cache's. */
  readonly #added = new Usage();
  #bytes = 0;

  constructor(cache: Cache, records: RecordCodec, { room, dryRun = false }: { room: Room; dryRun?: boolean }) {
    this.#cache = cache;
    this.#records = records;
    this.#room = room;
    this.#dryRun = dryRun;
    this.#parent = cache.position;
  }

  /** Grows with every change, so it also tells whether a transaction wrote. */
  get bytes(): number {
    return this.#bytes;
  }

  /** Adds a transaction's writes, or none of them if it throws. It throws a Miss even if the transaction caught that. */
  run<T>(transaction: (tx: DraftTransaction) => T): T {
    const kept = this.#writes.length;
    const attempt: { isRunning: boolean; miss?: Miss } = { isRunning: true };
    const guarded =
      <Args extends unknown[], Result>(step: (...args: Args) => Result) =>
      (...args: Args): Result => {
        if (!attempt.isRunning) throw new Error('a transaction was used after it ended; it must be synchronous');
        try {
          return step(...args);
        } catch (error) {
          if (error instanceof Miss) attempt.miss ??= error;
          throw error;
        }
      };
    try {
      const tx: DraftTransaction = {
        peek: guarded((key) => this.#peek(key)),
        get: guarded((key) => this.#get(key)),
        count: guarded((prefix) => this.#cache.usage.under(prefix).objects + this.#added.under(prefix).objects),
        find: guarded((search) => this.#find(search)),
        put: guarded((key, object, purpose) => {
          this.#records.beforePut(tx, key, object, purpose);
          return this.#put(key, object, purpose);
        }),
        delete: guarded((key) => this.#delete(key)),
        reindex: guarded((old, next) => this.#reindex(old, next)),
      };
      const result = transaction(tx);
      if (attempt.miss) throw attempt.miss;
      checkRoom(this.#room, [this.#cache.usage, this.#added], this.#writes.slice(kept));
      return result;
    } catch (error) {
      for (const write of this.#writes.splice(kept).reverse()) this.#takeBack(write);
      throw attempt.miss ?? error;
    } finally {
      attempt.isRunning = false;
    }
  }

  /** What the backend must commit, if anything. */
  toBatch(): Batch | undefined {
    if (this.#writes.length === 0) return undefined;
    const changes = this.#writes.map(({ key, revision, before, after, body }) => ({
      key,
      revision,
      before: before && { revision: before.revision, bytes: before.record },
      after: after && (body ? Buffer.concat([after.record, body]) : after.record),
    }));
    return { parent: this.#parent, position: newPosition(this.#nextRevision - 1), changes };
  }

  /** A read of the log may have found the batch before its own append returned. Then only the bodies are left to keep. */
  publishTo(cache: Cache, position: Position): void {
    const changes = this.#writes.map(({ key, revision, before, after }) => ({ key, revision, before, after }));
    if (samePosition(cache.position, this.#parent)) cache.publish(position, changes);
    for (const { after, object } of this.#latest.values()) if (object && !after?.object) cache.objects.keep(object);
  }

  get #nextRevision(): number {
    return this.#parent.revision + this.#writes.length + 1;
  }

  #peek(key: string): Entry | undefined {
    const write = this.#latest.get(key);
    const entry = write ? write.after : this.#cache.objects.get(key);
    if (entry === UNKNOWN) throw new Miss({ key, withBody: false });
    return entry;
  }

  #get(key: string): StoredObject | undefined {
    if (!this.#latest.has(key) && this.#cache.objects.get(key) === UNKNOWN) throw new Miss({ key, withBody: true });
    const entry = this.#peek(key);
    return entry && this.#objectOf(entry);
  }

  #find(search: Search): StoredObject[] {
    const matches = this.#cache.searches.get(search);
    if (!matches) throw new Miss(search);
    const entries = matches.entries.filter(({ key }) => !this.#latest.has(key));
    for (const { after } of this.#latest.values()) if (after && matches.test(after) !== false) entries.push(after);
    return entries.sort((a, b) => compareKeys(a.key, b.key)).map((entry) => this.#objectOf(entry));
  }

  #objectOf(entry: Entry): StoredObject {
    const { key } = entry;
    if (entry.damage) throw unreadable(key, entry.damage.message);
    const object = this.#latest.get(key)?.object ?? this.#cache.objects.objectOf(entry);
    if (!object) throw new Miss({ key, withBody: true });
    return object;
  }

  #put(givenKey: string, given: VersionedObject, purpose: Purpose | undefined): StoredObject {
    const before = this.#peek(givenKey);
    const key = before?.key ?? ownKey(givenKey);
    const revision = this.#nextRevision;
    const at = this.#dryRun ? undefined : revision;
    const { entry, object, body } = this.#records.encode(key, given, at, before, purpose === 'bookkeeping');
    this.#add({ key, revision, before, after: entry, purpose, object, body });
    return object;
  }

  #delete(key: string): void {
    const before = this.#peek(key);
    if (!before) return;
    const nothing = { after: undefined, object: undefined, body: undefined };
    this.#add({ key: before.key, revision: this.#nextRevision, before, purpose: 'cleanup', ...nothing });
  }

  #reindex(old: Entry, after: Entry): void {
    if (this.#room.isDiskFull) throw diskFull();
    const before = this.#peek(old.key);
    if (!before?.record.equals(old.record)) return;
    const { key, revision } = before;
    this.#add({ key, revision, before, after, purpose: 'bookkeeping', object: undefined, body: undefined });
  }

  #add(fields: Omit<Write, 'previous'>): void {
    const { key, before, after } = fields;
    const write = { ...fields, previous: this.#latest.get(key) };
    this.#writes.push(write);
    this.#latest.set(key, write);
    this.#added.replace(before, after);
    this.#bytes += bytesOf(write);
  }

  #takeBack(write: Write): void {
    const { key, before, after, previous } = write;
    if (previous) this.#latest.set(key, previous);
    else this.#latest.delete(key);
    this.#added.replace(after, before);
    this.#bytes -= bytesOf(write);
  }
}

const bytesOf = (write: Write): number =>
  memoryOfChange(write) + (write.after?.object ? 0 : (write.object?.bytes.length ?? 0));
