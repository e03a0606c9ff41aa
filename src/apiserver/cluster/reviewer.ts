import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { ApiError, hasCode, TimeoutError } from '../../client/api-error.js';
import { askedDelayMs, delayMs, type Backoff } from '../../client/backoff.js';
import type { ClusterClient } from '../../client/cluster-client.js';
import { abortable } from '../../machinery/abort.js';
import { tooManyRequests } from '../../machinery/errors/status.js';
import { isRecord, valueAt } from '../../machinery/json.js';
import type { Logger } from '../../machinery/logger.js';
import { ifThrottled } from './throttled.js';

/** One kind of question that kube-apiserver answers in the status of an object that it does not store. */
export interface ReviewType<Answer> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  /** Distinct questions that may await their answers at once. Any more get 429. */
  readonly maxPending: number;
  /** Whether a spec is a credential, of which the cache may keep only a digest. */
  readonly isSecret: boolean;
  /** Throws if the status makes no sense. */
  readonly readStatus: (status: unknown) => Answer;
  readonly mayCache: (answer: Answer) => boolean;
}

export interface ReviewerOptions {
  readonly client: ClusterClient;
  readonly log: Logger;
  /** Stops every review in progress. */
  readonly signal: AbortSignal;
  readonly timing?: ReviewTiming;
}

export interface ReviewTiming {
  readonly attemptTimeoutMs: number;
  readonly backoff: Backoff;
  readonly clock: { now(): number };
}

// The times, attempts and entries are those of a Go extension server, so a revoked role lapses here as it does there.
const DEFAULT_TIMING: ReviewTiming = {
  attemptTimeoutMs: 10_000,
  backoff: { firstDelayMs: 500, factor: 1.5, maxDelayMs: 5000 },
  clock: performance,
};
/** Tries at a TokenReview or SubjectAccessReview that fails for a passing reason. */
const MAX_ATTEMPTS = 5;
const CACHE_TTL_MS = 10_000;
/** Cached answers to each kind of review. */
const MAX_CACHE_ENTRIES = 8192;
/** The size of that cache, keys and answers together. Only tokens with hundreds of groups come near it. */
const MAX_CACHE_CHARACTERS = 32 << 20;
/** A key in that cache. A longer one is kept as its digest, so that long names and selectors cannot fill the memory. */
const MAX_PLAIN_KEY_CHARACTERS = 2048;
/** While the cluster is down every request fails alike, and one line says it all. */
const LOG_INTERVAL_MS = 10_000;

/** Asks for reviews of one type: each distinct question once at a time, with retries, and its answer cached. */
export class Reviewer<Answer extends object> {
  readonly #type: ReviewType<Answer>;
  readonly #options: ReviewerOptions;
  readonly #timing: ReviewTiming;
  readonly #answers: LRUCache<string, Answer>;
  readonly #pending = new Map<string, Promise<Answer>>();
  readonly #shares = new Shares();
  #quietUntilMs = 0;

  constructor(type: ReviewType<Answer>, options: ReviewerOptions) {
    this.#type = type;
    this.#options = options;
    this.#timing = options.timing ?? DEFAULT_TIMING;
    this.#answers = new LRUCache({
      max: MAX_CACHE_ENTRIES,
      maxSize: MAX_CACHE_CHARACTERS,
      sizeCalculation: (answer, key) => key.length + JSON.stringify(answer).length,
      ttl: CACHE_TTL_MS,
      // Any other resolution sets a timer on look-ups.
      ttlResolution: 0,
      perf: this.#timing.clock,
    });
    setMaxListeners(0, options.signal);
  }

  /**
   * A cached answer comes with no promise. `signal` ends this caller's wait, and not the call that others share.
   * A new call counts against each of `shares` until it ends, whether or not its caller stays.
   */
  review(spec: object, signal: AbortSignal, shares: readonly Share[] = []): Answer | Promise<Answer> {
    const key = this.#keyOf(spec);
    return this.#answers.get(key) ?? abortable(this.#pending.get(key) ?? this.#begin(key, spec, shares), signal);
  }

  #keyOf(spec: object): string {
    const json = JSON.stringify(spec);
    if (!this.#type.isSecret && json.length <= MAX_PLAIN_KEY_CHARACTERS) return json;
    return createHash('sha256').update(json).digest('base64');
  }

  #begin(key: string, spec: object, shares: readonly Share[]): Promise<Answer> {
    if (this.#pending.size >= this.#type.maxPending || !this.#shares.take(shares)) {
      return Promise.reject(tooManyRequests(`too many ${this.#type.kind}s are in progress, please try again later`));
    }
    const answer = this.#ask(key, spec).finally(() => {
      this.#pending.delete(key);
      this.#shares.release(shares);
    });
    this.#pending.set(key, answer);
    return answer;
  }

  async #ask(key: string, spec: object): Promise<Answer> {
    try {
      const status = valueAt(await this.#post(spec), ['status']);
      if (!isRecord(status)) throw new Error(`the ${this.#type.kind} came back with no status`);
      const answer = this.#type.readStatus(status);
      if (this.#type.mayCache(answer)) this.#answers.set(key, answer);
      return answer;
    } catch (error) {
      this.#logFailure(error);
      throw ifThrottled(error) ?? error;
    }
  }

  async #post(spec: object): Promise<unknown> {
    const { apiVersion, kind, plural } = this.#type;
    const { client, signal } = this.#options;
    const { attemptTimeoutMs: timeoutMs, backoff } = this.#timing;
    const path = `/apis/${apiVersion}/${plural}`;
    for (let attempt = 1; ; attempt++) {
      try {
        return await client.send({ method: 'POST', path, body: { apiVersion, kind, spec }, timeoutMs, signal });
      } catch (error) {
        if (attempt === MAX_ATTEMPTS || !isTransient(error)) throw error;
        await sleep(Math.max(delayMs(backoff, attempt), askedDelayMs(error)), undefined, { signal });
      }
    }
  }

  #logFailure(err: unknown): void {
    const { log, signal } = this.#options;
    const nowMs = this.#timing.clock.now();
    if (signal.aborted || nowMs < this.#quietUntilMs) return;
    this.#quietUntilMs = nowMs + LOG_INTERVAL_MS;
    log.error(
      { err, review: this.#type.kind },
      hasCode(err, 403)
        ? 'this server may not ask for reviews: kubectl create clusterrolebinding NAME --clusterrole=system:auth-delegator --serviceaccount=NAMESPACE:ACCOUNT'
        : 'a review failed, so the requests that need one are refused',
    );
  }
}

function isTransient(error: unknown): boolean {
  if (error instanceof ApiError) return [429, 500, 504].includes(error.code) || error.retryAfterSeconds !== undefined;
  const code = valueAt(error, ['code']);
  return error instanceof TimeoutError || code === 'ECONNRESET' || code === 'EPIPE';
}

/** How many places one holder, such as a connection or an address, may have at once. */
export interface Share {
  readonly holder: unknown;
  readonly max: number;
}

/** Counts the places in use. A holder with none is forgotten. */
class Shares {
  readonly #used = new Map<unknown, number>();

  /** Takes a place in each share or, if any of them is full, in none. */
  take(shares: readonly Share[]): boolean {
    if (shares.some(({ holder, max }) => this.#usedBy(holder) >= max)) return false;
    for (const { holder } of shares) this.#used.set(holder, this.#usedBy(holder) + 1);
    return true;
  }

  release(shares: readonly Share[]): void {
    for (const { holder } of shares) {
      const left = this.#usedBy(holder) - 1;
      if (left > 0) this.#used.set(holder, left);
      else this.#used.delete(holder);
    }
  }

  #usedBy(holder: unknown): number {
    return this.#used.get(holder) ?? 0;
  }
}
