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
