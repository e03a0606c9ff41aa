import type { OpenWatches } from '../endpoints/open-watches.js';

/** How long a watch may stay open on a server that no longer hears of changes. */
const CHECK_INTERVAL_MS = 1000;

/** A silent watch looks like a quiet collection. Ended, its client comes back, and is told or goes elsewhere. */
export function endWatchesWhile(watches: OpenWatches, isDeaf: () => boolean): { close(): void } {
  const timer = setInterval(() => {
    if (isDeaf()) watches.endOpen();
  }, CHECK_INTERVAL_MS);
  return { close: () => clearInterval(timer) };
}
