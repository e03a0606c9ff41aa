import { setTimeout as sleep } from 'node:timers/promises';
import { parseStored } from '../../../machinery/codec/json-text.js';
import type { Logger } from '../../../machinery/logger.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import type { Store } from '../../storage/store.js';
import { inBatches } from '../in-batches.js';
import { prefixOf } from './keys.js';

const RETRY_DELAY_MS = 1000;

interface Dependencies {
  readonly store: Store;
  readonly kinds: readonly Kind[];
  readonly log: Logger;
  /** False while this server must leave its store alone. */
  readonly mayWrite: () => boolean;
}

/**
 * Brings up to date the objects that are set aside, or of a kind that this release does not serve. A storage migration
 * goes through the API and cannot reach them, so they would keep an old key or version in use after it has succeeded.
 */
export function rewriteUnserved(deps: Dependencies): { close(): Promise<void> } {
  const stop = new AbortController();
  const running = keepTrying(deps, outdatedKeys(deps), stop.signal);
  return {
    close() {
      stop.abort();
      return running;
    },
  };
}

function outdatedKeys({ store, kinds }: Dependencies): string[] {
  const served = kinds.map((kind) => prefixOf(kind));
  return [...new Set(kinds.map(({ group }) => group))]
    .flatMap((group) => [...store.snapshot().scan({ prefix: `${group}/` })].flat())
    .filter(({ key, isOutdated }) => isOutdated && !served.some((prefix) => key.startsWith(prefix)))
    .map(({ key }) => key);
}

async function keepTrying({ store, log, mayWrite }: Dependencies, keys: string[], signal: AbortSignal): Promise<void> {
  const rewrite = (key: string) =>
    store.transact(
      (tx) => {
        const current = tx.get(key);
        if (current?.isOutdated) tx.put(key, parseStored(current.bytes), 'bookkeeping');
      },
      { signal },
    );
  const report = (err: unknown) => {
    if (!signal.aborted) log.warn({ err }, 'cannot rewrite the objects that are not served, and will try again');
    return false;
  };
  while (keys.length > 0 && !signal.aborted) {
    if (mayWrite() && (await inBatches(keys, rewrite).then(() => true, report))) return;
    await sleep(RETRY_DELAY_MS, undefined, { signal }).catch(() => undefined);
  }
}
