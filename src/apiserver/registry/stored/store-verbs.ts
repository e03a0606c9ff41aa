import { notFound } from '../../../machinery/errors/status.js';
import type { Store } from '../../storage/store.js';
import type { StoredObject } from '../../storage/types.js';
import type { Item } from '../item.js';
import type { NamespaceGuard } from '../namespaces/namespace-guard.js';
import type { CommitResult, Source } from '../source.js';
import type { Call, Freshness, Verbs } from '../verbs.js';
import type { WritePath } from '../write/write-path.js';
import { writeVerbs } from '../write/write-verbs.js';
import { keyOf, prefixOf } from './keys.js';
import { listFromStore } from './list.js';
import { ObjectWriter, type WriterContext } from './object-writer.js';
import { catchUp } from './selection.js';
import { StoreWatches } from './watch.js';

/** The generic registry: every verb, for any kind, over the Store. */
export function storeVerbs(path: Omit<WritePath, 'source'>, store: Store, context: SourceContext): Verbs {
  const watches = new StoreWatches(store);
  const list: Verbs['list'] = (call, query) => listFromStore(store, call, query);
  return {
    get: (call, freshness) => getFromStore(store, call, freshness),
    list,
    watch: (call, query) => watches.open(call, query),
    ...writeVerbs({ ...path, source: storeSource(store, context) }, list),
  };
}

export interface SourceContext extends WriterContext {
  readonly namespaceGuard?: NamespaceGuard | undefined;
}

const keyFor = ({ codec, namespace, name }: Call): string => keyOf(codec.kind, namespace, name);

const storeSource = (store: Store, context: SourceContext): Source => ({
  sizeOf: (call) => Promise.resolve(store.get(keyFor(call))?.bytes.length ?? 0),

  async readLatest(call) {
    await store.refresh(call.signal);
    return store.get(keyFor(call));
  },

  async commit(call, { before, after, checks, dryRun }) {
    const claim =
      before || !call.namespace ? undefined : await context.namespaceGuard?.claim(call.namespace, call.signal);
    return store.transact(
      (tx): CommitResult => {
        const key = keyFor(call);
        const current = tx.get(key);
        if (!isSameState(current, before)) return { kind: 'conflict' };
        for (const check of checks) check({ count: (kind, namespace) => tx.count(prefixOf(kind, namespace)) });
        claim?.(tx);
        const writer = new ObjectWriter(tx, context);
        if (after !== undefined) return { kind: 'committed', item: writer.put(call.codec.kind, key, after) };
        if (current === undefined) return { kind: 'conflict' };
        writer.remove(call.codec.kind, key);
        return { kind: 'committed', item: current };
      },
      { signal: call.signal, dryRun },
    );
  },
});

// The bytes hold the revision, and a store that was reloaded has the same states under new identities.
const isSameState = (current: StoredObject | undefined, before: Item | undefined): boolean =>
  current === before || (current !== undefined && before !== undefined && current.bytes.equals(before.bytes));

async function getFromStore(store: Store, call: Call, freshness: Freshness): Promise<Item> {
  await catchUp(store, freshness, call.signal);
  const cached = store.get(keyFor(call));
  if (cached !== undefined) return cached;
  // The garbage collector acts on a 404, so one never comes from a cache that may be behind.
  if (freshness.kind !== 'latest') return getFromStore(store, call, { kind: 'latest' });
  throw notFound(call.codec.kind, call.name);
}
