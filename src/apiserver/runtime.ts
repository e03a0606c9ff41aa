// What generated code imports. Hand-written code has no need of it.
import { copyObjectMeta } from '../machinery/meta/generated/copy.js';
import type { ObjectMeta } from '../machinery/meta/types.js';

/** A deep copy. */
export { copyObjectMeta } from '../machinery/meta/generated/copy.js';
export { printerColumnsOf } from '../machinery/columns/printer-columns.js';
export type { Condition } from '../machinery/meta/condition.js';
export type { VersionedObject } from '../machinery/meta/types.js';
export { metaDefinitions } from '../machinery/meta/generated/schemas.js';
export { metaMessages } from '../machinery/protobuf/meta-messages.js';
export type { MessageField, MessageType } from '../machinery/protobuf/model.js';
export {
  asUnion,
  copyCoreValue,
  copyJsonObject,
  copyJsonValue,
  mapValues,
  unfinished,
  withUnknownFields,
  type Flattened,
} from '../machinery/scheme/copying.js';
export type { Kind, KindVersion } from '../machinery/scheme/kind.js';
export type { BeforeDefaults, HasDraft } from '../machinery/scheme/object-type.js';
export type { Schema, SchemaDocument } from '../machinery/scheme/schema.js';
export { Scheme } from '../machinery/scheme/scheme.js';

// Generated code meets objects before they are validated, when they may lack what their types promise.

/** Every kind's type has `metadata`, but its schema lets a client leave it out. */
interface SentObject {
  metadata?: ObjectMeta;
}

/** Gives an object that was sent without metadata an empty one. */
export function defaultMetadata(object: SentObject): void {
  object.metadata ??= {};
}

/** A deep copy of an object's metadata, which may still be absent. */
export const copyMetadataOf = ({ metadata }: SentObject): ObjectMeta =>
  metadata === undefined ? {} : copyObjectMeta(metadata);

/** For any field, required or not: written in place, the comparison would look needless to a linter. */
export const isPresent = <T>(field: T | undefined): field is T => field !== undefined;

/** Like `??`, but null is a value. */
export const orElse = <T>(field: T | undefined, fallback: NoInfer<T>): T => (isPresent(field) ? field : fallback);
