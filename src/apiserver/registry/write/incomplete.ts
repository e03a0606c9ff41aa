import { Malformed } from '../../../machinery/codec/document.js';
import { unfitNumbers } from '../../../machinery/codec/unfit-numbers.js';
import type { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { ConversionRefused, invalid, type FieldError } from '../../../machinery/errors/field-errors.js';
import { jsonEqual } from '../../../machinery/json.js';
import { convertPartial } from '../../../machinery/managed-fields/convert-partial.js';
import type { HubObject, ObjectMeta, VersionedObject } from '../../../machinery/meta/types.js';
import { mayLackRequiredFields } from '../../../machinery/validation/schema-bounds.js';

/** Whether a rule's result, which has those errors, must be kept from the API's code. 2.5 in an int32 is as bad as a gap. */
export const isIncomplete = ({ root }: VersionCodec, object: VersionedObject, errors: readonly FieldError[]): boolean =>
  !root.isCustom && (mayLackRequiredFields(errors) || (errors.length > 0 && unfitNumbers(root, object).length > 0));

/**
 * Stands in for the hub form of an object that lacks a required field, which a mutating policy or webhook may yet
 * supply. Conversions, strategies and the API's own plugins count on required fields, so none of them is given one.
 */
export class Incomplete implements HubObject {
  /** In the codec's version, with its defaults. */
  readonly object: VersionedObject;
  readonly #codec: VersionCodec;
  readonly #errors: readonly FieldError[];

  constructor(codec: VersionCodec, object: VersionedObject, errors: readonly FieldError[]) {
    this.object = object;
    this.#codec = codec;
    this.#errors = errors;
  }

  get metadata(): ObjectMeta {
    return this.object.metadata;
  }

  /** A copy, with the same gaps. Throws 422 if that version has no form for it. */
  inVersionOf(codec: VersionCodec): VersionedObject {
    return this.#convert(this.object, this.#codec, codec);
  }

  /** Throws 422 if an edit in that version would lose something else, as when a missing count makes a list empty. */
  refuseLossIn(codec: VersionCodec): void {
    if (!jsonEqual(this.#convert(this.inVersionOf(codec), codec, this.#codec), this.object)) throw this.refusal();
  }

  /** The 422 for what it lacks. */
  refusal(): Error {
    return invalid(this.#codec.kind, this.metadata.name ?? '', this.#errors);
  }

  #convert(object: VersionedObject, from: VersionCodec, to: VersionCodec): VersionedObject {
    if (from.version === to.version) return to.version.copy(object);
    try {
      const converted = to.decode(convertPartial(object, from, to)).object;
      to.version.setDefaults(converted);
      return converted;
    } catch (error) {
      // The conversion's complaint would be about a placeholder.
      throw error instanceof ConversionRefused || error instanceof Malformed ? this.refusal() : error;
    }
  }
}
