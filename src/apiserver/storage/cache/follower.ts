import type { Logger } from '../../../machinery/logger.js';
import { newPosition, samePosition, startOf, type Backend, type Batch } from '../backends/backend.js';
import type { Found } from '../backends/reader.js';
import { jumpFrom, revisionBeyond } from '../backends/revision-jump.js';
import { backendUnavailable, revisionTooOld } from '../errors.js';
import type { Cache } from './cache.js';

interface FollowerOptions {
  readonly backend: Backend;
  readonly log: Logger;
  readonly pollIntervalMs: number;
  readonly load: () => Promise<Cache>;
  readonly onReload: () => void;
}

/** A process that missed this many polls was frozen, and may have slept through an outage. */
const MAX_MISSED_POLLS = 5;

/** A read fails once when its connection was lost, and is then out of step once when the backend went back in time. */
const READ_ATTEMPTS = 3;

const ignore = (): void => undefined;

/** Keeps a cache in step with what others wrote, and with a write of its own whose outcome is unknown. */
export class Follower {
  readonly #options: FollowerOptions;
  readonly #poll: NodeJS.Timeout;
  #cache: Cache;
  /** Resolves when the last query asked for has ended, either way. */
  #idle = Promise.resolve();
  #nextQuery: Promise<void> | undefined;
  /** Counts the appends that the cache may lack, and how many of them a later read of the log has covered. */
  readonly #staleMarks = { set: 0, cleared: 0 };
  #failing = false;
  #stopped = false;
  #heardAtMs = performance.now();
  /** Counts the times that the data may have been put back unseen. Undefined until `jumpAhead` is first called. */
  #outages: { seen: number; jumped: number } | undefined;
  #jumping: Promise<void> | undefined;
  #jumpFailed = false;

  constructor(cache: Cache, options: FollowerOptions) {
    this.#cache = cache;
    this.#options = options;
    this.#poll = setInterval(() => this.#onPoll(), options.pollIntervalMs).unref();
    options.backend.onAdvance?.(() => this.wake());
  }

  get cache(): Cache {
    return this.#cache;
  }

  get mayBeBehind(): boolean {
    return this.#options.backend.shared || this.#staleMarks.cleared < this.#staleMarks.set;
  }

  /** Whether the last query failed. */
  get isFailing(): boolean {
    return this.#failing;
  }

  /** Whether the last jump failed. One follows each failed append on a shared backend, and is retried at each poll. */
  get cannotWrite(): boolean {
    return this.#jumpFailed;
  }

  /** While true, the revisions after the head may have been issued already, so nothing may be written. */
  get isJumpDue(): boolean {
    return this.#outages !== undefined && (this.#outages.jumped < this.#outages.seen || this.#hasSlept);
  }

  /** Jumps now, and from here on after each outage of a shared backend, during which others may have written. */
  jumpAhead(): Promise<void> {
    (this.#outages ??= { seen: 0, jumped: 0 }).seen++;
    return this.catchUpToWrite();
  }

  /** Expires every revision issued so far. */
  async startEpoch(): Promise<void> {
    await this.catchUp();
    try {
      await startEpochAfter(this.#options.backend, this.#cache, this.#cache.position.revision);
    } catch (error) {
      this.markStale();
      throw error;
    }
  }

  /** Catches up, and makes the jump if one is due. */
  async catchUpToWrite(): Promise<void> {
    await this.catchUp();
    if (this.isJumpDue && !this.#stopped)
      await (this.#jumping ??= this.#jump().finally(() => (this.#jumping = undefined)));
  }

  /** Resolves when the cache holds all that was committed before the call. */
  catchUp(): Promise<void> {
    // A query in flight may have read the head before a write that the caller already knows of.
    if (!this.#nextQuery) {
      this.#nextQuery = this.#idle.then(() => {
        this.#nextQuery = undefined;
        return this.#query();
      });
      this.#idle = this.#nextQuery.catch(ignore);
    }
    return this.#nextQuery;
  }

  /**
   * Reads from the backend, and resolves once the cache has reached the position of that read. So the answer belongs to
   * the cache's history, and whatever has changed since the call began is known. Rejects with 503.
   */
  async confirmed<T>(read: () => Promise<Found<T>>): Promise<T> {
    let failure: unknown = new Error('the backend answered from another history');
    for (let attempt = 0; attempt < READ_ATTEMPTS && !this.#stopped; attempt++) {
      const cache = this.#cache;
      const asked = cache.position;
      const answer = await read().catch((error: unknown) => void (failure = error));
      const isConfirmed = () =>
        answer && cache === this.#cache && answer.at.revision >= asked.revision && cache.hasPassed(answer.at);
      if (!isConfirmed()) await this.catchUp();
      if (answer && isConfirmed()) return answer.found;
    }
    throw backendUnavailable(failure);
  }

  /** Catches up in the background, if there may be a need. */
  wake(): void {
    if (this.mayBeBehind && !this.#stopped) this.catchUp().catch(ignore);
  }

  /** After a failed append, only the log can tell what the state is. */
  markStale(): void {
    this.#staleMarks.set++;
    this.#noteOutage();
    this.wake();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearInterval(this.#poll);
    await this.#jumping?.catch(ignore);
    await this.#idle;
  }

  get #hasSlept(): boolean {
    const { backend, pollIntervalMs } = this.#options;
    return backend.shared && performance.now() - this.#heardAtMs > MAX_MISSED_POLLS * pollIntervalMs;
  }

  #noteOutage(): void {
    if (this.#outages && this.#options.backend.shared) this.#outages.seen++;
  }

  #onPoll(): void {
    if (this.isJumpDue) this.catchUpToWrite().catch(ignore);
    else this.wake();
  }

  async #jump(): Promise<void> {
    const { backend, log } = this.#options;
    const outages = this.#outages?.seen ?? 0;
    try {
      await backend.append(Number.MAX_SAFE_INTEGER, ({ head }) => jumpFrom(head));
    } catch (err) {
      if (!this.#jumpFailed) log.error({ err }, 'cannot write to the storage backend');
      this.#jumpFailed = true;
      throw backendUnavailable(err);
    } finally {
      this.#staleMarks.set++;
    }
    this.#jumpFailed = false;
    if (this.#outages) this.#outages.jumped = outages;
    await this.catchUp();
  }

  async #query(): Promise<void> {
    const { log } = this.#options;
    const staleMarks = this.#staleMarks.set;
    try {
      await this.#readToHead();
    } catch (err) {
      if (!this.#failing) log.error({ err }, 'cannot read from the storage backend');
      this.#failing = true;
      this.#noteOutage();
      throw backendUnavailable(err);
    }
    if (this.#failing) log.info({}, 'the storage backend is back');
    this.#failing = false;
    if (this.#hasSlept) this.#noteOutage();
    this.#heardAtMs = performance.now();
    this.#staleMarks.cleared = staleMarks;
  }

  // The write queue moves the cache too, while a read is in flight.
  async #readToHead(): Promise<void> {
    for (;;) {
      const cache = this.#cache;
      const asked = cache.position;
      const page = await this.#options.backend.read(asked.revision);
      const start = startOf(page);
      if (samePosition(start, asked)) {
        cache.apply(page.batches);
        if (samePosition(cache.position, page.head) || cache.position.revision > page.head.revision) return;
      } else if (samePosition(cache.position, asked)) {
        const fields = { cached: asked, head: page.head };
        if (start.revision > asked.revision) this.#options.log.warn(fields, 'fell behind the storage log; reloading');
        else this.#options.log.error(fields, 'the storage backend lost writes that it had committed; reloading');
        await this.#reload();
      }
    }
  }

  /** The new cache is shown only when it is ahead of the old, so that revisions never go back. */
  async #reload(): Promise<void> {
    const stale = this.#cache;
    const fresh = await this.#options.load();
    await startEpochAfter(this.#options.backend, fresh, stale.position.revision);
    this.#cache = fresh;
    stale.endWatches((revision) => revisionTooOld(revision, fresh.historyStart));
    this.#options.onReload();
  }
}

/**
 * Makes sure that `cache` answers for no revision up to `issuedRevision`: they may have named other writes, in a
 * history that the backend has lost. Unless another server has seen to that already, it starts a new epoch.
 */
async function startEpochAfter(backend: Backend, cache: Cache, issuedRevision: number): Promise<void> {
  while (cache.historyStart <= issuedRevision) {
    const appended: Batch[] = [];
    await backend.append(cache.position.revision, (missed) => {
      if (!samePosition(startOf(missed), cache.position)) throw new Error('the log moved on while it was being loaded');
      cache.apply(missed.batches);
      if (!samePosition(cache.position, missed.head) || cache.historyStart > issuedRevision) return undefined;
      // Other servers may have issued revisions that this one never saw.
      const revision = revisionBeyond(Math.max(issuedRevision, missed.head.revision));
      appended.push({ parent: missed.head, position: newPosition(revision), changes: [] });
      return appended[0];
    });
    cache.apply(appended);
  }
}
