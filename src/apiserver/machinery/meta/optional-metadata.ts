import { copyObjectMeta } from './generated/copy.js';
import type { ObjectMeta } from './types.js';

/** Every kind's type has `metadata`, but its schema lets a client leave it out. */
interface SentObject {
  metadata?: ObjectMeta;
}

export function defaultMetadata(object: SentObject): void {
  object.metadata ??= {};
}

export const copyMetadataOf = ({ metadata }: SentObject): ObjectMeta =>
  metadata === undefined ? {} : copyObjectMeta(metadata);
