// LevelDB drops a damaged record of its write-ahead log, and the rest of that block, without a word. So the log is
// checked first. The format is in its db/log_format.h.
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { isRecord } from '../../../../machinery/json.js';
import { checksumOf } from './leveldb-encoding.js';

export const BLOCK_BYTES = 32 * 1024;
/** A checksum of 4 bytes, a length of 2, and the type. */
export const HEADER_BYTES = 7;
export const FRAGMENT = { whole: 1, first: 2, middle: 3, last: 4 };

const BLOCKS_PER_READ = 32;

/**
 * Names the first bad record that is known to have been synced, or that another write follows. Each write is synced before
 * the next, so a crash can tear only the last, though in any of its fragments. `logs` are oldest first.
 */
export async function findDamageInLogs(
  directory: string,
  logs: readonly { readonly name: string; readonly syncedBytes: number }[],
): Promise<string | undefined> {
  let damage: string | undefined;
  for (const { name, syncedBytes } of logs) {
    for await (const { block, start } of blocksOf(join(directory, name))) {
      for (let offset = 0; offset + HEADER_BYTES <= block.length;) {
        const end = endOfSoundRecord(block, offset);
        if (end === undefined) damage ??= `${name} is damaged at offset ${start + offset}`;
        const isNoTear =
          end === undefined ? start + offset < syncedBytes : startsWrite(block[offset + HEADER_BYTES - 1]);
        if (damage !== undefined && isNoTear) return damage;
        // The length may be what is damaged, so the next record could be anywhere.
        offset = end ?? offset + 1;
      }
    }
  }
  return undefined;
}

const startsWrite = (type: number | undefined): boolean => type === FRAGMENT.whole || type === FRAGMENT.first;

export function endOfSoundRecord(block: Buffer, offset: number): number | undefined {
  const typeAt = offset + HEADER_BYTES - 1;
  const type = block.readUInt8(typeAt);
  const end = offset + HEADER_BYTES + block.readUInt16LE(offset + 4);
  if (type < FRAGMENT.whole || type > FRAGMENT.last || end > block.length) return undefined;
  return checksumOf(block, typeAt, end) === block.readUInt32LE(offset) ? end : undefined;
}

/** Gives none for a log that a running server has deleted meanwhile. */
async function* blocksOf(path: string): AsyncIterable<{ block: Buffer; start: number }> {
  const file = await open(path).catch((error: unknown) => {
    if (!isRecord(error) || error.code !== 'ENOENT') throw error;
  });
  if (!file) return;
  try {
    const buffer = Buffer.allocUnsafe(BLOCKS_PER_READ * BLOCK_BYTES);
    for (let position = 0, bytesRead = buffer.length; bytesRead === buffer.length; position += bytesRead) {
      ({ bytesRead } = await file.read({ buffer, position }));
      for (let at = 0; at < bytesRead; at += BLOCK_BYTES) {
        yield { block: buffer.subarray(at, Math.min(at + BLOCK_BYTES, bytesRead)), start: position + at };
      }
    }
  } finally {
    await file.close();
  }
}
