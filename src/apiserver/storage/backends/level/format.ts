// The keys of a level directory, and their values. LevelDB verifies no checksum when it reads a table, and a damaged key
// simply goes missing. So values carry their own checksums, and what must not go missing is written in two places.
import { crc32 } from 'node:zlib';
import type { Counter } from '../../records/usage.js';
import type { ObjectRecord, Position } from '../backend.js';
import { objectRevisionIn, Reader, Writer } from '../encoding.js';

export const FORMAT_KEY = 'format';
export const HEAD_KEY = 'head';
export const HEAD_KEYS = [HEAD_KEY, 'spare-head'];
export const IDENTITY_KEY = 'identity';
export const RETIRED_KEY = 'retired';

export const BODIES = 'body/';
export const COUNTERS = 'counter/';
export const LOG = 'log/';
export const OBJECTS = 'object/';
export const RELEASES = 'released/';
/** Far from the objects, so that one damaged block does not hold both. */
export const WITNESSES = 'exists/';
/** Each holds the whole index. */
export const INDEXES = ['by-term/', 'term/'];

export interface Range {
  readonly gte: string;
  readonly lt: string;
}

/** "0" is the character after "/". */
export const allOf = (prefix: string): Range => ({ gte: prefix, lt: `${prefix.slice(0, -1)}0` });

/** Sixteen digits hold any safe integer, and sort as numbers do. */
const DIGITS = 16;
const digitsOf = (number: number): string => String(number).padStart(DIGITS, '0');

export const logKey = (revision: number): string => LOG + digitsOf(revision);
export const pieceKey = (bodyId: number, piece: number): string => `${BODIES}${digitsOf(bodyId)}/${piece}`;
export const releaseKey = (revision: number, bodyId: number): string =>
  `${RELEASES}${digitsOf(revision)}/${digitsOf(bodyId)}`;

/** The number that a key of the log, a piece or a release starts with. */
export const numberIn = (key: string): number => parseInt(key.slice(key.indexOf('/') + 1), 10);

const CHECKSUM_BYTES = 4;
const NUMBER_BYTES = 8;

/** Signed numbers and then a text, after a checksum that covers the key too. */
export function encodeChecked(key: string, numbers: readonly number[] = [], text = ''): Buffer {
  const textAt = CHECKSUM_BYTES + numbers.length * NUMBER_BYTES;
  const value = Buffer.allocUnsafe(textAt + Buffer.byteLength(text));
  numbers.forEach((number, index) => value.writeBigInt64BE(BigInt(number), CHECKSUM_BYTES + index * NUMBER_BYTES));
  value.write(text, textAt);
  value.writeUInt32BE(checksumOf(key, value));
  return value;
}

const checksumOf = (key: string, value: Buffer): number =>
  value.length === CHECKSUM_BYTES ? crc32(key) : crc32(value.subarray(CHECKSUM_BYTES), crc32(key));

export const isSound = (key: string, value: Buffer | undefined, numbers = 0): value is Buffer =>
  value !== undefined &&
  value.length >= CHECKSUM_BYTES + numbers * NUMBER_BYTES &&
  value.readUInt32BE() === checksumOf(key, value);

const numberAt = (value: Buffer, index: number): number =>
  Number(value.readBigInt64BE(CHECKSUM_BYTES + index * NUMBER_BYTES));

export function encodeObject(revision: number, bytes: Buffer): Buffer {
  const writer = new Writer();
  writer.revision(revision);
  return writer.finish(bytes);
}

export function decodeObject(key: string, value: Buffer): ObjectRecord {
  if (value.length < NUMBER_BYTES) return lostRecord(key, 0);
  return { key, revision: objectRevisionIn(value), bytes: value.subarray(NUMBER_BYTES) };
}

export const lostRecord = (key: string, revision: number): ObjectRecord => ({ key, revision, bytes: Buffer.alloc(0) });

export const encodeWitness = (key: string, revision: number): Buffer => encodeChecked(WITNESSES + key, [revision]);

/** The revision of the object's last write. */
export const decodeWitness = (key: string, value: Buffer | undefined): number | undefined =>
  isSound(WITNESSES + key, value, 1) ? numberAt(value, 0) : undefined;

export const encodeCounter = ({ name, objects, bytes, bodyBytes }: Counter): Buffer =>
  encodeChecked(COUNTERS + name, [objects, bytes, bodyBytes]);

export function decodeCounter(key: string, value: Buffer): Counter | undefined {
  if (!isSound(key, value, 3)) return undefined;
  const [objects, bytes, bodyBytes] = [numberAt(value, 0), numberAt(value, 1), numberAt(value, 2)];
  return { name: key.slice(COUNTERS.length), objects, bytes, bodyBytes };
}

export interface Release {
  readonly id: number;
  readonly storedLength: number;
}

export const encodeRelease = (key: string, { id, storedLength }: Release): Buffer =>
  encodeChecked(key, [id, storedLength]);

export const decodeRelease = (key: string, value: Buffer): Release | undefined =>
  isSound(key, value, 2) ? { id: numberAt(value, 0), storedLength: numberAt(value, 1) } : undefined;

export const encodeLogMark = (log: string, syncedBytes: number): Buffer => encodeChecked(log, [syncedBytes]);

export const decodeLogMark = (log: string, value: Buffer): number | undefined =>
  isSound(log, value, 1) ? numberAt(value, 0) : undefined;

const TASKS = ['none', 'fill', 'recount'] as const;

export interface Head {
  readonly position: Position;
  readonly epoch: number;
  /** Counts the writes of the head. Damage to a key can uncover an older value, so the higher copy is the true one. */
  readonly serial: number;
  /** The counters' checksums, added up. */
  readonly countersSum: number;
  /** What was begun in several writes, and must be undone or finished before the store is used. */
  readonly unfinished: (typeof TASKS)[number];
}

export const encodeHead = ({ position, epoch, serial, countersSum, unfinished }: Head): Buffer =>
  encodeChecked(HEAD_KEY, [position.revision, epoch, serial, countersSum, TASKS.indexOf(unfinished)], position.commit);

export function decodeHead(value: Buffer | undefined): Head | undefined {
  if (!isSound(HEAD_KEY, value, 5)) return undefined;
  return {
    position: { revision: numberAt(value, 0), commit: value.toString('utf8', CHECKSUM_BYTES + 5 * NUMBER_BYTES) },
    epoch: numberAt(value, 1),
    serial: numberAt(value, 2),
    countersSum: numberAt(value, 3),
    unfinished: TASKS[numberAt(value, 4)] ?? 'none',
  };
}

/** The head of a store whose history starts here. */
export const headAt = (position: Position): Head => ({
  position,
  epoch: position.revision,
  serial: 0,
  countersSum: 0,
  unfinished: 'none',
});

export const decodeHeadOfVersion1 = (value: Buffer): Head => headAt(new Reader(value).position());
