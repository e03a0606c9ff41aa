import { hasReason } from '../../machinery/errors/status.js';
import type { Logger } from '../../machinery/logger.js';
import type { VersionedObject } from '../../machinery/meta/types.js';
import type { Backend } from './backends/backend.js';
import { isPastLostJump } from './backends/revision-jump.js';
import type { Cache } from './cache/cache.js';
import { changeKeys } from './cache/change-keys.js';
import { Follower } from './cache/follower.js';
import { loadCache } from './cache/load-cache.js';
import { UNKNOWN } from './cache/object-cache.js';
import { NO_ENCRYPTION, type Encryption } from './encryption/encryption.js';
import { cancelled, revisionTooLarge, revisionTooOld, storeClosed, untilCancelled } from './errors.js';
import { History } from './history/history.js';
import { Retention } from './history/retention.js';
import { WaitList } from './history/wait-list.js';
import { limitsWith, type StoreLimits } from './limits.js';
import { loadMatches } from './read/load-matches.js';
import { Loader } from './read/loader.js';
import { Moments, type MomentQuery } from './read/moments.js';
import { Objects } from './read/objects.js';
import { RowSource } from './read/rows.js';
import { Scanner } from './read/scanner.js';
import type { Entry } from './records/entry.js';
import { type Preparation, RecordCodec } from './records/record-codec.js';
import { quotaBytesOf, type Tally } from './records/usage.js';
import type { KeyRange, Snapshot, StoreCodec, StoredObject, Transaction, Watcher } from './types.js';
import { Draft, Miss, type DraftTransaction } from './write/draft.js';
import { defaultQuotaBytes, type Room } from './write/quota.js';
import { reindex } from './write/reindexer.js';
import { WriteQueue } from './write/write-queue.js';

/** The objects and searches that one transaction may have to load. A strategy's transaction may write 1,000. */
const MAX_MISSES = 5000;

export interface StoreOptions {
  readonly backend: Backend;
  readonly codec: StoreCodec;
  readonly encryption?: Encryption;
  readonly log: Logger;
  readonly limits?: Partial<StoreLimits>;
  /** While true, history expires as usual but stays in the backend's log. */
  readonly keepsLog?: () => boolean;
  /** Runs each transaction, with the signal of its request. */
  readonly trace?: (<T>(step: string, signal: AbortSignal, work: () => Promise<T>) => Promise<T>) | undefined;
}

export interface TransactOptions {
  readonly signal: AbortSignal;
  readonly dryRun?: boolean;
  /** Keys that the transaction is known to touch. They are loaded first, which saves running it again. */
  readonly keys?: readonly string[];
}

interface Core {
  readonly limits: StoreLimits;
  readonly records: RecordCodec;
  readonly follower: Follower;
  readonly retention: Retention;
  /** Woken whenever the revision moves. */
  readonly advanced: WaitList;
}

interface ReadOptions {
  readonly latest?: boolean;
  /** Is told the size of a large object, which is loaded when it resolves. */
  readonly beforeLoad?: (bytes: number) => Promise<void> | undefined;
}

/** Revisions, transactions, snapshots and watches over a backend, with a bounded cache. It shows only what is durable. */
export class Store {
  readonly #backend: Backend;
  readonly #core: Core;
  readonly #codec: StoreCodec;
  readonly #trace: StoreOptions['trace'];
  readonly #loader: Loader | undefined;
  readonly #objects: Objects;
  readonly #history: History;
  readonly #rows: RowSource;
  readonly #scanner: Scanner;
  readonly #moments: Moments;
  readonly #writeQueue: WriteQueue;
  #closing: Promise<void> | undefined;

  /** The backend is the Store's from here on, and is closed if opening fails. */
  static async open(options: StoreOptions): Promise<Store> {
    const { backend, codec, encryption = NO_ENCRYPTION, log, keepsLog = () => false } = options;
    const limits = limitsWith(options.limits);
    const records = new RecordCodec({ codec, encryption, hasReader: backend.reader !== undefined });
    const advanced = new WaitList();
    const retention = new Retention({ backend, limits, log, keepsLog });
    async function load(): Promise<Cache> {
      const cache = await loadCache(backend, {
        ...limits,
        records,
        onPublish(revision, changes) {
          retention.add(revision, changes);
          advanced.wakeAll();
        },
      });
      retention.inherit(cache.position.revision);
      return cache;
    }

    const cache = await load().catch(async (error: unknown) => {
      await retention.stop();
      await backend.close();
      throw error;
    });
    const follower = new Follower(cache, { ...limits, backend, log, load, onReload: () => advanced.wakeAll() });
    return new Store(options, { limits, records, follower, retention, advanced });
  }

  private constructor({ backend, codec, log, trace }: StoreOptions, core: Core) {
    const { limits, records, follower } = core;
    const { reader } = backend;
    const disk = reader && { reader, loader: new Loader({ reader, follower, records }) };
    this.#backend = backend;
    this.#core = core;
    this.#codec = codec;
    this.#trace = trace;
    this.#loader = disk?.loader;
    this.#objects = new Objects(follower, disk?.loader);
    this.#history = new History({ ...core, backend });
    const rows = new RowSource({ follower, records, disk });
    this.#rows = rows;
    this.#scanner = new Scanner({ ...core, history: this.#history, rows, windowBytes: limits.windowBytes });
    this.#moments = new Moments({ reader, follower, records, codec });
    const newDraft = () => new Draft(this.#cache, records, { room: this.#room });
    this.#writeQueue = new WriteQueue({ backend, follower, limits, log, newDraft });
  }

  /** At least 1, and it never goes back. */
  get revision(): number {
    return this.#cache.position.revision;
  }

  get usage(): { readonly usedBytes: number; readonly quotaBytes: number } {
    const { limits, retention } = this.#core;
    const usedBytes = quotaBytesOf(this.#cache.usage.under(''));
    return {
      usedBytes,
      quotaBytes:
        limits.quotaBytes ?? defaultQuotaBytes(this.#backend, usedBytes + retention.bytes, limits.quotaPercent),
    };
  }

  /** Whether others may be writing what this Store cannot hear of. Its cache then gets older without bound. */
  get isCutOff(): boolean {
    return this.#backend.shared && this.#core.follower.isFailing;
  }

  /** False while it cannot read from its backend, cannot write to it, or lacks a key that other servers write with. */
  get isAvailable(): boolean {
    const { follower } = this.#core;
    return !follower.isFailing && !follower.cannotWrite && !follower.cache.lacksKey;
  }

  /** After this, reads show every write that any server acknowledged before the call. 503 if that cannot be known. */
  async refresh(signal: AbortSignal): Promise<void> {
    if (this.#closing) throw storeClosed();
    const { follower } = this.#core;
    if (follower.mayBeBehind) await untilCancelled(follower.catchUp(), signal);
  }

  /** Waits until the Store is at a revision or past it. False once `signal` aborts. */
  async reach(revision: number, signal: AbortSignal): Promise<boolean> {
    if (this.revision < revision) this.#core.follower.wake();
    while (this.revision < revision) {
      if (signal.aborted) return false;
      if (this.#closing) throw storeClosed();
      await this.#core.advanced.wait(signal);
    }
    return true;
  }

  /** At the Store's revision or later. It reads no large object's body. */
  get(key: string, signal: AbortSignal): Promise<Entry | undefined> {
    return this.#objects.get(key, signal);
  }

  /** As `refresh` and then `get`. What has to be read from the backend is fresh anyway, which saves a round trip. */
  async getLatest(key: string, signal: AbortSignal): Promise<Entry | undefined> {
    if (this.#closing || this.#cache.objects.get(key) !== UNKNOWN) await this.refresh(signal);
    return this.#objects.get(key, signal);
  }

  /** One of the server's own notes, which are always in memory. */
  getBookkeeping(key: string): Entry | undefined {
    const entry = this.#cache.objects.get(key);
    return entry === UNKNOWN ? undefined : entry;
  }

  /**
   * The object that an entry stands for. Rejects with 500 if it is damaged, and with 410 if it is a past state that has
   * left the history. A caller that goes through many objects does not `keep` them in the cache.
   */
  load(entry: Entry, signal: AbortSignal, { keep = true } = {}): Promise<StoredObject> {
    return this.#objects.load(entry, signal, { keep });
  }

  /** `get` or `getLatest`, and `load`. */
  async read(
    key: string,
    signal: AbortSignal,
    { latest = false, beforeLoad }: ReadOptions = {},
  ): Promise<StoredObject | undefined> {
    for (;;) {
      const entry = await (latest ? this.getLatest(key, signal) : this.get(key, signal));
      if (entry && !entry.object) await beforeLoad?.(entry.length);
      try {
        return entry && (entry.object ?? (await this.load(entry, signal)));
      } catch (error) {
        // It was replaced between the two, and a full disk keeps no history.
        if (!hasReason(error, 'Expired')) throw error;
      }
    }
  }

  /** For a large object that a transaction is about to put. Every other write would wait for what is done here. */
  prepare(object: VersionedObject, preparation: Preparation): Promise<void> {
    return this.#core.records.prepare(object, preparation);
  }

  /** How many objects are under a prefix now. */
  count(prefix: string): number {
    return this.#cache.usage.under(prefix).objects;
  }

  /** What the objects under a prefix take now. */
  tally(prefix: string): Readonly<Tally> {
    return this.#cache.usage.under(prefix);
  }

  /** The prefix of each kind that has objects. */
  kinds(): string[] {
    return this.#cache.usage.kinds();
  }

  /** The prefixes that hold objects, one step below this one. */
  foldersIn(prefix: string): string[] {
    return this.#cache.usage.foldersIn(prefix);
  }

  /** Throws 410 for a revision that has left the history, and 504 for one that has not been reached. */
  snapshot(revision = this.revision): Snapshot {
    this.#history.check(revision);
    if (revision > this.revision) throw revisionTooLarge(revision, this.revision);
    return this.#scanner.snapshot(revision);
  }

  /** In batches. They may include objects whose moment is up to a second later, or has changed. */
  keysByMoment(query: MomentQuery): AsyncIterable<string[]> {
    return this.#moments.keysUpTo(query, this.snapshot());
  }

  /** The caller must close the watcher. */
  watch(range: KeyRange, afterRevision: number): Watcher {
    const watcher = this.#history.watch(range, afterRevision);
    const looksLost = (): boolean => isPastLostJump(afterRevision, this.revision);
    if (!looksLost()) return watcher;
    return {
      get revision() {
        return watcher.revision;
      },
      next: async (signal) => {
        // It may as well be from another server's jump, which this one has yet to hear of.
        if (looksLost()) await this.#core.follower.catchUp();
        if (looksLost()) throw revisionTooOld(afterRevision, this.revision);
        return watcher.next(signal);
      },
      close: () => watcher.close(),
    };
  }

  /**
   * Calls `run` on the latest state, and gives its result or its error when all that it wrote or saw is durable. A call
   * that touches an object which is not in memory counts for nothing, and is made again. Once the last call has been
   * made, `signal` no longer matters.
   */
  transact<T>(run: (tx: Transaction) => T, options: TransactOptions): Promise<T> {
    return this.#trace?.('commit', options.signal, () => this.#transact(run, options)) ?? this.#transact(run, options);
  }

  /** Rejects, and keeps the old keys, if these do not open a sample of what the old ones do. */
  useKeys(encryption: Encryption, signal: AbortSignal): Promise<void> {
    const trial = new RecordCodec({ codec: this.#codec, encryption, hasReader: this.#backend.reader !== undefined });
    // A batch that fails is read from the log later, with the new keys.
    const flush = () => this.#submit(() => undefined, signal).catch(() => undefined);
    return changeKeys(encryption, { ...this.#core, trial, snapshot: this.snapshot(), flush, signal });
  }

  /** Resolves when each sound record is in the index under today's terms, with the number that were not. */
  reindex(signal: AbortSignal): Promise<number> {
    return reindex(
      {
        ...this.#core,
        snapshot: () => this.snapshot(),
        load: (entry) => this.load(entry, signal, { keep: false }),
        transact: (run, keys) => this.#transact(run, { signal, keys }),
      },
      signal,
    );
  }

  /**
   * Skips the revisions that were issued and lost, if the backend's data was put back from a copy. Nothing shows that
   * it was, so call this before the first write. Watches and snapshots at the revisions that it kept go on. If it fails,
   * writes get 503 until a retry succeeds. From then on the Store also jumps after each outage of a shared backend.
   */
  async jumpAhead(): Promise<void> {
    if (this.#closing) throw storeClosed();
    await this.#core.follower.jumpAhead();
  }

  /** Jumps past every revision that this store, or any other, has issued. Clients that hold one get 410, and relist. */
  async startEpoch(): Promise<void> {
    if (this.#closing) throw storeClosed();
    await this.#core.follower.startEpoch();
  }

  /** Finishes the queued writes, ends watches with 503, and closes the backend. */
  close(): Promise<void> {
    return (this.#closing ??= this.#shutDown());
  }

  get #cache(): Cache {
    return this.#core.follower.cache;
  }

  get #room(): Room {
    const { namespaceQuotaBytes } = this.#core.limits;
    return { quotaBytes: this.usage.quotaBytes, namespaceQuotaBytes, isDiskFull: this.#backend.isFull?.() ?? false };
  }

  async #transact<T>(run: (tx: DraftTransaction) => T, options: TransactOptions): Promise<T> {
    const { signal, dryRun = false, keys = [] } = options;
    if (this.#closing) throw storeClosed();
    const pins = this.#objects.newPins();
    try {
      const needed = keys.filter((key) => !pins.isNeedless(key));
      if (needed.length > 0) await Promise.all(needed.map((key) => pins.add(key, { withBody: false }, signal)));
      for (let misses = 0; ; misses++) {
        try {
          return await (dryRun ? this.#dryRun(run, signal) : this.#submit(run, signal));
        } catch (error) {
          if (!(error instanceof Miss)) throw error;
          if (misses === MAX_MISSES)
            throw new Error(`a transaction may read ${MAX_MISSES} objects at most`, { cause: error });
          const { missing } = error;
          const from = { cache: this.#cache, rows: this.#rows, objects: this.#objects, records: this.#core.records };
          if ('key' in missing) await pins.add(missing.key, missing, signal);
          else await loadMatches(pins.addSearch(missing), from, signal);
        }
      }
    } finally {
      pins.release();
    }
  }

  #submit<T>(run: (tx: DraftTransaction) => T, signal: AbortSignal): Promise<T> {
    if (this.#closing) throw storeClosed();
    return this.#writeQueue.submit(run, signal);
  }

  async #dryRun<T>(run: (tx: DraftTransaction) => T, signal: AbortSignal): Promise<T> {
    await this.refresh(signal);
    if (signal.aborted) throw cancelled(signal);
    return new Draft(this.#cache, this.#core.records, { room: this.#room, dryRun: true }).run(run);
  }

  async #shutDown(): Promise<void> {
    const { follower, retention, advanced } = this.#core;
    await this.#writeQueue.idle();
    await this.#loader?.stop();
    await follower.stop();
    this.#cache.endWatches(storeClosed);
    advanced.wakeAll();
    await retention.stop();
    await this.#backend.close();
  }
}
