import { isRecord } from '../json.js';
import type { VersionedObject } from '../meta/types.js';

const isVersionedObject = (value: unknown): value is VersionedObject =>
  isRecord(value) && typeof value.apiVersion === 'string' && typeof value.kind === 'string' && isRecord(value.metadata);

/** For bytes that this library wrote, and checked then. Each call gives a fresh object. */
export const parseStored = (bytes: Buffer): VersionedObject => parseStoredText(bytes.toString());

export function parseStoredText(text: string): VersionedObject {
  const value: unknown = JSON.parse(text);
  if (!isVersionedObject(value)) throw new Error('the stored bytes are not a Kubernetes object');
  return value;
}

export const toJsonBytes = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));
