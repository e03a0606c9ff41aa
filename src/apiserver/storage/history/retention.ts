import type { Logger } from '../../../machinery/logger.js';
import type { Backend } from '../backends/backend.js';
import type { StoreLimits } from '../limits.js';
import { historyBytesOf } from '../records/entry.js';
import type { Change } from '../types.js';

/** A compaction costs a commit, so history goes in steps: of this share of the window, or of this much time. */
const STEP = { shareOfWindow: 1 / 16, ms: 1000 };
const CHECK_INTERVAL_MS = 5000;

/** A stretch of the log. */
interface Step {
  readonly startMs: number;
  endMs: number;
  throughRevision: number;
  bytes: number;
  /** What the log held at the start. Its size is not known, and its age counts from then. */
  readonly isInherited: boolean;
}

interface RetentionOptions {
  readonly backend: Backend;
  readonly limits: StoreLimits;
  readonly log: Logger;
  readonly keepsLog: () => boolean;
}

/**
 * Decides how much history the backend's log keeps, and drops the rest. A change stays for `historyMs`, and then for as
 * long as it is among the last `windowBytes`. It goes sooner only if the history would take more room than is left.
 */
export class Retention {
  readonly #backend: Backend;
  readonly #limits: StoreLimits;
  readonly #log: Logger;
  readonly #keepsLog: () => boolean;
  readonly #timer: NodeJS.Timeout;
  /** Oldest first. */
  readonly #steps: Step[] = [];
  #bytes = 0;
  #expiredThrough = 0;
  #isCutShort = false;
  #isDue = false;
  #running: Promise<void> | undefined;
  #isStopped = false;

  constructor({ backend, limits, log, keepsLog }: RetentionOptions) {
    this.#backend = backend;
    this.#limits = limits;
    this.#log = log;
    this.#keepsLog = keepsLog;
    this.#timer = setInterval(() => this.#expire(), CHECK_INTERVAL_MS).unref();
  }

  /** The log is not to be relied on for changes up to this revision. */
  get expiredThrough(): number {
    return this.#expiredThrough;
  }

  get bytes(): number {
    return this.#bytes;
  }

  inherit(throughRevision: number): void {
    const nowMs = performance.now();
    this.#steps.push({ startMs: nowMs, endMs: nowMs, throughRevision, bytes: 0, isInherited: true });
  }

  add(throughRevision: number, changes: readonly Change[]): void {
    const endMs = performance.now();
    const bytes = changes.reduce((sum, change) => sum + historyBytesOf(change), 0);
    this.#bytes += bytes;
    const last = this.#steps.at(-1);
    const maxBytes = this.#limits.windowBytes * STEP.shareOfWindow;
    if (last && !last.isInherited && last.bytes < maxBytes && endMs - last.startMs < STEP.ms) {
      Object.assign(last, { endMs, throughRevision, bytes: last.bytes + bytes });
    } else this.#steps.push({ startMs: endMs, endMs, throughRevision, bytes, isInherited: false });
    this.#expire();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearInterval(this.#timer);
    await this.#running;
  }

  #expire(): void {
    const { historyMs, windowBytes, cacheBytes } = this.#limits;
    // A backend with no reader may well keep its log in memory.
    const roomBytes = this.#backend.freeBytes?.() ?? (this.#backend.reader ? Infinity : cacheBytes);
    for (let [oldest] = this.#steps; oldest; [oldest] = this.#steps) {
      const isOld = performance.now() - oldest.endMs >= historyMs;
      const isSpare = this.#bytes - oldest.bytes >= windowBytes;
      if (isOld ? !isSpare && !oldest.isInherited : !isSpare || this.#bytes <= roomBytes) break;
      if (!isOld && !this.#isCutShort) this.#log.warn({}, 'there is no room for all of the history; keeping less');
      this.#isCutShort = !isOld;
      this.#steps.shift();
      this.#bytes -= oldest.bytes;
      this.#expiredThrough = oldest.throughRevision;
      this.#isDue = true;
    }
    if (this.#isDue && !this.#keepsLog()) this.#running ??= this.#compact();
  }

  /** After a failure, the next step to expire takes up the rest. */
  async #compact(): Promise<void> {
    // The caller may be inside an append, and a backend need not expect a call from there.
    await Promise.resolve();
    try {
      while (this.#isDue && !this.#isStopped) {
        this.#isDue = false;
        const { more } = await this.#backend.compact(this.#expiredThrough);
        if (more) this.#isDue = true;
      }
    } catch (err) {
      this.#log.warn({ err }, 'cannot compact the storage log');
    }
    this.#running = undefined;
  }
}
