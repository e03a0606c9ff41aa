import { untilAborted } from '../../machinery/abort.js';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../../machinery/logger.js';

/** Audit events that wait to be written. Some 30,000 ordinary ones: seconds of full load on a disk that has stopped. */
const MAX_QUEUED_BYTES = 32 * 1024 * 1024;
/** How long a stopping server waits for its audit events, so that a stuck disk does not use up the grace period. */
const MAX_FLUSH_MS = 5_000;
const RETRY_MS = 500;

/** Where the lines go. It is given one batch at a time. */
export interface Sink {
  write(lines: readonly Buffer[]): Promise<void>;
  close(): Promise<void>;
}

/**
 * Writes lines in order, and keeps each until the sink has taken it. Its bound is kept by asking `admit` before each
 * request, so it holds MAX_QUEUED_BYTES, one line of any length, and the last events of the requests in progress.
 */
export class EventQueue {
  readonly #sink: Sink;
  readonly #log: Logger;
  readonly #onLost: () => void;
  #waiting: Buffer[] = [];
  #bytes = 0;
  /** Of the lines that are kept. The event of one large object must not get other requests refused. */
  #longestBytes = 0;
  #draining: Promise<void> | undefined;
  #isFailing = false;
  #lost = 0;
  #isClosed = false;

  constructor(sink: Sink, log: Logger, onLost: () => void) {
    this.#sink = sink;
    this.#log = log;
    this.#onLost = onLost;
  }

  /** Whether there is room for the events of one more request. If not, it counts as one lost event. */
  admit(): boolean {
    if (this.#bytes - this.#longestBytes < MAX_QUEUED_BYTES) return true;
    this.#lose('the audit log does not keep up');
    return false;
  }

  push(line: Buffer): void {
    if (this.#isClosed) {
      this.#lose('the audit log is closed');
      return;
    }
    this.#waiting.push(line);
    this.#bytes += line.length;
    this.#longestBytes = Math.max(this.#longestBytes, line.length);
    this.#draining ??= this.#drain();
  }

  async close(): Promise<void> {
    if (this.#draining) await untilAborted(this.#draining, AbortSignal.timeout(MAX_FLUSH_MS));
    this.#isClosed = true;
    if (this.#draining === undefined) await this.#sink.close();
    else this.#log.error({ bytes: this.#bytes }, 'stopping with audit events unwritten');
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0 && !this.#isClosed) {
      const batch = this.#waiting.splice(0);
      if (await this.#write(batch)) continue;
      this.#waiting = batch.concat(this.#waiting);
      await sleep(RETRY_MS);
    }
    this.#draining = undefined;
  }

  /** Logs once at the start of an outage, and once at its end. */
  async #write(lines: readonly Buffer[]): Promise<boolean> {
    try {
      await this.#sink.write(lines);
    } catch (err) {
      if (!this.#isFailing) this.#log.error({ err }, 'cannot write the audit log');
      this.#isFailing = true;
      return false;
    }
    for (const line of lines) this.#bytes -= line.length;
    this.#longestBytes = this.#waiting.reduce((longest, { length }) => Math.max(longest, length), 0);
    if (this.#isFailing || this.#lost > 0) this.#log.warn({ lost: this.#lost }, 'writing audit events again');
    this.#isFailing = false;
    this.#lost = 0;
    return true;
  }

  #lose(why: string): void {
    if (this.#lost++ === 0) this.#log.error({ why }, 'losing audit events');
    this.#onLost();
  }
}
