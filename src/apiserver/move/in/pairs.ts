import { parseStored } from '../../../machinery/codec/json-text.js';
import { jsonEqual } from '../../../machinery/json.js';
import { prefixOf } from '../../registry/stored/keys.js';
import { atRevision } from '../../registry/stored/store-codec.js';
import type { Entry } from '../../storage/records/entry.js';
import type { Store } from '../../storage/store.js';
import type { Source, SourceObject } from './source.js';

/** What etcd and the store have under one key. At least one of them has something. */
export interface Pair {
  readonly key: string;
  readonly inEtcd?: SourceObject | undefined;
  readonly inStore?: Entry | undefined;
}

/** Goes through a kind in etcd and in the store side by side, a page at a time. Gives the revision at which it began. */
export async function visitPairs(
  source: Source,
  store: Store,
  visit: (pairs: readonly Pair[]) => Promise<void>,
): Promise<number> {
  const { signal } = source;
  const range = { prefix: prefixOf(source.resource.kind) };
  let afterKey: string | undefined;
  let revision: number | undefined;
  for await (const page of source.pages()) {
    revision ??= page.revision;
    const { objects } = page;
    if (objects.some(({ key }, index) => key <= (objects[index - 1]?.key ?? afterKey ?? ''))) {
      throw new Error(`the cluster did not list ${source.crd.name} in order`);
    }
    const lastKey = objects.at(-1)?.key ?? afterKey;
    const isInPage = ({ key }: Entry) => !page.continue || key <= (lastKey ?? '');
    const unmatched = new Map(objects.map((object) => [object.key, object]));
    for await (const { entries } of store.snapshot().scan({ range, afterKey, limit: objects.length + 1, signal })) {
      const pairs = entries
        .filter(isInPage)
        .map((inStore) => ({ key: inStore.key, inEtcd: unmatched.get(inStore.key), inStore }));
      for (const { key } of pairs) unmatched.delete(key);
      await visit(pairs);
      if (pairs.length < entries.length) break;
    }
    await visit(Array.from(unmatched, ([key, inEtcd]) => ({ key, inEtcd })));
    afterKey = lastKey;
  }
  return revision ?? 0;
}

/**
 * Whether the two are equal but for their resourceVersion. The spare version shows an object that was stored in an older
 * version unconverted. If that is possible, `unchangedThrough` is the revision up to which contents have been compared.
 */
export async function isSame(
  { inEtcd, inStore }: Pair,
  { store, signal, unchangedThrough = 0 }: { store: Store; signal: AbortSignal; unchangedThrough?: number },
): Promise<boolean> {
  if (!inEtcd || !inStore || inStore.damage) return false;
  if (inEtcd.revision <= unchangedThrough) {
    return parseStored(inStore.head.bytes).metadata.uid === inEtcd.object.metadata.uid;
  }
  const { bytes } = inStore.object ?? (await store.load(inStore, signal, { keep: false }));
  return jsonEqual(parseStored(bytes), atRevision(inEtcd.object, inStore.revision));
}
