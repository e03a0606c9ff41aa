import { Malformed } from '../codec/malformed.js';
import type { VersionCodec } from '../codec/version-codec.js';
import { badRequest } from '../errors/status.js';
import { cloneJson, isRecord, valueAt } from '../json.js';
import { refuseTooWide } from '../validation/size.js';
import { isGranularList, itemsByStep, partsOf, type Typed } from './parts.js';
import { describePath, KEYLESS_STEP } from './steps.js';

/** What a manager applies: the fields that it has an opinion on, as it wrote them, nulls included. */
export type Configuration = Readonly<Record<string, unknown>>;

/** Throws 400 or Malformed. An unknown field is refused whatever `fieldValidation` says: nobody could own it. */
export function readConfiguration(codec: VersionCodec, data: unknown): Configuration {
  const { kind, version, root } = codec;
  if (!isRecord(data) || data.apiVersion !== version.apiVersion || data.kind !== kind.name) {
    const said = (field: string) => JSON.stringify(valueAt(data, [field]) ?? '');
    throw badRequest(
      `invalid object type: an apply here must have apiVersion "${version.apiVersion}" and kind "${kind.name}", ` +
        `and this one has ${said('apiVersion')} and ${said('kind')}`,
    );
  }
  if (valueAt(data, ['metadata', 'managedFields'])) throw badRequest('metadata.managedFields must be nil');

  const { unknownFields } = codec.decode(cloneJson(data));
  if (unknownFields.length > 0) throw new Malformed(`field not declared in schema: ${unknownFields.join(', ')}`);
  refuseTooWide(data);
  checkKeys({ node: root, value: data }, []);
  return data;
}

function checkKeys(typed: Typed, path: readonly string[]): void {
  const { node, value } = typed;
  if (node === undefined) return;
  for (const [step, items] of isGranularList(node, value) ? itemsByStep(node, value) : []) {
    if (step === KEYLESS_STEP) {
      const keys = node.schema['x-kubernetes-list-map-keys'] ?? [];
      throw new Malformed(`${describePath(path)}: an item omits its key (${keys.join(', ')})`);
    }
    if (items.length > 1)
      throw new Malformed(`${describePath(path)}: duplicate entries for key ${describePath([step])}`);
  }
  for (const [step, part] of partsOf(typed) ?? []) checkKeys(part, [...path, step]);
}
