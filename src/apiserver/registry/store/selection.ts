import { NAME_FIELD, NAMESPACE_FIELD } from '../../machinery/selectors/field-selector.js';
import { matchesLabels } from '../../machinery/selectors/label-selector.js';
import { pinnedValue, satisfies } from '../../machinery/selectors/requirement.js';
import type { KeyRange, StoredObject } from '../../storage/types.js';
import { splitFieldSelector } from '../field-selection.js';
import type { Call, Selection } from '../verbs.js';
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
