import { quote } from '../errors/field-errors.js';
import { isRecord } from '../json.js';
import type { VersionedObject } from '../meta/types.js';
import type { Kind, KindVersion } from '../scheme/kind.js';
import type { SchemaNode } from '../scheme/schema.js';
import { pruneCustom } from './custom-decoder.js';
import { Malformed } from './document.js';
import { canonicalizeMetadata, readMetadata } from './metadata-decoder.js';
import { Shape } from './schema-decoder.js';

export interface Decoded {
  /** It has no defaults yet, and may lack required fields. */
  readonly object: VersionedObject;
  readonly unknownFields: readonly string[];
}

/** Kubernetes words this error on its own, with no preamble. */
export class OtherVersion extends Malformed {}

/** Reads what a client sent as one kind in one version. */
export class VersionCodec {
  readonly kind: Kind;
  readonly version: KindVersion;
  readonly #shape: Shape<VersionedObject>;

  constructor(kind: Kind, version: KindVersion) {
    this.kind = kind;
    this.version = version;
    this.#shape = new Shape(version.schema);
  }

  get root(): SchemaNode {
    return this.#shape.root;
  }

  /** Takes the data over. Throws Malformed if it does not fit. */
  decode(data: unknown): Decoded {
    if (!isRecord(data)) throw new Malformed(`expected an object, and found ${quote(data)}`);
    if (this.root.isCustom) {
      const { object, unknownPaths } = customObject(data);
      return { object, unknownFields: described([...unknownPaths, ...pruneCustom(this.root, object)]) };
    }
    this.#settleType(data);
    data.metadata ??= {};
    const { value: object, unknownPaths } = this.#shape.read(data);
    canonicalizeMetadata(object.metadata);
    return { object, unknownFields: described(unknownPaths) };
  }

  /** For what an apply has merged. A CRD validates that as it is, nulls and all, and prunes it only for storage. */
  decodeMerged(data: unknown): VersionedObject {
    return (this.root.isCustom && isRecord(data) ? customObject(data) : this.decode(data)).object;
  }

  /** Throws OtherVersion. */
  refuseOtherVersion(given: string): void {
    const { apiVersion } = this.version;
    if (given === apiVersion) return;
    throw new OtherVersion(
      `the API version in the data (${given}) does not match the expected API version (${apiVersion})`,
    );
  }

  /** The URL says what the object is, so the body need not. */
  #settleType(data: Record<string, unknown>): void {
    data.apiVersion ||= this.version.apiVersion;
    data.kind ||= this.kind.name;
    if (typeof data.apiVersion === 'string') this.refuseOtherVersion(data.apiVersion);
    if (data.kind !== this.kind.name) throw new Malformed(`its kind is ${quote(data.kind)}`);
  }
}

const described = (unknownPaths: readonly string[]): string[] =>
  unknownPaths.map((path) => `unknown field ${quote(path)}`);

/** A CRD fills nothing in. A type that is given, but is another, is for the caller to refuse. */
function customObject(data: Record<string, unknown>): { object: VersionedObject; unknownPaths: string[] } {
  const { apiVersion = '', kind } = data;
  if (typeof kind !== 'string' || kind === '') throw new Malformed("Object 'Kind' is missing");
  if (typeof apiVersion !== 'string') throw new Malformed(`its apiVersion is ${quote(apiVersion)}`);
  const { metadata, unknownPaths } = readMetadata(data.metadata);
  // The type and the metadata come first, so that a large object can be stored in two parts.
  const head = { apiVersion, kind, metadata };
  return { object: { ...head, ...data, ...head }, unknownPaths };
}
