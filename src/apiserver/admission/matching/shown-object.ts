import { decodeAnyNumbers } from '../../../machinery/codec/unfit-numbers.js';
import { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { internalError } from '../../../machinery/errors/status.js';
import { cloneJson, isRecord, jsonEqual, withValueAt } from '../../../machinery/json.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import { replicasOf, scaleKind, scaleOf, scaleVersion } from '../../../machinery/scale.js';
import type { Kind, KindVersion } from '../../../machinery/scheme/kind.js';
import { validateBounds } from '../../../machinery/validation/schema-bounds.js';
import type { MutationRequest } from '../../registry/admission.js';
import { inVersion } from '../../registry/item.js';
import type { DiscardedPart } from '../../registry/write/discarded-part.js';
import { Incomplete, isIncomplete } from '../../registry/write/incomplete.js';

/** A codec compiles its checks once. */
const codecs = new WeakMap<KindVersion, VersionCodec>();

function codecOf(kind: Kind, version: KindVersion): VersionCodec {
  const codec = codecs.get(version) ?? new VersionCodec(kind, version);
  codecs.set(version, codec);
  return codec;
}

const versioned = (kind: Kind, version: KindVersion, object: HubObject): VersionedObject =>
  object instanceof Incomplete ? object.inVersionOf(codecOf(kind, version)) : inVersion(version, object);

/** Copies of the new and the old object as a policy or a webhook sees them. A write to the scale subresource shows Scales. */
export async function shownObjects(request: MutationRequest, version: KindVersion): Promise<Shown> {
  const { otherVersions, subresource } = request;
  if (!otherVersions || version === request.version) return shownIn(request, version);
  const own = shownIn(request, request.version);
  if (subresource === 'scale') return own;
  const [object, oldObject] = await Promise.all([
    own.object && otherVersions.convert(own.object, version),
    own.oldObject && otherVersions.convert(own.oldObject, version),
  ]);
  return { object, oldObject };
}

type Shown = Record<'object' | 'oldObject', VersionedObject | null>;

function shownIn({ kind, subresource, object, old, discarded }: MutationRequest, version: KindVersion): Shown {
  function show(hub: HubObject, sent?: DiscardedPart): VersionedObject {
    const whole = versioned(kind, version, hub);
    if (subresource === 'scale' && version.scale) return scaleOf(whole, version.scale);
    return sent?.joinedTo(whole, codecOf(kind, version)) ?? whole;
  }
  return { object: object ? show(object, discarded) : null, oldObject: old ? show(old) : null };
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
export async function edited(
  request: MutationRequest,
  version: KindVersion,
  edit: Edit,
): Promise<HubObject | undefined> {
  const { otherVersions, subresource } = request;
  if (!otherVersions || version === request.version) return editedIn(request, version, edit);
  const { object: own } = shownIn(request, request.version);
  if (!own || subresource === 'scale') return editedIn(request, request.version, edit);

  const codec = codecOf(request.kind, version);
  const before = await otherVersions.convert(own, version);
  const result = edit.apply(version.copy(before), codec);
  if (result === undefined || jsonEqual(before, result)) return undefined;
  let after: VersionedObject;
  try {
    // Its content is not pruned: under the strategy None it still has the fields that only the request's version knows.
    const { object: decoded } = decodeAnyNumbers(codec, cloneJson(result));
    after = { ...decoded, ...(isRecord(result) && result), metadata: decoded.metadata };
  } catch (cause) {
    throw misfit(edit.author, cause);
  }
  version.setDefaults(after);
  const back = await otherVersions.convert(after, request.version);
  return editedIn(request, request.version, { author: edit.author, apply: () => back });
}

function editedIn(request: MutationRequest, version: KindVersion, { author, apply }: Edit): HubObject | undefined {
  const { kind, object, old, subresource, discarded } = request;
  if (!object)
    throw internalError(`${author} attempted to modify the object, which is not supported for this operation`);
  const codec = codecOf(kind, version);
  const own = versioned(kind, version, object);
  const before = discarded?.joinedTo(own, codec) ?? own;
  const scale = subresource === 'scale' ? version.scale : undefined;
  const shownCodec = scale ? codecOf(scaleKind, scaleVersion) : codec;
  const copy = version.copy(before);
  const result = apply(scale ? scaleOf(copy, scale) : copy, shownCodec);
  if (result === undefined) return undefined;

  let after: VersionedObject;
  try {
    after = decodeAnyNumbers(shownCodec, result).object;
    if (scale)
      after = decodeAnyNumbers(codec, withValueAt(version.copy(before), scale.replicas, replicasOf(after))).object;
  } catch (cause) {
    throw misfit(author, cause);
  }
  if (jsonEqual(before, after)) return undefined;
  version.setDefaults(after);
  if (discarded) after = discarded.splitFrom(after, own, codec);

  // Conversions count on required fields. The other bounds wait for validation, since a later rule may mend them.
  if (object instanceof Incomplete) object.refuseLossIn(codec);
  const checked = object instanceof Incomplete ? old && inVersion(version, old) : own;
  const errors = validateBounds(codec.root, after, checked, request.maxObjectBytes);
  return isIncomplete(codec, after, errors) ? new Incomplete(codec, after, errors) : version.toHub(after);
}

export const misfit = (author: string, cause: unknown): Error =>
  internalError(`${author} returned a patch that does not fit the object: ${messageOf(cause)}`, { cause });
