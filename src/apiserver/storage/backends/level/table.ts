// Finds the blocks of a LevelDB table that it cannot safely be given. The format is in its doc/table_format.md.
import { checksumOf, Cursor, KEY_SUFFIX_BYTES, uncompressSnappy, userKeyOf } from './leveldb-encoding.js';
import type { Table } from './manifest.js';

export interface Block {
  readonly offset: number;
  readonly size: number;
}

export interface BadBlock extends Block {
  /** The keys that it held lie between these. Undefined for one that only speeds lookups up. */
  readonly keys?: readonly [low: Buffer, high: Buffer];
}

export type Verdict =
  | { readonly kind: 'readable'; readonly badBlocks: readonly BadBlock[] }
  | { readonly kind: 'unreadable'; readonly offset: number };

export const FOOTER_BYTES = 48;
export const MAGIC = Buffer.from('57fb808b247547db', 'hex');
/** A block is followed by its compression and its checksum. */
const TRAILER_BYTES = 5;
const COMPRESSION = { none: 0, snappy: 1 };

/** A block whose checksum fails is bad only if its shape is damaged too. A damaged value shows by its own checksum. */
export function examineTable(file: Buffer, { firstKey, lastKey }: Table): Verdict {
  const footerAt = file.length - FOOTER_BYTES;
  const footer = new Cursor(file.subarray(footerAt));
  const [meta, index] = unlessMalformed(() => [blockAt(footer), blockAt(footer)]) ?? [];
  if (!meta || !index || !file.subarray(-MAGIC.length).equals(MAGIC) || endOf(meta) !== index.offset) {
    return { kind: 'unreadable', offset: footerAt };
  }
  const entries = blocksListedIn(file, index);
  if (!entries?.every(({ key }) => isKey(key))) return { kind: 'unreadable', offset: index.offset };

  // The one block that the meta block names is the filter, which LevelDB can do without.
  const hasFilter = blocksListedIn(file, meta)?.every(({ block }) => isIntact(file, block));
  const badBlocks: BadBlock[] = hasFilter ? [] : [meta];
  entries.forEach(({ key, block }, at) => {
    if (isIntact(file, block)) return;
    const [before, high] = [entries[at - 1]?.key, at === entries.length - 1 ? lastKey : key];
    const keys = unlessMalformed(() => entriesOf(file, block).map((entry) => entry.key)) ?? [];
    const [first, last] = [keys[0], keys.at(-1)];
    const fits = first && last && keys.every(isKey) && ascend(keys) && !ascend([high, last]);
    if (fits && (before ? ascend([before, first]) : !ascend([first, firstKey]))) return;
    badBlocks.push({ ...block, keys: [userKeyOf(before ?? firstKey), userKeyOf(high)] });
  });
  return { kind: 'readable', badBlocks };
}

/** Undefined if the list is damaged, whether or not its checksum shows that. */
function blocksListedIn(file: Buffer, list: Block): { key: Buffer; block: Block }[] | undefined {
  if (!isIntact(file, list)) return undefined;
  const listed = unlessMalformed(() =>
    entriesOf(file, list).map(({ key, value }) => ({ key, block: handleIn(value) })),
  );
  const isSound = listed?.every(({ block }) => endOf(block) <= list.offset);
  return isSound ? listed : undefined;
}

/** The number of the latest write in a table. Undefined if a block is damaged. */
export const lastSequenceIn = (file: Buffer): number | undefined =>
  unlessMalformed(() => {
    const footer = new Cursor(file.subarray(-FOOTER_BYTES));
    const [, index] = [blockAt(footer), blockAt(footer)];
    const entries = blocksListedIn(file, index);
    if (!entries) return undefined;
    let last = 0;
    for (const { block } of entries) {
      if (!isIntact(file, block)) return undefined;
      for (const { key } of entriesOf(file, block)) last = Math.max(last, Number(suffixOf(key) >> 8n));
    }
    return last;
  });

/** The number of the write, and in the lowest byte its type. */
const suffixOf = (key: Buffer): bigint => key.readBigUInt64LE(key.length - KEY_SUFFIX_BYTES);

/** LevelDB takes a block of zeros for one with no entries. */
export function emptyBlock(file: Buffer, { offset, size }: Block): void {
  file.fill(0, offset, offset + size + 1);
  file.writeUInt32LE(checksumOf(file, offset, offset + size + 1), offset + size + 1);
}

const blockAt = (cursor: Cursor): Block => ({ offset: cursor.varint(), size: cursor.varint() });
const handleIn = (value: Buffer): Block => blockAt(new Cursor(value));
const endOf = ({ offset, size }: Block): number => offset + size + TRAILER_BYTES;

function isIntact(file: Buffer, block: Block): boolean {
  const checksumAt = endOf(block) - 4;
  return endOf(block) <= file.length && checksumOf(file, block.offset, checksumAt) === file.readUInt32LE(checksumAt);
}

/** Throws a RangeError if the block is malformed. */
function entriesOf(file: Buffer, { offset, size }: Block): { key: Buffer; value: Buffer }[] {
  const [stored, compression] = [file.subarray(offset, offset + size), file.readUInt8(offset + size)];
  if (compression > COMPRESSION.snappy) throw new RangeError('the compression is unknown');
  const bytes = compression === COMPRESSION.none ? stored : uncompressSnappy(stored);
  // It ends with the offsets of the entries whose keys are written in full, and their number.
  const restarts = bytes.readUInt32LE(bytes.length - 4);
  if (restarts === 0) return [];
  const restartsAt = bytes.length - 4 * (restarts + 1);
  if (bytes.readUInt32LE(restartsAt) !== 0) throw new RangeError('the first entry is no restart');
  const cursor = new Cursor(bytes.subarray(0, restartsAt));
  const entries = [];
  let [key, restart] = [Buffer.alloc(0), 0];
  while (!cursor.isAtEnd) {
    const isRestart = restart < restarts && bytes.readUInt32LE(restartsAt + 4 * restart) === cursor.offset;
    if (isRestart) restart++;
    const [shared, unshared, valueBytes] = [cursor.varint(), cursor.varint(), cursor.varint()];
    if (shared > (isRestart ? 0 : key.length)) throw new RangeError('a key shares too much');
    key = Buffer.concat([key.subarray(0, shared), cursor.take(unshared)]);
    entries.push({ key, value: cursor.take(valueBytes) });
  }
  if (entries.length > 0 && restart !== restarts) throw new RangeError('a restart is not at an entry');
  return entries;
}

/** Its type is a deletion or a value. */
const isKey = (key: Buffer): boolean => (key.at(-KEY_SUFFIX_BYTES) ?? Infinity) <= 1;

/** Strictly, in LevelDB's order: by the key, and then the newest first. */
function ascend(keys: readonly Buffer[]): boolean {
  return keys.every((key, at) => {
    const before = keys[at - 1];
    if (!before) return true;
    const order = Buffer.compare(userKeyOf(before), userKeyOf(key));
    return order < 0 || (order === 0 && suffixOf(before) > suffixOf(key));
  });
}

function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return undefined;
  }
}
