import type { Store } from '../../storage/store.js';
import type { Verbs } from '../verbs.js';
import type { WritePath } from '../write/write-path.js';
import { writeVerbs } from '../write/write-verbs.js';
import { listFromStore } from './list.js';
import { getFromStore, storeSource, type SourceContext } from './store-source.js';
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
