import { fieldError, invalid } from '../../../machinery/errors/field-errors.js';
import { hasReason, notFound } from '../../../machinery/errors/status.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import type { Store } from '../../storage/store.js';
import type { StoredObject, Transaction } from '../../storage/types.js';
import type { Item } from '../item.js';
import type { NamespaceGuard } from '../namespaces/namespace-guard.js';
import type { CommitResult, Source } from '../source.js';
import type { Call, Freshness, Verbs } from '../verbs.js';
import { convertingReads, convertingSource, type Reads } from '../versions/converting.js';
import type { WritePath } from '../write/write-path.js';
import { writeVerbs } from '../write/write-verbs.js';
import { keyOf, prefixOf } from './keys.js';
import { listFromStore } from './list.js';
import { writeObjects, type WriterContext } from './object-writer.js';
import { catchUp } from './selection.js';
import { StoreWatches } from './watch.js';

/** The generic registry: every verb, for any kind, over the Store. */
export function storeVerbs(path: Omit<WritePath, 'source'>, store: Store, context: SourceContext): Verbs {
  const { conversion } = path;
  const watches = new StoreWatches(store);
  const direct: Reads = {
    get: (call, freshness) => getFromStore(store, call, freshness),
    list: (call, query) => listFromStore(store, call, query, conversion?.converter),
    watch: (call, query) => watches.open(call, query, conversion?.converter),
  };
  const stored = storeSource(store, context, path.strategy);
  const reads = conversion ? convertingReads(direct, conversion) : direct;
  const source = conversion ? convertingSource(stored, conversion) : stored;
  return {
    ...reads,
    deleteDamaged: (call) => deleteDamaged(store, call),
    ...writeVerbs({ ...path, source }, reads.list),
  };
}

export interface SourceContext extends WriterContext {
  readonly namespaceGuard?: NamespaceGuard | undefined;
  /** Throws if the kind takes no writes just now, as while its group moves. */
  readonly fence?: ((tx: Transaction, kind: Kind) => void) | undefined;
}

const keyFor = ({ codec, namespace, name }: Call): string => keyOf(codec.kind, namespace, name);

const storeSource = (store: Store, context: SourceContext, strategy: WritePath['strategy']): Source => ({
  sizeOf: async (call) => (await store.get(keyFor(call), call.signal))?.length ?? 0,

  readLatest: (call) => store.read(keyFor(call), call.signal, { latest: true }),

  async commit(call, { before, after, checks, dryRun }) {
    const claim =
      before || !call.namespace ? undefined : await context.namespaceGuard?.claim(call.namespace, call.signal);
    const key = keyFor(call);
    // A kind's `commit` may still change the object.
    if (after && call.share && !strategy.commit)
      await store.prepare(after, { before: before?.bytes, turn: () => call.share?.turn() });
    return writeObjects(store, context, { signal: call.signal, dryRun, keys: [key] }, (tx, writerOn): CommitResult => {
      context.fence?.(tx, call.codec.kind);
      const current = tx.get(key);
      if (!isSameState(current, before)) return { kind: 'conflict' };
      for (const check of checks) check({ count: (kind, namespace) => tx.count(prefixOf(kind, namespace)) });
      claim?.(tx);
      const writer = writerOn(tx);
      if (after !== undefined) return { kind: 'committed', item: writer.put(call.codec.kind, key, after) };
      if (current === undefined) return { kind: 'conflict' };
      writer.remove(call.codec.kind, key);
      return { kind: 'committed', item: current };
    });
  },
});

// The bytes hold the revision, and a store that was reloaded has the same states under new identities.
const isSameState = (current: StoredObject | undefined, before: Item | undefined): boolean =>
  current === before || (current !== undefined && before !== undefined && current.bytes.equals(before.bytes));

async function getFromStore(store: Store, call: Call, freshness: Freshness): Promise<Item> {
  const latest = freshness.kind === 'latest';
  if (!latest) await catchUp(store, freshness, call.signal);
  const found = await store.read(keyFor(call), call.signal, {
    latest,
    beforeLoad: (bytes) => call.share?.reserve(bytes),
  });
  if (found !== undefined) return found;
  // The garbage collector acts on a 404, so one never comes from a cache that may be behind.
  if (!latest) return getFromStore(store, call, { kind: 'latest' });
  throw notFound(call.codec.kind, call.name);
}

/** Nothing can be known of the object, so no admission, finalizer or `commit` has a say. */
async function deleteDamaged(store: Store, call: Call): Promise<void> {
  const { codec, name, signal } = call;
  const key = keyFor(call);
  const entry = await store.getLatest(key, signal);
  if (entry === undefined) throw notFound(codec.kind, name);
  const isDamaged = await store.load(entry, signal).then(
    () => false,
    (error: unknown) => {
      if (hasReason(error, 'StorageReadError')) return true;
      throw error;
    },
  );
  const isDeleted = await store.transact(
    (tx) => {
      if (!isDamaged || tx.peek(key)?.revision !== entry.revision) return false;
      tx.delete(key);
      return true;
    },
    { signal, keys: [key] },
  );
  if (isDeleted) return;
  const why = 'is only for an object that cannot be read; try again without it';
  throw invalid(codec.kind, name, [fieldError.invalid('ignoreStoreReadErrorWithClusterBreakingPotential', true, why)]);
}
