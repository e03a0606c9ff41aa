import type { VersionCodec } from '../../machinery/codec/version-codec.js';
import { badRequest } from '../../machinery/errors/status.js';
import { valueAt } from '../../machinery/json.js';
import { NAME_FIELD, NAMESPACE_FIELD } from '../../machinery/selectors/field-selector.js';
import { satisfies, type Selector } from '../../machinery/selectors/requirement.js';
import { itemInVersion, type Item } from './item.js';

interface FieldSelection {
  /** The terms on the name and the namespace, which need no look at the object. */
  readonly onKey: Selector;
  /** Tests the other terms. It decodes the item, if there are any. */
  readonly matchesContent: (item: Item) => boolean;
}

/** Throws 400 for a field that the kind does not offer to selectors. */
export function splitFieldSelector({ kind, version }: VersionCodec, selector: Selector): FieldSelection {
  const onKey = selector.filter(({ key }) => key === NAME_FIELD || key === NAMESPACE_FIELD);
  const onContent = selector.filter((requirement) => !onKey.includes(requirement));
  const unknown = onContent.find(({ key }) => !version.selectableFields.includes(key));
  if (unknown !== undefined) throw badRequest(`field label not supported: ${unknown.key}`);

  const holdsFor = (object: unknown) =>
    onContent.every((requirement) => satisfies(requirement, asText(valueAt(object, requirement.key.split('.')))));
  return { onKey, matchesContent: (item) => onContent.length === 0 || holdsFor(itemInVersion(kind, version, item)) };
}

const asText = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
