import type { Deadline } from '../../machinery/abort.js';

/** Lets a server that is stopping end its watches cleanly, so that their clients resume elsewhere. */
export class OpenWatches {
  readonly #open = new Set<Deadline>();
  #isStopping = false;

  add(watch: Deadline): void {
    if (this.#isStopping) watch.end();
    if (watch.signal.aborted) return;
    this.#open.add(watch);
    watch.signal.addEventListener('abort', () => this.#open.delete(watch));
  }

  endOpen(): void {
    for (const watch of this.#open) watch.end();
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
