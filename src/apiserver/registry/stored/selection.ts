import { setImmediate } from 'node:timers/promises';
import { deadline } from '../../../machinery/abort.js';
import { NAME_FIELD, NAMESPACE_FIELD } from '../../../machinery/selectors/field-selector.js';
import { matchesLabels } from '../../../machinery/selectors/label-selector.js';
import { pinnedValue, satisfies } from '../../../machinery/selectors/requirement.js';
import { revisionTooLarge } from '../../storage/errors.js';
import type { Store } from '../../storage/store.js';
import type { KeyRange, StoredObject } from '../../storage/types.js';
import { splitFieldSelector } from '../field-selection.js';
import type { Call, Freshness, Selection } from '../verbs.js';
import { keyOf, nameIn, namespaceIn, prefixOf } from './keys.js';

export interface StoreSelection {
  /** The narrowest range that holds every match. */
  readonly range: KeyRange;
  readonly matches: (object: StoredObject) => boolean;
}

/** Throws 400 for a field that the kind does not offer to selectors. */
export function selectInStore(call: Call, { labelSelector, fieldSelector }: Selection): StoreSelection {
  const { kind } = call.codec;
  const { onKey, matchesContent } = splitFieldSelector(call.codec, fieldSelector);
  const namespace = call.namespace || (pinnedValue(onKey, NAMESPACE_FIELD) ?? '');
  const name = pinnedValue(onKey, NAME_FIELD);
  const isOneObject = name !== undefined && (namespace !== '' || !kind.namespaced);
  return {
    range: isOneObject ? { key: keyOf(kind, namespace, name) } : { prefix: prefixOf(kind, namespace) },
    // Cheapest first: only the last test decodes the object.
    matches: (object) =>
      matchesLabels(labelSelector, object.labels) &&
      onKey.every((term) => satisfies(term, (term.key === NAME_FIELD ? nameIn : namespaceIn)(object.key))) &&
      matchesContent(object),
  };
}

/** The objects that match, in batches, letting other requests run between them. */
export async function* scanInBatches(
  runs: Iterable<readonly StoredObject[]>,
  matches: (object: StoredObject) => boolean,
  signal: AbortSignal,
): AsyncGenerator<StoredObject[]> {
  let isFirst = true;
  for (const run of runs) {
    if (!isFirst) await setImmediate(undefined, { signal });
    isFirst = false;
    yield run.filter(matches);
  }
}

/** How long a read waits for a revision that this server has not seen yet. */
const MAX_CATCH_UP_MS = 3000;

/** Resolves once the store is recent enough for the read. */
export async function catchUp(store: Store, freshness: Freshness, signal: AbortSignal): Promise<void> {
  if (freshness.kind === 'latest' || store.isCutOff) await store.refresh(signal);
  if (freshness.kind === 'latest' || freshness.kind === 'any') return;
  if (store.revision >= freshness.revision) return;

  const wait = deadline(signal, MAX_CATCH_UP_MS);
  const reached = await store.reach(freshness.revision, wait.signal).finally(() => wait.end());
  if (!reached) throw revisionTooLarge(freshness.revision, store.revision);
}
