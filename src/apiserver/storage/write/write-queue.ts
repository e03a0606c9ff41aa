import { setImmediate } from 'node:timers/promises';
import { tooManyRequests, type StatusError } from '../../../machinery/errors/status.js';
import type { Logger } from '../../../machinery/logger.js';
import { samePosition, type Backend, type Batch } from '../backends/backend.js';
import type { Follower } from '../cache/follower.js';
import { backendUnavailable, cancelled, outcomeUnknown } from '../errors.js';
import type { StoreLimits } from '../limits.js';
import { Miss, type Draft, type DraftTransaction } from './draft.js';

interface WriteQueueOptions {
  readonly backend: Backend;
  readonly follower: Follower;
  /** On top of the cache as it is then. */
  readonly newDraft: () => Draft;
  readonly limits: StoreLimits;
  readonly log: Logger;
}

type Outcome<T> = { readonly result: T } | { readonly error: unknown };

interface QueuedTransaction {
  /** Runs the transaction, and gives the function that tells its caller how it went. */
  runIn(draft: Draft): () => void;
  fail(error: StatusError): void;
}

/** A batch that has been built, and the answers that are held back until it is durable. */
interface PendingCommit {
  readonly draft: Draft;
  readonly batch: Batch | undefined;
  readonly members: readonly { queued: QueuedTransaction; answer: () => void; wrote: boolean }[];
}

/**
 * Group commit. Transactions queue up while one batch is being written, and then go into the next batch together, so
 * that they share one sync. Each is answered only when its batch is durable.
 */
export class WriteQueue {
  readonly #options: WriteQueueOptions;
  readonly #queue = new Set<QueuedTransaction>();
  #draining: Promise<void> | undefined;
  #wasFull = false;

  constructor(options: WriteQueueOptions) {
    this.#options = options;
  }

  async submit<T>(run: (tx: DraftTransaction) => T, signal: AbortSignal): Promise<T> {
    if (signal.aborted) throw cancelled(signal);
    if (this.#queue.size >= this.#options.limits.maxQueuedTransactions) {
      throw tooManyRequests('too many writes are waiting for the storage backend');
    }
    const outcome = await new Promise<Outcome<T>>((resolve, reject) => {
      const leaveQueue = (): void => {
        this.#queue.delete(queued);
        signal.removeEventListener('abort', abandon);
      };
      const abandon = (): void => queued.fail(cancelled(signal));
      const queued: QueuedTransaction = {
        runIn(draft) {
          leaveQueue();
          try {
            const result = draft.run(run);
            return () => resolve({ result });
          } catch (error) {
            // It has seen nothing that counts, so it need not wait for the batch.
            if (error instanceof Miss) resolve({ error });
            return () => resolve({ error });
          }
        },
        fail(error) {
          leaveQueue();
          reject(error);
        },
      };
      signal.addEventListener('abort', abandon);
      this.#queue.add(queued);
      this.#draining ??= this.#drain();
    });
    if ('error' in outcome) throw outcome.error;
    return outcome.result;
  }

  /** Resolves when every transaction submitted has been answered. */
  async idle(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    do {
      // Requests that have already arrived get to join this batch.
      await setImmediate();
      if (this.#queue.size > 0) await this.#commit();
    } while (this.#queue.size > 0);
    this.#draining = undefined;
  }

  async #commit(): Promise<void> {
    const { backend, follower, log } = this.#options;
    const attempt: { pending?: PendingCommit } = {};
    try {
      // The backend calls back under its lock, with what other servers wrote since the cache last moved.
      await backend.append(follower.cache.position.revision, (missed) => {
        follower.cache.apply(missed.batches);
        const isCurrent = samePosition(follower.cache.position, missed.head) && !follower.isJumpDue;
        if (isCurrent) attempt.pending = this.#buildBatch();
        return attempt.pending?.batch;
      });
    } catch (err) {
      log.error({ err }, 'cannot write to the storage backend');
      follower.markStale();
      // A refusal or a no-op may rest on a write of the same batch, so it is not given either.
      if (!attempt.pending) this.#failQueue(backendUnavailable(err));
      for (const { queued, wrote } of attempt.pending?.members ?? []) {
        queued.fail(wrote ? outcomeUnknown(err) : backendUnavailable(err));
      }
      return;
    }

    this.#logFullness();
    if (attempt.pending) {
      const { draft, batch, members } = attempt.pending;
      if (batch) draft.publishTo(follower.cache, batch.position);
      for (const { answer } of members) answer();
    } else {
      // The cache is far behind, or on a lost history. Putting that right takes too long to hold the lock for.
      await follower.catchUpToWrite().catch((error: unknown) => this.#failQueue(backendUnavailable(error)));
    }
  }

  #buildBatch(): PendingCommit {
    const { newDraft, limits } = this.#options;
    const draft = newDraft();
    const members = [];
    for (const queued of this.#queue) {
      const bytesBefore = draft.bytes;
      const answer = queued.runIn(draft);
      members.push({ queued, answer, wrote: draft.bytes > bytesBefore });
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
    for (const queued of this.#queue) queued.fail(error);
  }
}
