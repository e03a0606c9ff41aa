import { quote } from '../errors/field-errors.js';
import { isRecord } from '../json.js';
import { toTime } from '../meta/scalars.js';
import type { ObjectMeta, OwnerReference, VersionedObject } from '../meta/types.js';
import type { Kind, KindVersion } from '../scheme/kind.js';
import type { SchemaNode } from '../scheme/schema.js';
import { isDateTime } from '../validation/formats.js';
import { Malformed } from './document.js';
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
    this.#settleType(data);
    data.metadata ??= {};
    const { value: object, unknownFields } = this.#shape.read(data);
    canonicalizeMetadata(object.metadata);
    return { object, unknownFields };
  }

  /** The URL says what the object is, so the body need not. */
  #settleType(data: Record<string, unknown>): void {
    const { apiVersion } = this.version;
    data.apiVersion ||= apiVersion;
    data.kind ||= this.kind.name;
    if (typeof data.apiVersion === 'string' && data.apiVersion !== apiVersion) {
      throw new OtherVersion(
        `the API version in the data (${data.apiVersion}) does not match the expected API version (${apiVersion})`,
      );
    }
    if (data.kind !== this.kind.name) throw new Malformed(`its kind is ${quote(data.kind)}`);
  }
}

function canonicalizeMetadata(metadata: ObjectMeta): void {
  for (const field of ['creationTimestamp', 'deletionTimestamp'] as const) {
    const time = metadata[field];
    if (time === undefined) continue;
    if (!isDateTime(time)) throw new Malformed(`metadata.${field} must be an RFC 3339 time, and is ${quote(time)}`);
    metadata[field] = toTime(new Date(time));
  }
  // Validation says which of these are missing; until then they must be strings, as their type promises.
  metadata.ownerReferences &&= metadata.ownerReferences.map((owner: Partial<OwnerReference>) => ({
    apiVersion: '',
    kind: '',
    name: '',
    uid: '',
    ...owner,
  }));
}
