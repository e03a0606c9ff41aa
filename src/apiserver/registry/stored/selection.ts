import { deadline } from '../../../machinery/abort.js';
import { NAME_FIELD, NAMESPACE_FIELD } from '../../../machinery/selectors/field-selector.js';
import { matchesLabels } from '../../../machinery/selectors/label-selector.js';
import { pinnedValue, satisfies, type Selector } from '../../../machinery/selectors/requirement.js';
import { revisionTooLarge } from '../../storage/errors.js';
import type { Entry } from '../../storage/records/entry.js';
import type { Store } from '../../storage/store.js';
import type { KeyRange, Wanted } from '../../storage/types.js';
import { splitFieldSelector } from '../field-selection.js';
import type { Call, Freshness, Selection } from '../verbs.js';
import { indexedFieldName } from './findable.js';
import { keyOf, nameIn, namespaceIn, prefixOf } from './keys.js';

export interface StoreSelection {
  /** The narrowest range that holds every match. */
  readonly range: KeyRange;
  /** What the index can look up. */
  readonly wanted: readonly Wanted[];
  /** It makes a promise only where it must load a large object. Throws 500 where a damaged object might match. */
  readonly matches: (entry: Entry) => boolean | Promise<boolean>;
}

/** Throws 400 for a field that the kind does not offer to selectors. */
export function selectInStore(store: Store, call: Call, { labelSelector, fieldSelector }: Selection): StoreSelection {
  const { kind, version } = call.codec;
  const { onKey, onSelectable, matchesContent } = splitFieldSelector(call.codec, fieldSelector);
  const namespace = call.namespace || (pinnedValue(onKey, NAMESPACE_FIELD) ?? '');
  const name = pinnedValue(onKey, NAME_FIELD);
  const isOneObject = name !== undefined && (namespace !== '' || !kind.namespaced);
  const needsContent = fieldSelector.length > onKey.length;
  return {
    range: isOneObject ? { key: keyOf(kind, namespace, name) } : { prefix: prefixOf(kind, namespace) },
    wanted: [
      ...equalities(labelSelector).map(({ key, values }) => ({ of: 'label' as const, name: key, values })),
      ...equalities(onSelectable).map(({ key, values }) => ({
        of: 'field' as const,
        name: indexedFieldName(version, key),
        values,
      })),
    ],
    // Cheapest first: only the last test decodes the object.
    matches(entry) {
      if (!onKey.every((term) => satisfies(term, (term.key === NAME_FIELD ? nameIn : namespaceIn)(entry.key))))
        return false;
      if (labelSelector.length > 0 && !matchesLabels(labelSelector, entry.labels)) return false;
      if (!needsContent) return true;
      return entry.object
        ? matchesContent(entry.object)
        : store.load(entry, call.signal, { keep: false }).then(matchesContent);
    },
  };
}

const equalities = (selector: Selector): Selector => selector.filter(({ operator }) => operator === 'In');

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
