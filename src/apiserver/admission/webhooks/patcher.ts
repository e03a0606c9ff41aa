import { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { invalid } from '../../../machinery/errors/field-errors.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { internalError } from '../../../machinery/errors/status.js';
import { jsonEqual, withValueAt } from '../../../machinery/json.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import { replicasOf, scaleOf } from '../../../machinery/scale.js';
import type { KindVersion } from '../../../machinery/scheme/kind.js';
import { mayLackRequiredFields, validateBounds } from '../../../machinery/validation/schema-bounds.js';
import { inVersion } from '../../registry/item.js';
import type { Invocation, Patch } from './call.js';

/** Applies webhooks' patches, each to the object in the version that its webhook saw. */
export class Patcher {
  readonly #codecs = new Map<KindVersion, VersionCodec>();

  /** Undefined if the patch changes nothing. One that does not fit refuses the write, whatever the failurePolicy. */
  apply(patch: Patch, { webhook, request, version }: Invocation): HubObject | undefined {
    const { kind, object } = request;
    const who = `admission webhook "${webhook.name}"`;
    if (!object)
      throw internalError(`${who} attempted to modify the object, which is not supported for this operation`);
    const codec = this.#codecs.get(version) ?? new VersionCodec(kind, version);
    this.#codecs.set(version, codec);

    const before = inVersion(version, object);
    let after: VersionedObject;
    try {
      const { scale } = request.subresource === 'scale' ? version : {};
      const patched = scale
        ? withValueAt(structuredClone(before), scale.replicas, replicasOf(patch.applyTo(scaleOf(before, scale))))
        : patch.applyTo(structuredClone(before));
      after = codec.decode(patched).object;
    } catch (cause) {
      throw internalError(`${who} returned a patch that does not fit the object: ${messageOf(cause)}`, { cause });
    }
    if (jsonEqual(before, after)) return undefined;

    version.setDefaults(after);
    // Conversions count on required fields. The other bounds wait for validation, since a later webhook may mend them.
    const errors = validateBounds(codec.root, after, before);
    if (mayLackRequiredFields(errors)) throw invalid(kind, after.metadata.name ?? '', errors);
    return version.toHub(after);
  }
}
