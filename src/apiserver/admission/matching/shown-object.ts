import { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { internalError } from '../../../machinery/errors/status.js';
import { jsonEqual, withValueAt } from '../../../machinery/json.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import { replicasOf, scaleKind, scaleOf, scaleVersion } from '../../../machinery/scale.js';
import type { Kind, KindVersion } from '../../../machinery/scheme/kind.js';
import { mayLackRequiredFields, validateBounds } from '../../../machinery/validation/schema-bounds.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import { inVersion } from '../../registry/item.js';
import { Incomplete } from '../../registry/write/incomplete.js';

/** A codec compiles its checks once. */
const codecs = new WeakMap<KindVersion, VersionCodec>();

function codecOf(kind: Kind, version: KindVersion): VersionCodec {
  const codec = codecs.get(version) ?? new VersionCodec(kind, version);
  codecs.set(version, codec);
  return codec;
}

const versioned = (kind: Kind, version: KindVersion, object: HubObject): VersionedObject =>
  object instanceof Incomplete ? object.inVersionOf(codecOf(kind, version)) : inVersion(version, object);

/** A copy of the object as a policy or a webhook sees it. A write to the scale subresource is shown as a Scale. */
export function shownObject(
  { kind, subresource }: AdmissionRequest,
  version: KindVersion,
  object: HubObject,
): VersionedObject {
  const whole = versioned(kind, version, object);
  return subresource === 'scale' && version.scale ? scaleOf(whole, version.scale) : whole;
}

export interface Edit {
  /** Who is to blame if the result does not fit. */
  readonly author: string;
  /** Takes over the object as it is shown, whose codec comes with it. Gives the result, or undefined for no change. */
  readonly apply: (shown: VersionedObject, codec: VersionCodec) => unknown;
}

/**
 * The request's object after a policy's or a webhook's edit, with unknown fields dropped and defaults applied. Undefined
 * if nothing changes. A result that does not fit its type refuses the write with 500.
 */
export function edited(
  request: AdmissionRequest,
  version: KindVersion,
  { author, apply }: Edit,
): HubObject | undefined {
  const { kind, object, old, subresource } = request;
  if (!object)
    throw internalError(`${author} attempted to modify the object, which is not supported for this operation`);
  const codec = codecOf(kind, version);
  const before = versioned(kind, version, object);
  const scale = subresource === 'scale' ? version.scale : undefined;
  const shownCodec = scale ? codecOf(scaleKind, scaleVersion) : codec;
  const copy = version.copy(before);
  const result = apply(scale ? scaleOf(copy, scale) : copy, shownCodec);
  if (result === undefined) return undefined;

  let after: VersionedObject;
  try {
    after = shownCodec.decode(result).object;
    if (scale) after = codec.decode(withValueAt(version.copy(before), scale.replicas, replicasOf(after))).object;
  } catch (cause) {
    throw misfit(author, cause);
  }
  if (jsonEqual(before, after)) return undefined;
  version.setDefaults(after);

  // Conversions count on required fields. The other bounds wait for validation, since a later rule may mend them.
  if (object instanceof Incomplete) object.refuseLossIn(codec);
  const checked = object instanceof Incomplete ? old && inVersion(version, old) : before;
  const errors = validateBounds(codec.root, after, checked, request.maxObjectBytes);
  return mayLackRequiredFields(errors) ? new Incomplete(codec, after, errors) : version.toHub(after);
}

export const misfit = (author: string, cause: unknown): Error =>
  internalError(`${author} returned a patch that does not fit the object: ${messageOf(cause)}`, { cause });
