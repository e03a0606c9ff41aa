// What generated code imports. Hand-written code has no need of it.
/** A deep copy. */
export { copyObjectMeta } from './machinery/meta/generated/copy.js';
export { metaDefinitions } from './machinery/meta/generated/schemas.js';
export { metaMessages } from './machinery/protobuf/meta-messages.js';
export type { MessageField, MessageType } from './machinery/protobuf/model.js';
export { copyJsonObject, copyJsonValue, mapValues, unfinished } from './machinery/scheme/copying.js';
export type { Kind, KindVersion } from './machinery/scheme/kind.js';
export type { Schema, SchemaDocument } from './machinery/scheme/schema.js';
export { Scheme } from './machinery/scheme/scheme.js';
export { copyMetadataOf, defaultMetadata, isPresent } from './machinery/scheme/unvalidated.js';
