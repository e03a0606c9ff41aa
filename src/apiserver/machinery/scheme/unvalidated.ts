import { copyObjectMeta } from '../meta/generated/copy.js';
import type { ObjectMeta } from '../meta/types.js';

// Generated code meets objects before they are validated, when they may lack what their types promise.

/** Every kind's type has `metadata`, but its schema lets a client leave it out. */
interface SentObject {
  metadata?: ObjectMeta;
}

export function defaultMetadata(object: SentObject): void {
  object.metadata ??= {};
}

export const copyMetadataOf = ({ metadata }: SentObject): ObjectMeta =>
  metadata === undefined ? {} : copyObjectMeta(metadata);

/** For any field, required or not: written in place, the comparison would look needless to a linter. */
export const isPresent = <T>(field: T | undefined): field is T => field !== undefined;
