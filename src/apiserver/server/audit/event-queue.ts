import { once } from 'node:events';
import type { Logger } from '../../machinery/logger.js';

/** Some 30,000 ordinary events: seconds of full load on a disk that has stopped. */
const MAX_QUEUED_BYTES = 32 * 1024 * 1024;
/** A destination that is stuck must not use up the pod's grace period. */
const MAX_FLUSH_MS = 5_000;

/** Where the lines go. It is given one batch at a time. */
export interface Sink {
  write(lines: readonly Buffer[]): Promise<void>;
  close(): Promise<void>;
}

/** Stands between requests and the sink, so that no request waits for it or fails with it. */
export class EventQueue {
  readonly #sink: Sink;
  readonly #log: Logger;
  readonly #onLost: () => void;
  readonly #waiting: Buffer[] = [];
  #bytes = 0;
  #draining: Promise<void> | undefined;
  #lost = 0;
  #isClosed = false;

  constructor(sink: Sink, log: Logger, onLost: () => void) {
    this.#sink = sink;
    this.#log = log;
    this.#onLost = onLost;
  }

  push(line: Buffer): void {
    if (this.#isClosed) this.#lose(1, 'the audit log is closed');
    else if (this.#bytes + line.length > MAX_QUEUED_BYTES) this.#lose(1, 'the audit log does not keep up');
    else {
      this.#waiting.push(line);
      this.#bytes += line.length;
      this.#draining ??= this.#drain();
    }
  }

  async close(): Promise<void> {
    await Promise.race([this.#draining, once(AbortSignal.timeout(MAX_FLUSH_MS), 'abort')]);
    this.#isClosed = true;
    if (this.#draining === undefined) await this.#sink.close();
    else this.#log.error({ bytes: this.#bytes }, 'stopping with audit events unwritten');
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.splice(0);
      await this.#sink.write(batch).then(
        () => this.#recover(),
        (error: unknown) => this.#lose(batch.length, error),
      );
      for (const line of batch) this.#bytes -= line.length;
    }
    this.#draining = undefined;
  }

  /** Logs once for each outage, and counts each event. */
  #lose(events: number, err: unknown): void {
    if (this.#lost === 0) this.#log.error({ err }, 'losing audit events');
    this.#lost += events;
    for (let i = 0; i < events; i++) this.#onLost();
  }

  #recover(): void {
    if (this.#lost > 0) this.#log.warn({ lost: this.#lost }, 'writing audit events again');
    this.#lost = 0;
  }
}
