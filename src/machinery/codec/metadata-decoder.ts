import { quote } from '../errors/field-errors.js';
import { metaDefinitions } from '../meta/generated/schemas.js';
import { toTime } from '../meta/scalars.js';
import type { HubObject, ObjectMeta, OwnerReference } from '../meta/types.js';
import { OBJECT_META } from '../scheme/schema.js';
import { isDateTime } from '../validation/decodable-formats.js';
import { Malformed } from './document.js';
import { Shape } from './schema-decoder.js';

const holder = new Shape<HubObject>({
  root: 'Holder',
  definitions: { ...metaDefinitions, Holder: { type: 'object', properties: { metadata: OBJECT_META } } },
});

/** For an object whose other fields have no fixed types. Takes the data over. Throws Malformed. */
export function readMetadata(data: unknown): { metadata: ObjectMeta; unknownPaths: string[] } {
  const { value, unknownPaths } = holder.read({ metadata: data ?? {} });
  canonicalizeMetadata(value.metadata);
  return { metadata: value.metadata, unknownPaths };
}

export function canonicalizeMetadata(metadata: ObjectMeta): void {
  for (const field of ['creationTimestamp', 'deletionTimestamp'] as const) {
    const time = metadata[field];
    if (time === undefined) continue;
    if (!isDateTime(time)) throw new Malformed(`metadata.${field} must be an RFC 3339 time, and is ${quote(time)}`);
    metadata[field] = toTime(new Date(time));
  }
  // Validation says which of these are missing; until then they must be strings, as their type promises.
  metadata.ownerReferences &&= metadata.ownerReferences.map((owner: Partial<OwnerReference>) => ({
    apiVersion: '',
    kind: '',
    name: '',
    uid: '',
    ...owner,
  }));
}
