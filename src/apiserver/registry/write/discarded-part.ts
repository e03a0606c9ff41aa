import type { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { jsonEqual } from '../../../machinery/json.js';
import { convertPartial } from '../../../machinery/managed-fields/convert-partial.js';
import type { ObjectMeta, VersionedObject } from '../../../machinery/meta/types.js';
import type { SizeLimit } from '../../../machinery/object-size.js';
import { refuseTooWide } from '../../../machinery/validation/size.js';
import type { Call } from '../verbs.js';
import { keepToSubresource } from './own-part.js';

/**
 * What a write was sent and may not change, such as a status in a create. The cluster's mutating rules see it and may
 * edit it. It is never validated, so it travels beside the object, out of reach of the API's own plugins.
 */
export class DiscardedPart {
  /** Tells a rule that asks to be reinvoked whether another has been at work. */
  edits = 0;
  readonly #call: Call;
  readonly #sizeLimit: SizeLimit;
  #codec: VersionCodec;
  /** A whole object in the codec's version, of which only the discarded part counts. */
  #whole: VersionedObject;

  constructor(call: Call, sent: VersionedObject, sizeLimit: SizeLimit) {
    this.#call = call;
    this.#sizeLimit = sizeLimit;
    this.#codec = call.codec;
    this.#whole = sent;
  }

  labelsWith(own: ObjectMeta): ObjectMeta['labels'] {
    return (this.#call.subresource === 'status' ? this.#whole.metadata : own).labels;
  }

  /** The object with a copy of this part in place of the stored one. If that version has no form for it, `own` itself. */
  joinedTo(own: VersionedObject, codec: VersionCodec): VersionedObject {
    const whole = this.#inVersionOf(codec);
    return whole ? keepToSubresource(this.#call, own, whole) : own;
  }

  /** Takes this part out of what a rule made, and gives the rest with the stored part, as `own` has it. */
  splitFrom(edited: VersionedObject, own: VersionedObject, codec: VersionCodec): VersionedObject {
    const kept = keepToSubresource(this.#call, edited, own);
    const part = keepToSubresource(this.#call, own, edited);
    if (!jsonEqual(part, this.joinedTo(own, codec))) this.edits++;
    [this.#whole, this.#codec] = [part, codec];
    return kept;
  }

  #inVersionOf(codec: VersionCodec): VersionedObject | undefined {
    const { version, root } = this.#codec;
    try {
      refuseTooWide(root, this.#whole, undefined, this.#sizeLimit);
      const whole =
        version === codec.version
          ? version.copy(this.#whole)
          : codec.decode(convertPartial(this.#whole, this.#codec, codec)).object;
      codec.version.setDefaults(whole);
      return whole;
    } catch {
      // Whatever is wrong with it must not refuse a write that stores none of it.
      return undefined;
    }
  }
}
