import type { Deadline } from '../../machinery/abort.js';

export interface OpenWatch {
  readonly group: string;
  readonly lifetime: Deadline;
  /** If it is set when the watch ends, it is sent as the last event. */
  failure?: Error;
}

/** Lets a server that is stopping end its watches cleanly, so that their clients resume elsewhere. */
export class OpenWatches {
  readonly #open = new Set<OpenWatch>();
  #isStopping = false;

  add(watch: OpenWatch): void {
    const { lifetime } = watch;
    if (this.#isStopping) lifetime.end();
    if (lifetime.signal.aborted) return;
    this.#open.add(watch);
    lifetime.signal.addEventListener('abort', () => this.#open.delete(watch));
  }

  endOpen(): void {
    for (const { lifetime } of this.#open) lifetime.end();
  }

  /** Ends one group's watches with an error, for when their clients must not resume. */
  failGroup(group: string, failure: () => Error): void {
    for (const watch of this.#open) {
      if (watch.group !== group) continue;
      watch.failure = failure();
      watch.lifetime.end();
    }
  }

  /** Ends those that are open, and any that still arrive. */
  close(): void {
    this.#isStopping = true;
    this.endOpen();
  }
}

/** How long a watch may stay open on a server that no longer hears of changes. */
const CHECK_INTERVAL_MS = 1000;

/** A silent watch looks like a quiet collection. Ended, its client comes back, and is told or goes elsewhere. */
export function endWatchesWhile(watches: OpenWatches, isDeaf: () => boolean): { close(): void } {
  const timer = setInterval(() => {
    if (isDeaf()) watches.endOpen();
  }, CHECK_INTERVAL_MS);
  return { close: () => clearInterval(timer) };
}
