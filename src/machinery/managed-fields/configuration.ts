import { Malformed } from '../codec/document.js';
import { settleQuantities } from '../codec/unfit-numbers.js';
import type { VersionCodec } from '../codec/version-codec.js';
import { badRequest } from '../errors/status.js';
import { cloneJson, isRecord, valueAt } from '../json.js';
import type { SchemaNode } from '../scheme/schema.js';
import type { Steps } from '../steps.js';
import { fieldTypeProblem } from './field-types.js';
import { describePath, KEYLESS_ELEMENT } from './path-element.js';
import { isGranularList, itemsByElement, membersOf, type TypedValue } from './typed-value.js';

/** What a manager applies: the fields that it has an opinion on, as it wrote them, nulls included. */
export type ApplyConfiguration = Readonly<Record<string, unknown>>;

/** Throws 400 or Malformed. An unknown field is refused whatever `fieldValidation` says: nobody could own it. */
export function* readConfiguration(codec: VersionCodec, data: unknown): Steps<ApplyConfiguration> {
  const { kind, version, root } = codec;
  if (!isRecord(data) || data.apiVersion !== version.apiVersion || data.kind !== kind.name) {
    const said = (field: string) => JSON.stringify(valueAt(data, [field]) ?? '');
    throw badRequest(
      `invalid object type: an apply here must have apiVersion "${version.apiVersion}" and kind "${kind.name}", ` +
        `and this one has ${said('apiVersion')} and ${said('kind')}`,
    );
  }
  if (valueAt(data, ['metadata', 'managedFields'])) throw badRequest('metadata.managedFields must be nil');

  yield;
  const problem = root.isCustom ? fieldTypeProblem(root, data) : yield* undeclaredFields(codec, data);
  if (problem !== undefined) throw new Malformed(problem);
  yield;
  settleQuantities(root, data);
  checkKeys({ node: root, value: data });
  return data;
}

function* undeclaredFields(codec: VersionCodec, data: unknown): Steps<string | undefined> {
  const copy = cloneJson(data);
  yield;
  const { unknownFields } = codec.decode(copy);
  return unknownFields.length > 0 ? `field not declared in schema: ${unknownFields.join(', ')}` : undefined;
}

/** Throws Malformed for a list's item that its key does not tell from the others. */
export function checkKeys(typed: TypedValue, path: readonly string[] = []): void {
  const { node, value } = typed;
  if (node === undefined || hasOnlyScalars(node)) return;
  for (const [element, items] of isGranularList(node, value) ? itemsByElement(node, value) : []) {
    if (element === KEYLESS_ELEMENT) {
      const keys = node.schema['x-kubernetes-list-map-keys'] ?? [];
      throw new Malformed(`${describePath(path)}: an item omits its key (${keys.join(', ')})`);
    }
    if (items.length > 1)
      throw new Malformed(`${describePath(path)}: duplicate entries for key ${describePath([element])}`);
  }
  for (const [element, part] of membersOf(typed) ?? []) checkKeys(part, [...path, element]);
}

/** As labels do, of which there may be very many. */
const hasOnlyScalars = ({ values }: SchemaNode): boolean => values?.schema.type === 'string';
