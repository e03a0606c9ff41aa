import type { Logger } from '../../../machinery/logger.js';
import type { Backend } from '../backends/backend.js';
import { sizeOfChange } from '../cache/stored-object.js';
import type { Change } from '../types.js';

/** A compaction costs a commit, so the log may outgrow the window by this share of it before one runs. */
const SLACK_SHARE = 1 / 16;

/** Drops from the backend's log what has left the window. */
export class Compactor {
  readonly #backend: Backend;
  readonly #log: Logger;
  readonly #slackBytes: number;
  #throughRevision = 0;
  #droppedBytes = 0;
  #due = false;
  #running: Promise<void> | undefined;
  #stopped = false;

  constructor({ backend, log, windowBytes }: { backend: Backend; log: Logger; windowBytes: number }) {
    this.#backend = backend;
    this.#log = log;
    this.#slackBytes = windowBytes * SLACK_SHARE;
  }

  noteDropped(changes: readonly Change[]): void {
    const last = changes.at(-1);
    if (!last) return;
    for (const change of changes) this.#droppedBytes += sizeOfChange(change);
    if (this.#droppedBytes >= this.#slackBytes) this.start(last.revision);
  }

  /** Compacts in the background. After a failure, the next start takes up the rest. */
  start(throughRevision: number): void {
    this.#throughRevision = throughRevision;
    this.#droppedBytes = 0;
    this.#due = true;
    this.#running ??= this.#run();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#running;
  }

  async #run(): Promise<void> {
    // The caller may be inside an append, and a backend need not expect a call from there.
    await Promise.resolve();
    try {
      while (this.#due && !this.#stopped) {
        this.#due = false;
        const { more } = await this.#backend.compact(this.#throughRevision);
        if (more) this.#due = true;
      }
    } catch (err) {
      this.#log.warn({ err }, 'cannot compact the storage log');
    }
    this.#running = undefined;
  }
}
