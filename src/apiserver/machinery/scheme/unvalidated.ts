import { copyObjectMeta } from '../meta/generated/copy.js';
import type { ObjectMeta } from '../meta/types.js';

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
