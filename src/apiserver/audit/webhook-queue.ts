import { setTimeout as sleep } from 'node:timers/promises';
import { askedDelayMs, delayMs } from '../../client/backoff.js';
import { untilAborted } from '../../machinery/abort.js';
import type { Logger } from '../../machinery/logger.js';

/** Audit events that wait for the webhook or are on their way to it. The last one taken may go past this. */
const MAX_HELD_BYTES = 64 * 1024 * 1024;
/** Calls to the audit webhook at once, with those that wait to be retried. */
const MAX_CALLS = 4;
/** Tries at sending one batch of audit events, as in kube-apiserver. */
const MAX_ATTEMPTS = 5;
/** The wait between two such tries, before jitter. */
const MAX_BACKOFF_MS = 10 * 60_000;
/** How long a stopping server goes on calling the audit webhook. */
const MAX_FLUSH_MS = 5_000;
const FLUSH_RETRY_MS = 500;

export interface Batching {
  /** The events that may wait. One more is lost. */
  readonly bufferSize: number;
  /** A batch goes once it has this many events or bytes, or its first event has waited this long. */
  readonly maxEvents: number;
  readonly maxBytes: number;
  readonly maxWaitMs: number;
  readonly throttle: { readonly perSecond: number; readonly burst: number } | undefined;
  readonly initialBackoffMs: number;
}

export interface WebhookQueueOptions extends Batching {
  readonly post: (events: readonly Buffer[], signal: AbortSignal) => Promise<void>;
  readonly log: Logger;
  /** Called for each event that is lost. */
  readonly onLost: () => void;
  readonly flushMs?: number;
}

class Batch {
  readonly events: Buffer[] = [];
  bytes = 0;
  isDue = false;
  timer: NodeJS.Timeout | undefined;
  settle: (isDelivered: boolean) => void = () => undefined;
  readonly delivered = new Promise<boolean>((resolve) => (this.settle = resolve));
}

/** Gathers audit events into batches, and sends those with retries. */
export class WebhookQueue {
  readonly #options: WebhookQueueOptions;
  /** Oldest first. Only the last can still grow. */
  readonly #waiting: Batch[] = [];
  readonly #sending = new Set<Batch>();
  readonly #flushing = new AbortController();
  readonly #closed = new AbortController();
  #waitingEvents = 0;
  #heldBytes = 0;
  #tokens: number;
  #filledAtMs = performance.now();
  #throttleTimer: NodeJS.Timeout | undefined;
  #isFailing = false;
  #lost = 0;

  constructor(options: WebhookQueueOptions) {
    this.#options = options;
    this.#tokens = options.throttle?.burst ?? 0;
  }

  /** Resolves to whether the webhook took the event. It never rejects. */
  push(event: Buffer): Promise<boolean> {
    if (this.#closed.signal.aborted) return this.drop('the server has stopped');
    if (this.#waitingEvents >= this.#options.bufferSize || this.#heldBytes >= MAX_HELD_BYTES) {
      return this.drop('the audit webhook does not keep up');
    }
    const batch = this.#batchFor(event);
    batch.events.push(event);
    batch.bytes += event.length;
    this.#waitingEvents++;
    this.#heldBytes += event.length;
    // A buffer that is smaller than a batch must not lose events while the webhook is idle.
    batch.isDue ||= this.#waitingEvents >= Math.min(this.#options.maxEvents, this.#options.bufferSize);
    this.#dispatch();
    return batch.delivered;
  }

  /** Counts an event as lost. The first of a run is logged. */
  drop(why: string): Promise<boolean> {
    this.#lose(1, why);
    return Promise.resolve(false);
  }

  /** Sends what is left at once, and gives up whatever has not arrived in time. */
  async close(): Promise<void> {
    this.#flushing.abort();
    this.#dispatch();
    const delivered = Promise.all([...this.#sending, ...this.#waiting].map((batch) => batch.delivered));
    await untilAborted(delivered, AbortSignal.timeout(this.#options.flushMs ?? MAX_FLUSH_MS));
    this.#closed.abort();
    clearTimeout(this.#throttleTimer);
    for (const batch of this.#waiting.splice(0)) {
      clearTimeout(batch.timer);
      this.#lose(batch.events.length, 'the server has stopped');
      batch.settle(false);
    }
    await delivered;
    if (this.#lost > 0) this.#options.log.error({ lost: this.#lost }, 'stopping with audit events unsent');
  }

  #batchFor(event: Buffer): Batch {
    const { maxEvents, maxBytes, maxWaitMs } = this.#options;
    const last = this.#waiting.at(-1);
    if (last && last.events.length < maxEvents && last.bytes + event.length <= maxBytes) return last;
    if (last) last.isDue = true;
    const batch = new Batch();
    batch.isDue = maxWaitMs === 0 || event.length >= maxBytes;
    if (!batch.isDue) {
      batch.timer = setTimeout(() => {
        batch.isDue = true;
        this.#dispatch();
      }, maxWaitMs);
    }
    this.#waiting.push(batch);
    return batch;
  }

  #dispatch(): void {
    const isFlushing = this.#flushing.signal.aborted;
    for (let [batch] = this.#waiting; batch && this.#sending.size < MAX_CALLS; [batch] = this.#waiting) {
      if (!isFlushing && !(batch.isDue && this.#takeToken())) return;
      this.#waiting.shift();
      this.#waitingEvents -= batch.events.length;
      clearTimeout(batch.timer);
      this.#sending.add(batch);
      void this.#send(batch);
    }
  }

  /** If there is none, it sees to it that `#dispatch` runs when there is. */
  #takeToken(): boolean {
    if (this.#options.throttle === undefined) return true;
    const { perSecond, burst } = this.#options.throttle;
    const nowMs = performance.now();
    this.#tokens = Math.min(this.#tokens + ((nowMs - this.#filledAtMs) * perSecond) / 1000, burst);
    this.#filledAtMs = nowMs;
    if (this.#tokens >= 1) {
      this.#tokens--;
      return true;
    }
    const retry = () => {
      this.#throttleTimer = undefined;
      this.#dispatch();
    };
    this.#throttleTimer ??= setTimeout(retry, ((1 - this.#tokens) * 1000) / perSecond);
    return false;
  }

  async #send(batch: Batch): Promise<void> {
    const isDelivered = await this.#postWithRetries(batch.events);
    if (!isDelivered) this.#lose(batch.events.length, 'the audit webhook did not take them');
    else if (this.#isFailing || this.#lost > 0) {
      this.#options.log.warn({ lost: this.#lost }, 'the audit webhook takes events again');
      [this.#isFailing, this.#lost] = [false, 0];
    }
    this.#sending.delete(batch);
    this.#heldBytes -= batch.bytes;
    batch.settle(isDelivered);
    this.#dispatch();
  }

  /** Any failure is worth another try, since the other choice is to lose the events. */
  async #postWithRetries(events: readonly Buffer[]): Promise<boolean> {
    const { post, log, initialBackoffMs: firstDelayMs } = this.#options;
    const closed = this.#closed.signal;
    for (let attempt = 1; !closed.aborted; attempt++) {
      try {
        await post(events, closed);
        return true;
      } catch (err) {
        if (!this.#isFailing) log.error({ err }, 'cannot send audit events to the webhook');
        this.#isFailing = true;
        if (attempt === MAX_ATTEMPTS) break;
        const backoffMs = delayMs({ firstDelayMs, factor: 1.5, maxDelayMs: MAX_BACKOFF_MS }, attempt);
        const flushing = this.#flushing.signal;
        const waited = flushing.aborted
          ? sleep(Math.min(backoffMs, FLUSH_RETRY_MS), undefined, { signal: closed })
          : sleep(Math.max(backoffMs, askedDelayMs(err)), undefined, { signal: flushing });
        await waited.catch(() => undefined);
      }
    }
    return false;
  }

  #lose(count: number, why: string): void {
    if (this.#lost === 0) this.#options.log.error({ why }, 'losing audit events');
    this.#lost += count;
    for (let left = count; left > 0; left--) this.#options.onLost();
  }
}
