import { messageOf } from '../../../machinery/errors/message-of.js';
import type { ObjectRecord } from '../backends/backend.js';
import type { Change, EncodedObject, StoreCodec, StoredObject } from '../types.js';

/** What an object or a change costs in memory besides its bytes: its records, its key and a buffer's bookkeeping. */
const OVERHEAD_BYTES = 512;

export const storedObject = (
  key: string,
  revision: number,
  { bytes, labels }: EncodedObject,
  isOutdated = false,
): StoredObject => ({ key, revision, bytes: ownBytes(bytes), labels, isOutdated });

export function revive(codec: StoreCodec, { key, revision, bytes, isStale = false }: ObjectRecord): StoredObject {
  try {
    const revived = codec.revive(key, bytes);
    return storedObject(ownKey(key), revision, revived, isStale || revived.bytes !== bytes);
  } catch (cause) {
    throw new Error(`cannot read the stored object ${JSON.stringify(key)}: ${messageOf(cause)}`, { cause });
  }
}

export const sizeOf = (object: StoredObject | undefined): number => (object ? OVERHEAD_BYTES + object.bytes.length : 0);

export const sizeOfChange = ({ before, after }: Change): number =>
  OVERHEAD_BYTES + (before?.bytes.length ?? 0) + (after?.bytes.length ?? 0);

/** A joined or sliced string keeps its sources alive, such as a request's URL or body. A copy does not. */
export function ownKey(key: string): string {
  const copy = Buffer.from(key).toString();
  if (copy !== key) throw new TypeError(`the key ${JSON.stringify(key)} is not valid Unicode`);
  return copy;
}

/** A view keeps its whole block alive: one of Node's pooled 8 KiB slabs, or a batch read from the backend. */
function ownBytes(bytes: Buffer): Buffer {
  if (bytes.length === bytes.buffer.byteLength) return bytes;
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  copy.set(bytes);
  return copy;
}
