import { setImmediate as nextTurn } from 'node:timers/promises';
import { tooManyRequests, type StatusError } from '../../../machinery/errors/status.js';
import type { Logger } from '../../../machinery/logger.js';
import { samePosition, type Backend, type Batch } from '../backends/backend.js';
import type { Follower } from '../cache/follower.js';
import { backendUnavailable, cancelled, diskFull, outcomeUnknown } from '../errors.js';
import type { StoreLimits } from '../limits.js';
import type { StoreCodec, Transaction } from '../types.js';
import { Draft } from './draft.js';

interface LaneOptions {
  readonly backend: Backend;
  readonly follower: Follower;
  readonly codec: StoreCodec;
  readonly limits: StoreLimits;
  readonly log: Logger;
}

type Outcome<T> = { readonly result: T } | { readonly refusal: unknown };

interface Waiting {
  /** Runs the transaction, and gives the function that tells its caller how it went. */
  runIn(draft: Draft): () => void;
  fail(error: StatusError): void;
}

/** A batch that has been built, and the answers that are held back until it is durable. */
interface Proposal {
  readonly draft: Draft;
  readonly batch: Batch | undefined;
  readonly members: readonly { waiting: Waiting; answer: () => void; wrote: boolean }[];
}

/** Room for a deletionTimestamp, finalizers and a last status. */
const MAX_DELETION_GROWTH_BYTES = 16 * 1024;

/** On a full disk: refuses a transaction that adds to the store, unless that is a small step towards a deletion. */
const unlessGrowing =
  <T>(run: (tx: Transaction) => T) =>
  (tx: Transaction): T => {
    const sizeAt = (key: string): number => tx.get(key)?.bytes.length ?? 0;
    let spareBytes = 0;
    const result = run({
      ...tx,
      put(key, object, purpose) {
        spareBytes += sizeAt(key) + (purpose === undefined ? 0 : MAX_DELETION_GROWTH_BYTES);
        const stored = tx.put(key, object, purpose);
        spareBytes -= stored.bytes.length;
        return stored;
      },
      delete(key) {
        spareBytes += sizeAt(key);
        tx.delete(key);
      },
    });
    if (spareBytes < 0) throw diskFull();
    return result;
  };

/** Commits one batch at a time, each with the transactions that gathered during the last. */
export class CommitLane {
  readonly #options: LaneOptions;
  readonly #queue = new Set<Waiting>();
  #draining: Promise<void> | undefined;
  #wasFull = false;

  constructor(options: LaneOptions) {
    this.#options = options;
  }

  async submit<T>(run: (tx: Transaction) => T, signal: AbortSignal): Promise<T> {
    const { backend } = this.#options;
    if (signal.aborted) throw cancelled(signal);
    if (this.#queue.size >= this.#options.limits.maxQueuedTransactions) {
      throw tooManyRequests('too many writes are waiting for the storage backend');
    }
    const outcome = await new Promise<Outcome<T>>((resolve, reject) => {
      const leaveQueue = (): void => {
        this.#queue.delete(waiting);
        signal.removeEventListener('abort', abandon);
      };
      const abandon = (): void => waiting.fail(cancelled(signal));
      const waiting: Waiting = {
        runIn(draft) {
          leaveQueue();
          try {
            const result = draft.run(backend.isFull?.() ? unlessGrowing(run) : run);
            return () => resolve({ result });
          } catch (refusal) {
            return () => resolve({ refusal });
          }
        },
        fail(error) {
          leaveQueue();
          reject(error);
        },
      };
      signal.addEventListener('abort', abandon);
      this.#queue.add(waiting);
      this.#draining ??= this.#drain();
    });
    if ('refusal' in outcome) throw outcome.refusal;
    return outcome.result;
  }

  /** Resolves when every transaction submitted has been answered. */
  async idle(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    do {
      // Requests that have already arrived get to join this batch.
      await nextTurn();
      if (this.#queue.size > 0) await this.#commit();
    } while (this.#queue.size > 0);
    this.#draining = undefined;
  }

  async #commit(): Promise<void> {
    const { backend, follower, log } = this.#options;
    const attempt: { proposal?: Proposal } = {};
    try {
      await backend.append(follower.cache.position.revision, (missed) => {
        follower.cache.absorb(missed.batches);
        const isCurrent = samePosition(follower.cache.position, missed.head) && !follower.isJumpDue;
        if (isCurrent) attempt.proposal = this.#propose();
        return attempt.proposal?.batch;
      });
    } catch (err) {
      log.error({ err }, 'cannot write to the storage backend');
      follower.doubt();
      // A refusal or a no-op may rest on a write of the same batch, so it is not given either.
      if (!attempt.proposal) this.#failQueue(backendUnavailable(err));
      for (const { waiting, wrote } of attempt.proposal?.members ?? []) {
        waiting.fail(wrote ? outcomeUnknown(err) : backendUnavailable(err));
      }
      return;
    }

    this.#logFullness();
    if (attempt.proposal) {
      const { draft, batch, members } = attempt.proposal;
      if (batch) draft.publishTo(follower.cache, batch.position);
      for (const { answer } of members) answer();
    } else {
      // The cache is far behind, or on a lost history. Putting that right takes too long to hold the lock for.
      await follower.catchUpToWrite().catch((error: unknown) => this.#failQueue(backendUnavailable(error)));
    }
  }

  #propose(): Proposal {
    const { follower, codec, limits } = this.#options;
    const draft = new Draft(follower.cache, codec, limits);
    const members = [];
    for (const waiting of this.#queue) {
      const bytesBefore = draft.bytes;
      const answer = waiting.runIn(draft);
      members.push({ waiting, answer, wrote: draft.bytes > bytesBefore });
      if (members.length >= limits.maxBatchTransactions || draft.bytes >= limits.maxBatchBytes) break;
    }
    return { draft, batch: draft.toBatch(), members };
  }

  #logFullness(): void {
    const { backend, log } = this.#options;
    const isFull = backend.isFull?.() ?? false;
    if (isFull && !this.#wasFull) log.error({}, "the store's disk is full; refusing writes that need more space");
    if (!isFull && this.#wasFull) log.info({}, "the store's disk has room again");
    this.#wasFull = isFull;
  }

  #failQueue(error: StatusError): void {
    for (const waiting of this.#queue) waiting.fail(error);
  }
}
