import { toJsonBytes } from '../../machinery/codec/json-text.js';
import { parseJson } from '../../machinery/codec/parse-json.js';
import type { VersionCodec } from '../../machinery/codec/version-codec.js';
import { isList, isRecord } from '../../machinery/json.js';
import type { HubObject, VersionedObject } from '../../machinery/meta/types.js';
import type { SchemaNode } from '../../machinery/scheme/schema.js';

/** Writes the object out as bytes, and reads them as the server reads a request. */
export function receive(codec: VersionCodec, sent: VersionedObject): HubObject {
  const { object, unknownFields } = codec.decode(parseJson(toJsonBytes(sent).toString()).value);
  if (unknownFields.length > 0) throw new Error(`${codec.version.name} does not decode: ${unknownFields.join(', ')}`);
  codec.version.setDefaults(object);
  return codec.version.toHub(object);
}

export const throughVersion = (codec: VersionCodec, hub: HubObject): HubObject =>
  receive(codec, codec.version.fromHub(hub));

/** The value with each time spelled in one way. Protobuf keeps the moment, and not its time zone. */
export function inUtc(node: SchemaNode | undefined, value: unknown): unknown {
  if (typeof value === 'string' && node?.schema.format === 'date-time') return new Date(value).toISOString();
  if (isList(value)) return value.map((item) => inUtc(node?.items, item));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, inUtc(node?.child(key), inner)]));
}
