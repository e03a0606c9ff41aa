import { badRequest } from '../../machinery/errors/status.js';
import { valueAt } from '../../machinery/json.js';
import { NAME_FIELD, NAMESPACE_FIELD } from '../../machinery/selectors/field-selector.js';
import { matchesLabels } from '../../machinery/selectors/label-selector.js';
import { pinnedValue, satisfies, type Selector } from '../../machinery/selectors/requirement.js';
import type { KeyRange, StoredObject } from '../../storage/types.js';
import { itemInVersion } from '../items.js';
import type { Call, Selection } from '../verbs.js';
import { keyOf, nameIn, namespaceIn, prefixOf } from './keys.js';

export interface StoreSelection {
  /** The narrowest range that holds every match. */
  readonly range: KeyRange;
  readonly matches: (object: StoredObject) => boolean;
}

/** Throws 400 for a field that the kind does not offer to selectors. */
export function selectInStore(call: Call, { labelSelector, fieldSelector }: Selection): StoreSelection {
  const { kind, version } = call.codec;
  const onKey = fieldSelector.filter(({ key }) => key === NAME_FIELD || key === NAMESPACE_FIELD);
  const onContent = fieldSelector.filter((requirement) => !onKey.includes(requirement));
  const unknown = onContent.find(({ key }) => !version.selectableFields.includes(key));
  if (unknown !== undefined) throw badRequest(`field label not supported: ${unknown.key}`);

  const namespace = call.namespace || (pinnedValue(onKey, NAMESPACE_FIELD) ?? '');
  const name = pinnedValue(onKey, NAME_FIELD);
  const isOneObject = name !== undefined && (namespace !== '' || !kind.namespaced);
  return {
    range: isOneObject ? { key: keyOf(kind, namespace, name) } : { prefix: prefixOf(kind, namespace) },
    // Cheapest first: only the last test decodes the object.
    matches: (object) =>
      matchesLabels(labelSelector, object.labels) &&
      onKey.every((term) => satisfies(term, (term.key === NAME_FIELD ? nameIn : namespaceIn)(object.key))) &&
      (onContent.length === 0 || matchesContent(onContent, itemInVersion(kind, version, object))),
  };
}

const matchesContent = (selector: Selector, object: unknown): boolean =>
  selector.every((requirement) => satisfies(requirement, asText(valueAt(object, requirement.key.split('.')))));

const asText = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
