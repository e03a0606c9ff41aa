import { parseJson } from '../../apiserver/machinery/codec/parse-json.js';
import { toJsonBytes } from '../../apiserver/machinery/codec/stored-json.js';
import type { VersionCodec } from '../../apiserver/machinery/codec/version-codec.js';
import type { HubObject, VersionedObject } from '../../apiserver/machinery/meta/types.js';

/** Writes the object out as bytes, and reads them as the server reads a request. */
export function receive(codec: VersionCodec, sent: VersionedObject): HubObject {
  const { object, unknownFields } = codec.decode(parseJson(toJsonBytes(sent).toString()).value);
  if (unknownFields.length > 0) throw new Error(`${codec.version.name} does not decode: ${unknownFields.join(', ')}`);
  codec.version.setDefaults(object);
  return codec.version.toHub(object);
}

export const throughVersion = (codec: VersionCodec, hub: HubObject): HubObject =>
  receive(codec, codec.version.fromHub(hub));
