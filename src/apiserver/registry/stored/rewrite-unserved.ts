import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../../../machinery/logger.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import type { Encryption } from '../../storage/encryption/encryption.js';
import type { Entry } from '../../storage/records/entry.js';
import { partsOf } from '../../storage/records/open-record.js';
import type { Store } from '../../storage/store.js';
import type { Transaction } from '../../storage/types.js';
import { inBatches } from '../in-batches.js';
import type { Item } from '../item.js';
import { prefixOf } from './keys.js';
import { parseUnpruned } from './store-codec.js';

const RETRY_DELAY_MS = 1000;

interface Dependencies {
  readonly store: Store;
  readonly kinds: readonly Kind[];
  readonly encryption: Encryption;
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
  setMaxListeners(Infinity, stop.signal);
  const running = keepTrying(deps, stop.signal);
  return {
    close() {
      stop.abort();
      return running;
    },
  };
}

async function keepTrying(deps: Dependencies, signal: AbortSignal): Promise<void> {
  const report = (err: unknown) => {
    if (!signal.aborted) deps.log.warn({ err }, 'cannot rewrite the objects that are not served, and will try again');
    return false;
  };
  while (!signal.aborted) {
    if (deps.mayWrite() && (await rewriteAll(deps, signal).then(() => true, report))) return;
    await sleep(RETRY_DELAY_MS, undefined, { signal }).catch(() => undefined);
  }
}

async function rewriteAll({ store, kinds, encryption }: Dependencies, signal: AbortSignal): Promise<void> {
  const served = new Set(kinds.map((kind) => prefixOf(kind)));
  const isUnserved = (prefix: string) =>
    !served.has(prefix) && kinds.some(({ group }) => prefix.startsWith(`${group}/`));
  const hasOldKey = ({ key, revision, record }: Entry) =>
    !encryption.isCurrent(key, partsOf({ key, revision, bytes: record }).payload);
  const rewrite = (key: string) =>
    store.transact(
      (tx) => {
        const [entry, current] = [tx.peek(key), tx.get(key)];
        if (!entry || !current?.isOutdated) return;
        // Going back to earlier types must find the fields that today's lack, so such an object only changes its key.
        if (!current.unpruned || hasOldKey(entry)) tx.put(key, parseUnpruned(current), 'bookkeeping');
      },
      { signal, keys: [key] },
    );
  for (const prefix of store.kinds().filter(isUnserved)) {
    for await (const { entries } of store.snapshot().scan({ range: { prefix }, signal })) {
      const sound = entries.filter((entry) => !entry.damage);
      await inBatches(
        sound.filter(({ object }) => object?.isOutdated),
        ({ key }) => rewrite(key),
      );
      // One at a time: only the body of a large object can tell.
      for (const { key } of sound.filter(({ object }) => !object)) await rewrite(key);
    }
  }
}

/** Stores an object again in the form that `convert` gives it, and undoes no other write. False if the object has gone. */
export async function rewriteObject(
  store: Store,
  key: string,
  signal: AbortSignal,
  convert: (item: Item) => Promise<VersionedObject>,
): Promise<boolean> {
  for (let seen = await store.read(key, signal); seen; seen = await store.read(key, signal, { latest: true })) {
    // Every server's writes wait for a transaction, so the object is parsed and converted before it.
    const [{ revision }, object] = [seen, await convert(seen)];
    const write = (tx: Transaction) => tx.peek(key)?.revision === revision && Boolean(tx.put(key, object));
    if (await store.transact(write, { signal, keys: [key] })) return true;
  }
  return false;
}
