import type { VersionCodec } from '../../machinery/codec/version-codec.js';
import { badRequest } from '../../machinery/errors/status.js';
import { valueAt } from '../../machinery/json.js';
import type { Kind, KindVersion } from '../../machinery/scheme/kind.js';
import type { SchemaNode } from '../../machinery/scheme/schema.js';
import { NAME_FIELD, NAMESPACE_FIELD } from '../../machinery/selectors/field-selector.js';
import { satisfies, type Selector } from '../../machinery/selectors/requirement.js';
import { type Item, itemInVersion } from './item.js';

interface FieldSelection {
  /** The terms on the name and the namespace, which need no look at the object. */
  readonly onKey: Selector;
  /** The terms on `@selectable` fields, by their paths in the request's version. `matchesContent` covers them too. */
  readonly onSelectable: Selector;
  /** Tests every term that is not on the key. It decodes the item, if there are any. */
  readonly matchesContent: (item: Item) => boolean;
}

/** Throws 400 for a field that the version lacks, that is inside a list or that is no scalar, or that a CRD does not list. */
export function splitFieldSelector({ kind, version, root }: VersionCodec, selector: Selector): FieldSelection {
  const unlisted = kind.crd && selector.find(({ key }) => !isListed(kind, version, key));
  if (unlisted) throw unsupported(unlisted.key);
  const onKey = selector.filter(({ key }) => key === NAME_FIELD || key === NAMESPACE_FIELD);
  const onContent = selector
    .filter((requirement) => !onKey.includes(requirement))
    .map((requirement) => ({ requirement, path: scalarPath(root, requirement.key) }));

  const holdsFor = (object: unknown) =>
    onContent.every(({ requirement, path }) => satisfies(requirement, asText(valueAt(object, path))));
  return {
    onKey,
    onSelectable: selector.filter(({ key }) => version.selectableFields.includes(key)),
    matchesContent: (item) => onContent.length === 0 || holdsFor(itemInVersion(kind, version, item)),
  };
}

const isListed = ({ namespaced }: Kind, { selectableFields }: KindVersion, field: string): boolean =>
  field === NAME_FIELD || (field === NAMESPACE_FIELD && namespaced) || selectableFields.includes(field);

const unsupported = (field: string): Error => badRequest(`field label not supported: ${field}`);

function scalarPath(root: SchemaNode, field: string): string[] {
  const steps = field.split('.');
  let node: SchemaNode | undefined = root;
  for (const [index, step] of steps.entries()) {
    const isMap = node.schema.additionalProperties !== undefined;
    node = step === '' ? undefined : node.child(step);
    if (node === undefined) break;
    // A map's key may have dots in it, as an annotation's does.
    if (isScalar(node) && (isMap || index === steps.length - 1))
      return [...steps.slice(0, index), steps.slice(index).join('.')];
  }
  throw unsupported(field);
}

const isScalar = ({ schema }: SchemaNode): boolean =>
  schema.type === undefined
    ? schema['x-kubernetes-int-or-string'] === true
    : schema.type !== 'object' && schema.type !== 'array';

export const asText = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
