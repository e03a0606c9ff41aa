// LevelDB's manifest lists the files of a database. LevelDB reads it only while opening, which also deletes files.
// The format is in its db/log_format.h and db/version_edit.cc.
import { BLOCK_BYTES, endOfSoundRecord, FRAGMENT, HEADER_BYTES } from './write-ahead-log.js';

export interface Manifest {
  /** The oldest write-ahead log that is needed. 0 until a database has been opened for the first time. */
  logNumber: number | undefined;
  /** LevelDB numbers its writes. This is the latest at the last edit. */
  lastSequence: number;
  /** From the edit that named the log. `flushed` holds the log before it, unless the database was just being opened. */
  logStart: { readonly sequence: number; readonly flushed: Table | undefined };
  /** By their numbers. */
  readonly tables: Map<number, Table>;
  readonly end: End;
}

/** A crash can leave the last edit torn. */
type End = { readonly kind: 'whole' | 'torn' } | { readonly kind: 'damaged'; readonly offset: number };

export interface Table {
  readonly name: string;
  readonly bytes: number;
  /** With LevelDB's suffix, as the last one. */
  readonly firstKey: Buffer;
  readonly lastKey: Buffer;
}

const TAG = { comparator: 1, logNumber: 2, lastSequence: 4, compactPointer: 5, deletedTable: 6, newTable: 7 };

export const numbered = (number: number, suffix: string): string => `${String(number).padStart(6, '0')}.${suffix}`;

export function parseManifest(bytes: Buffer): Manifest {
  const { records, end } = recordsIn(bytes);
  const manifest: Manifest = {
    logNumber: undefined,
    lastSequence: 0,
    logStart: { sequence: 0, flushed: undefined },
    tables: new Map(),
    end,
  };
  for (const edit of records) applyEdit(manifest, edit);
  return manifest;
}

/** Stops at a torn record, as LevelDB does. */
function recordsIn(bytes: Buffer): { records: Buffer[]; end: End } {
  const records: Buffer[] = [];
  let fragments: Buffer[] = [];
  for (let offset = 0; ;) {
    const leftInBlock = BLOCK_BYTES - (offset % BLOCK_BYTES);
    if (leftInBlock < HEADER_BYTES) offset += leftInBlock;
    const start = offset + HEADER_BYTES;
    if (offset >= bytes.length) return { records, end: { kind: fragments.length === 0 ? 'whole' : 'torn' } };
    const isTorn =
      start > bytes.length ||
      start + bytes.readUInt16LE(offset + 4) > bytes.length ||
      // A file system may have made the file longer, and not written the bytes.
      bytes.subarray(offset, start).every((byte) => byte === 0);
    if (isTorn) return { records, end: { kind: 'torn' } };
    const end = endOfSoundRecord(bytes, offset);
    if (end === undefined) return { records, end: { kind: 'damaged', offset } };
    const type = bytes.readUInt8(offset + 6);
    offset = end;
    if (type === FRAGMENT.whole || type === FRAGMENT.first) fragments = [];
    fragments.push(bytes.subarray(start, offset));
    if (type === FRAGMENT.whole || type === FRAGMENT.last) records.push(Buffer.concat(fragments.splice(0)));
  }
}

function applyEdit(manifest: Manifest, edit: Buffer): void {
  let offset = 0;
  function varint(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = edit[offset++] ?? 0;
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  }
  function string(): Buffer {
    const length = varint();
    return edit.subarray(offset, (offset += length));
  }

  const earlierLog = manifest.logNumber;
  let added: Table | undefined;
  while (offset < edit.length) {
    const tag = varint();
    if (tag === TAG.comparator) {
      string();
      continue;
    }
    // Every other field starts with a number: a counter, or a table's level.
    const number = varint();
    if (tag === TAG.logNumber) manifest.logNumber = number;
    else if (tag === TAG.lastSequence) manifest.lastSequence = number;
    else if (tag === TAG.compactPointer) string();
    else if (tag === TAG.deletedTable) manifest.tables.delete(varint());
    else if (tag === TAG.newTable) {
      const [table, bytes, firstKey, lastKey] = [varint(), varint(), string(), string()];
      added = { name: numbered(table, 'ldb'), bytes, firstKey, lastKey };
      manifest.tables.set(table, added);
    }
  }
  if (manifest.logNumber === earlierLog) return;
  manifest.logStart = { sequence: manifest.lastSequence, flushed: earlierLog === undefined ? undefined : added };
}
