import { promisify } from 'node:util';
import {
  brotliCompress,
  brotliCompressSync,
  brotliDecompress,
  brotliDecompressSync,
  constants,
  crc32,
} from 'node:zlib';
import type { ObjectRecord } from '../backends/backend.js';
import type { Encryption } from '../encryption/encryption.js';
import { hasHeader, NO_STAMPS, RecordView, type BodyReference, type RecordParts } from './record.js';

// From a record to the JSON that it holds: checksums, decryption and decompression.

/** Bytes that changed after they were written, as opposed to sound ones that this server cannot make sense of. */
export class Corrupt extends Error {}

/** Throws Corrupt. */
export function partsOf(record: ObjectRecord): RecordParts & { readonly body: Buffer | undefined } {
  const { bytes } = record;
  if (bytes.length === 0) throw new Corrupt('its record is lost');
  if (!hasHeader(bytes)) return { stamps: NO_STAMPS, terms: [], reference: undefined, payload: bytes, body: undefined };
  const view = RecordView.verified(record);
  if (!view) throw new Corrupt('its checksum does not match');
  return view;
}

/** The JSON in a record that has its body with it, as those of a snapshot or a backup do. Throws what is wrong. */
export function openRecord(record: ObjectRecord, encryption: Encryption): Buffer {
  const { payload, reference, body } = partsOf(record);
  const plain = encryption.open(record.key, payload);
  if (!reference) return plain;
  return joined(plain, brotliDecompressSync(encryption.open(record.key, checked(reference, body))));
}

/** As `openRecord`, for a body that was kept apart. It is decompressed off the main thread. */
export async function openBody(
  { key, head, reference }: { key: string; head: Buffer; reference: BodyReference },
  body: Buffer | undefined,
  encryption: Encryption,
): Promise<Buffer> {
  const chunkSize = Math.max(reference.plainLength + 1, constants.Z_MIN_CHUNK);
  return joined(head, await promisify(brotliDecompress)(encryption.open(key, checked(reference, body)), { chunkSize }));
}

function checked(reference: BodyReference, body: Buffer | undefined): Buffer {
  if (!body) throw new Corrupt('its body is lost');
  if (crc32(body) !== reference.checksum) throw new Corrupt('the checksum of its body does not match');
  return body;
}

// The head is a document of its own, so it ends in a brace where the whole goes on.
const joined = (head: Buffer, rest: Buffer): Buffer => Buffer.concat([head.subarray(0, -1), rest]);

export const headOfJson = (json: Buffer, headLength: number): Buffer =>
  Buffer.concat([json.subarray(0, headLength), Buffer.from('}')]);

/** This quality takes a few milliseconds a megabyte, and shrinks JSON nearly as gzip does. */
const FAST = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };

/** Off the main thread. Each chunk is a trip back to it. */
export const compressBody = (plain: Buffer): Promise<Buffer> =>
  promisify(brotliCompress)(plain, { ...FAST, chunkSize: Math.max(plain.length >> 1, constants.Z_DEFAULT_CHUNK) });

export const sealBody = (key: string, plain: Buffer, encryption: Encryption, compressed?: Buffer): Buffer =>
  encryption.seal(key, compressed ?? brotliCompressSync(plain, FAST));
