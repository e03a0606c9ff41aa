import type { VersionCodec } from '../codec/version-codec.js';
import { isRecord, sharingEqualFields } from '../json.js';
import type { Time } from '../meta/scalars.js';
import type { ManagedFieldsEntry, VersionedObject } from '../meta/types.js';
import type { KindVersion } from '../scheme/kind.js';
import { convertPartial } from './convert-partial.js';
import { decodeManagedFields, type FieldOwner } from './entries.js';
import { compare, reconcileWithSchema, type Comparison, type TypedValue } from './typed-value.js';

/** Who writes, through what and when. */
export interface FieldWrite {
  /** The version written in. */
  readonly codec: VersionCodec;
  /** All of the kind's versions. */
  readonly codecs: readonly VersionCodec[];
  readonly subresource: string;
  readonly manager: string;
  readonly time: Time;
  /** For a CRD, which has no hub. Like Kubernetes' own, it takes parts of objects as they are. */
  readonly convert?: ((object: VersionedObject, to: KindVersion) => VersionedObject) | undefined;
}

export function codecFor({ codecs }: FieldWrite, apiVersion: string): VersionCodec {
  const codec = codecs.find(({ version }) => version.apiVersion === apiVersion);
  if (codec === undefined) throw new Error(`${apiVersion} is not served`);
  return codec;
}

/** Undefined for malformed entries. One in a version that is no longer served cannot be compared, and is dropped. */
export function ownersIn(
  write: FieldWrite,
  entries: readonly ManagedFieldsEntry[] | undefined,
): FieldOwner[] | undefined {
  return decodeManagedFields(entries)
    ?.filter(({ apiVersion }) => write.codecs.some(({ version }) => version.apiVersion === apiVersion))
    .map((owner) => ({ ...owner, fields: reconcileWithSchema(codecFor(write, owner.apiVersion).root, owner.fields) }));
}

/** The part of an object that this write can own: not what the server sets, nor what is another subresource's. */
export function ownable(write: FieldWrite, codec: VersionCodec, object: unknown): TypedValue {
  const { kind, root } = codec;
  const { apiVersion, kind: _kind, metadata, status, ...rest } = isRecord(object) ? object : {};
  const { generateName, labels, annotations, ownerReferences, finalizers } = isRecord(metadata) ? metadata : {};
  const ownMetadata = { generateName, labels, annotations, ownerReferences, finalizers };
  const whole = { metadata: ownMetadata, ...rest, status };
  // A CRD sets the other part aside only in the request's version, and takes that of a status to be the spec alone.
  if (root.isCustom && codec.version !== write.codec.version) return { node: root, value: whole };
  if (write.subresource === 'status') {
    return { node: root, value: root.isCustom ? { ...whole, spec: undefined } : { metadata: ownMetadata, status } };
  }
  return { node: root, value: kind.hasStatus ? { ...whole, status: undefined } : whole };
}

export function inVersionOf({ convert }: FieldWrite, from: VersionCodec, to: VersionCodec, object: unknown): unknown {
  if (from === to || object === undefined) return object;
  if (!convert) return convertPartial(object, from, to);
  const { metadata, ...content } = isRecord(object) ? object : {};
  const own = { ...(isRecord(metadata) && metadata), managedFields: undefined };
  return convert({ ...content, apiVersion: from.version.apiVersion, kind: from.kind.name, metadata: own }, to.version);
}

/** What a write changes, as a version sees it. Only the versions that are asked for are converted to. */
export type Changes = (apiVersion: string) => Comparison;

export const changesByVersion = (write: FieldWrite, before: unknown, after: unknown): Changes =>
  changesIn(write, (codec) => [
    inVersionOf(write, write.codec, codec, before),
    inVersionOf(write, write.codec, codec, after),
  ]);

/** For objects that have their defaults and required fields, and so can be converted as they are, at far less cost. */
export const changesOfWhole = (
  write: FieldWrite,
  before: VersionedObject | undefined,
  after: VersionedObject,
): Changes =>
  write.convert
    ? changesByVersion(write, before, after)
    : changesIn(write, (codec) => {
        if (codec === write.codec) return [before, after];
        const convert = (object: VersionedObject) =>
          codec.version.fromHub(
            write.codec.version.toHub({ ...object, metadata: { ...object.metadata, managedFields: undefined } }),
          );
        const converted = convert(after);
        return [before && sharingEqualFields(convert(before), converted), converted];
      });

function changesIn(write: FieldWrite, statesIn: (codec: VersionCodec) => [before: unknown, after: unknown]): Changes {
  const known = new Map<string, Comparison>();
  function compareIn(codec: VersionCodec): Comparison {
    const [before, after] = statesIn(codec);
    return compare(ownable(write, codec, before), ownable(write, codec, after));
  }
  return (apiVersion) => {
    const comparison = known.get(apiVersion) ?? compareIn(codecFor(write, apiVersion));
    known.set(apiVersion, comparison);
    return comparison;
  };
}
