import type { VersionedObject } from '../../../machinery/meta/types.js';
import { newPosition, samePosition, type Batch, type Position } from '../backends/backend.js';
import type { Cache } from '../cache/cache.js';
import type { ObjectIndex } from '../cache/object-index.js';
import { ownKey, sizeOf, sizeOfChange, storedObject } from '../cache/stored-object.js';
import type { Change, StoreCodec, StoredObject, Transaction } from '../types.js';
import { checkQuota, prevailing, type WriteKind } from './quota.js';

/** The next batch, built on a clone of the cache's objects, where nobody else can see it. */
export class Draft {
  readonly #codec: StoreCodec;
  readonly #quotaBytes: number;
  readonly #dryRun: boolean;
  readonly #parent: Position;
  readonly #index: ObjectIndex;
  readonly #changes: Change[] = [];
  #bytes = 0;

  constructor(
    cache: Cache,
    codec: StoreCodec,
    { quotaBytes, dryRun = false }: { quotaBytes: number; dryRun?: boolean },
  ) {
    this.#quotaBytes = quotaBytes;
    this.#codec = codec;
    this.#dryRun = dryRun;
    this.#parent = cache.position;
    this.#index = cache.index.clone();
  }

  /** Grows with every change, so it also tells whether a transaction wrote. */
  get bytes(): number {
    return this.#bytes;
  }

  /** Adds a transaction's writes, or none of them if it throws. */
  run<T>(transaction: (tx: Transaction) => T): T {
    const kept = this.#changes.length;
    const usedBytes = this.#index.bytes;
    let kind: WriteKind = 'update';
    let running = true;
    const whileRunning = (): this => {
      if (!running) throw new Error('a transaction was used after it ended; it must be synchronous');
      return this;
    };
    try {
      const result = transaction({
        get: (key) => whileRunning().#index.get(key),
        count: (prefix) => whileRunning().#index.count({ prefix }),
        put: (key, object, purpose) => {
          kind = prevailing(kind, purpose ?? (this.#index.get(key) ? 'update' : 'create'));
          return whileRunning().#put(key, object);
        },
        delete: (key) => {
          kind = prevailing(kind, 'cleanup');
          whileRunning().#delete(key);
        },
      });
      const addedBytes = this.#changes.slice(kept).reduce((sum, change) => sum + growthOf(change), 0);
      checkQuota(this.#quotaBytes, usedBytes, { addedBytes, kind });
      return result;
    } catch (error) {
      for (const change of this.#changes.splice(kept).reverse()) {
        this.#index.set(change.key, change.before);
        this.#bytes -= sizeOfChange(change);
      }
      throw error;
    } finally {
      running = false;
    }
  }

  /** What the backend must commit, if anything. */
  toBatch(): Batch | undefined {
    const last = this.#changes.at(-1);
    if (!last) return undefined;
    const changes = this.#changes.map(({ key, revision, before, after }) => ({
      key,
      revision,
      before: before && { revision: before.revision, bytes: before.bytes },
      after: after?.bytes,
    }));
    return { parent: this.#parent, position: newPosition(last.revision), changes };
  }

  /** A read of the log may have found the batch before its own append returned. Then there is nothing left to do. */
  publishTo(cache: Cache, position: Position): void {
    if (samePosition(cache.position, this.#parent)) cache.publish(position, this.#index, this.#changes);
  }

  get #nextRevision(): number {
    return this.#parent.revision + this.#changes.length + 1;
  }

  #put(givenKey: string, object: VersionedObject): StoredObject {
    const before = this.#index.get(givenKey);
    const key = before?.key ?? ownKey(givenKey);
    const revision = this.#dryRun ? undefined : this.#nextRevision;
    const after = storedObject(key, revision ?? before?.revision ?? 0, this.#codec.encode(key, object, revision));
    this.#record(key, before, after);
    return after;
  }

  #delete(key: string): void {
    const before = this.#index.get(key);
    if (before) this.#record(before.key, before, undefined);
  }

  #record(key: string, before: StoredObject | undefined, after: StoredObject | undefined): void {
    const change = { key, revision: this.#nextRevision, before, after };
    this.#index.set(key, after);
    this.#changes.push(change);
    this.#bytes += sizeOfChange(change);
  }
}

/** A longer resourceVersion is not the writer's doing, and must not stand in the way of removing a short finalizer. */
function growthOf({ before, after }: Change): number {
  const addedDigits = before && after ? String(after.revision).length - String(before.revision).length : 0;
  return sizeOf(after) - sizeOf(before) - addedDigits;
}
