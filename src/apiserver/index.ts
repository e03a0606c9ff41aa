export { ConversionRefused, fieldError, type FieldError } from './machinery/errors/field-errors.js';
export type { Int32, Int64, JsonObject, JsonValue, Time } from './machinery/meta/scalars.js';
export type { HubObject, ObjectMeta, VersionedObject } from './machinery/meta/types.js';
export type { Kind, KindVersion } from './machinery/scheme/kind.js';
export type { Definitions } from './machinery/scheme/schema.js';
export { Scheme } from './machinery/scheme/scheme.js';
export type { Backend, Batch, ChangeRecord, LogPage, ObjectRecord, Position } from './storage/backend.js';
