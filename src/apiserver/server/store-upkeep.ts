import type { Logger } from '../../machinery/logger.js';
import type { Kind } from '../../machinery/scheme/kind.js';
import { rewriteUnserved } from '../registry/stored/rewrite-unserved.js';
import type { Store } from '../storage/store.js';
import { keepReindexing } from '../storage/write/reindexer.js';
import type { Keys } from './keys.js';

interface Dependencies {
  readonly store: Store;
  readonly keys: Keys;
  readonly kinds: readonly Kind[];
  readonly log: Logger;
  /** False while this server must leave its store alone. */
  readonly mayWrite: () => boolean;
}

/** Keeps the index, and the objects that no client can reach, up to date. New encryption keys start both afresh. */
export function keepStoreCurrent(deps: Dependencies): { close(): Promise<void> } {
  const { store, keys, log } = deps;
  const start = () => [keepReindexing(deps), rewriteUnserved({ ...deps, encryption: keys.current })];
  let tasks = start();
  const stop = () => Promise.all(tasks.map((task) => task.close()));
  const following = keys.follow(store, log, async () => {
    await stop();
    tasks = start();
  });
  return {
    async close() {
      await following.close();
      await stop();
    },
  };
}
