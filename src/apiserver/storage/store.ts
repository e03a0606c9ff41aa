import { abortable } from '../../machinery/abort.js';
import type { Logger } from '../../machinery/logger.js';
import type { Backend } from './backends/backend.js';
import { isPastLostJump } from './backends/revision-jump.js';
import type { Cache } from './cache/cache.js';
import { Follower } from './cache/follower.js';
import { loadCache } from './cache/load-cache.js';
import { cancelled, revisionTooOld, storeClosed } from './errors.js';
import { Compactor } from './history/compactor.js';
import { WaitList } from './history/wait-list.js';
import { DEFAULT_LIMITS, type StoreLimits } from './limits.js';
import type { KeyRange, Snapshot, StoreCodec, StoredObject, Transaction, Watcher } from './types.js';
import { Draft } from './write/draft.js';
import { WriteQueue } from './write/write-queue.js';

export interface StoreOptions {
  readonly backend: Backend;
  readonly codec: StoreCodec;
  readonly log: Logger;
  readonly limits?: Partial<StoreLimits>;
}

interface Parts {
  readonly follower: Follower;
  readonly writeQueue: WriteQueue;
  readonly compactor: Compactor;
  /** Woken whenever the revision moves. */
  readonly advanced: WaitList;
}

/** Revisions, transactions, snapshots and watches over a backend. Reads come from memory, and show only what is durable. */
export class Store {
  readonly #options: StoreOptions;
  readonly #parts: Parts;
  #closing: Promise<void> | undefined;

  /** Loads everything. The backend is the Store's from here on, and is closed if loading fails. */
  static async open(options: StoreOptions): Promise<Store> {
    const { backend, codec, log } = options;
    const limits = { ...DEFAULT_LIMITS, ...options.limits };
    const { windowBytes, pollIntervalMs } = limits;
    const advanced = new WaitList();
    const compactor = new Compactor({ backend, log, windowBytes });
    const load = (): Promise<Cache> =>
      loadCache(backend, {
        codec,
        windowBytes,
        onPublish(dropped) {
          compactor.noteDropped(dropped);
          advanced.wakeAll();
        },
      });

    const cache = await load().catch(async (error: unknown) => {
      await backend.close();
      throw error;
    });
    compactor.start(cache.oldestRevision);
    const follower = new Follower(cache, { backend, log, pollIntervalMs, load, onReload: () => advanced.wakeAll() });
    const writeQueue = new WriteQueue({ backend, follower, codec, limits, log });
    return new Store(options, { follower, writeQueue, compactor, advanced });
  }

  private constructor(options: StoreOptions, parts: Parts) {
    this.#options = options;
    this.#parts = parts;
  }

  /** At least 1, and it never goes back. */
  get revision(): number {
    return this.#cache.position.revision;
  }

  get usage(): { readonly usedBytes: number; readonly quotaBytes: number } {
    const { quotaBytes = DEFAULT_LIMITS.quotaBytes } = this.#options.limits ?? {};
    return { usedBytes: this.#cache.index.bytes, quotaBytes };
  }

  /** Whether others may be writing what this Store cannot hear of. Its cache then gets older without bound. */
  get isCutOff(): boolean {
    return this.#options.backend.shared && this.#parts.follower.isFailing;
  }

  /** False while it cannot read from its backend, or cannot write to it. */
  get isAvailable(): boolean {
    const { follower } = this.#parts;
    return !follower.isFailing && !follower.cannotWrite;
  }

  /** After this, reads show every write that any server acknowledged before the call. 503 if that cannot be known. */
  async refresh(signal: AbortSignal): Promise<void> {
    if (this.#closing) throw storeClosed();
    const { follower } = this.#parts;
    if (!follower.mayBeBehind) return;
    await abortable(follower.catchUp(), signal).catch((error: unknown) => {
      throw signal.aborted ? cancelled(signal) : error;
    });
  }

  /** Waits until the Store is at a revision or past it. False once `signal` aborts. */
  async reach(revision: number, signal: AbortSignal): Promise<boolean> {
    if (this.revision < revision) this.#parts.follower.wake();
    while (this.revision < revision) {
      if (signal.aborted) return false;
      if (this.#closing) throw storeClosed();
      await this.#parts.advanced.wait(signal);
    }
    return true;
  }

  get(key: string): StoredObject | undefined {
    return this.#cache.index.get(key);
  }

  /** Throws 410 for a revision that has left the window, and 504 for one that has not been reached. */
  snapshot(revision = this.revision): Snapshot {
    return this.#cache.snapshot(revision);
  }

  /** The caller must close the watcher. */
  watch(range: KeyRange, afterRevision: number): Watcher {
    const watcher = this.#cache.watch(range, afterRevision);
    const looksLost = (): boolean => isPastLostJump(afterRevision, this.revision);
    if (!looksLost()) return watcher;
    return {
      get revision() {
        return watcher.revision;
      },
      next: async (signal) => {
        // It may as well be from another server's jump, which this one has yet to hear of.
        if (looksLost()) await this.#parts.follower.catchUp();
        if (looksLost()) throw revisionTooOld(afterRevision, this.revision);
        return watcher.next(signal);
      },
      close: () => watcher.close(),
    };
  }

  /**
   * Calls `run` at most once, on the latest state, and gives its result or its error when all that it wrote or saw is
   * durable. Once `run` has been called, `signal` no longer matters.
   */
  async transact<T>(run: (tx: Transaction) => T, options: { signal: AbortSignal; dryRun?: boolean }): Promise<T> {
    const { signal, dryRun = false } = options;
    if (this.#closing) throw storeClosed();
    if (!dryRun) return this.#parts.writeQueue.submit(run, signal);
    await this.refresh(signal);
    if (signal.aborted) throw cancelled(signal);
    return new Draft(this.#cache, this.#options.codec, { quotaBytes: this.usage.quotaBytes, dryRun }).run(run);
  }

  /**
   * Skips the revisions that were issued and lost, if the backend's data was put back from a copy. Nothing shows that
   * it was, so call this before the first write. Watches and snapshots at the revisions that it kept go on. If it fails,
   * writes get 503 until a retry succeeds. From then on the Store also jumps after each outage of a shared backend.
   */
  async jumpAhead(): Promise<void> {
    if (this.#closing) throw storeClosed();
    await this.#parts.follower.jumpAhead();
  }

  /** Jumps past every revision that this store, or any other, has issued. Clients that hold one get 410, and relist. */
  async startEpoch(): Promise<void> {
    if (this.#closing) throw storeClosed();
    await this.#parts.follower.startEpoch();
  }

  /** Finishes the queued writes, ends watches with 503, and closes the backend. */
  close(): Promise<void> {
    return (this.#closing ??= this.#shutDown());
  }

  get #cache(): Cache {
    return this.#parts.follower.cache;
  }

  async #shutDown(): Promise<void> {
    const { writeQueue, follower, compactor, advanced } = this.#parts;
    await writeQueue.idle();
    await follower.stop();
    this.#cache.endWatches(storeClosed);
    advanced.wakeAll();
    await compactor.stop();
    await this.#options.backend.close();
  }
}
