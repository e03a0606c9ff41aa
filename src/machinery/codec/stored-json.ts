import { isRecord } from '../json.js';
import type { VersionedObject } from '../meta/types.js';
import { isMetadataTime } from '../validation/formats.js';
import { wellFormedJson } from './surrogates.js';

const isVersionedObject = (value: unknown): value is VersionedObject =>
  isRecord(value) && typeof value.apiVersion === 'string' && typeof value.kind === 'string' && isRecord(value.metadata);

function parseObject(text: string): VersionedObject {
  const value: unknown = JSON.parse(text);
  if (!isVersionedObject(value)) throw new Error('the stored bytes are not a Kubernetes object');
  return value;
}

/** For bytes that this library wrote, and checked then. Each call gives a fresh object. */
export const parseStored = (bytes: Buffer): VersionedObject => parseObject(bytes.toString());

/** For what a backend holds. Any release may have written it, so what strict clients could not read is mended. */
export function parseStoredText(text: string): VersionedObject {
  const object = parseObject(wellFormedJson(text));
  for (const entry of object.metadata.managedFields ?? []) {
    if (entry.time !== undefined && !isMetadataTime(entry.time)) delete entry.time;
  }
  return object;
}

/** JSON that a strict parser takes, even if server code has cut a string through a surrogate pair. */
export function toJsonText(value: unknown): string {
  const text = JSON.stringify(value);
  const mended = wellFormedJson(text);
  // Two keys may have become one.
  return mended === text ? text : JSON.stringify(JSON.parse(mended));
}

export const toJsonBytes = (value: unknown): Buffer => Buffer.from(toJsonText(value));
