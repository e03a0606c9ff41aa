// The binary encoding that level, PostgreSQL and backups share.
import { crc32 } from 'node:zlib';
import type { Batch, ChangeRecord, Position } from './backend.js';
import type { StoreIdentity } from './maintained-backend.js';

/** Of what level and PostgreSQL keep. Whatever an older release could misread takes a new version. */
export const FORMAT_VERSION = 2;

/** For a write to a store that was opened with `upgrade: false`. */
export const notUpgraded = (): Error =>
  new Error('the store has format version 1, which this release only reads; run "store migrate"');

/** A body is stored in pieces of this size, so that neither LevelDB nor the driver ever copies all of it at once. */
const BODY_PIECE_BYTES = 1024 * 1024;

/** The last piece is always short, and may be empty, so a reader knows where the body ends. */
export const countPieces = (bodyBytes: number): number => Math.floor(bodyBytes / BODY_PIECE_BYTES) + 1;
export const isLastPiece = (piece: Buffer): boolean => piece.length < BODY_PIECE_BYTES;

export const piecesOf = (body: Buffer): Buffer[] =>
  Array.from({ length: countPieces(body.length) }, (_, index) =>
    body.subarray(index * BODY_PIECE_BYTES, (index + 1) * BODY_PIECE_BYTES),
  );

/**
 * An object's revision, from the first eight bytes. One that damage has put out of range reads as 0, for unknown, so that
 * the object can still be backed up and restored with the others.
 */
export function objectRevisionIn(bytes: Buffer): number {
  const revision = Number(bytes.readBigUInt64BE());
  return Number.isSafeInteger(revision) ? revision : 0;
}

/** Writes big-endian numbers, and byte strings that start with their length. */
export class Writer {
  readonly #parts: Buffer[] = [];

  uint32(value: number): void {
    this.#reserve(4).writeUInt32BE(value);
  }

  revision(value: number): void {
    this.#reserve(8).writeBigUInt64BE(BigInt(value));
  }

  bytes(value: Buffer): void {
    this.uint32(value.length);
    this.#parts.push(value);
  }

  position({ revision, commit }: Position): void {
    this.revision(revision);
    this.bytes(Buffer.from(commit));
  }

  finish(...rest: Buffer[]): Buffer {
    return Buffer.concat([...this.#parts, ...rest]);
  }

  #reserve(length: number): Buffer {
    const part = Buffer.allocUnsafe(length);
    this.#parts.push(part);
    return part;
  }
}

/** Reads what a `Writer` wrote. The byte strings that it gives are views, not copies. */
export class Reader {
  readonly #value: Buffer;
  #offset = 0;

  constructor(value: Buffer) {
    this.#value = value;
  }

  uint32(): number {
    return this.#value.readUInt32BE(this.#skip(4));
  }

  revision(): number {
    const revision = Number(this.#value.readBigUInt64BE(this.#skip(8)));
    if (!Number.isSafeInteger(revision)) throw new Error('the store is damaged: a revision is out of range');
    return revision;
  }

  objectRevision(): number {
    return objectRevisionIn(this.#value.subarray(this.#skip(8)));
  }

  int64(): number {
    return Number(this.#value.readBigInt64BE(this.#skip(8)));
  }

  bytes(): Buffer {
    const start = this.#skip(this.uint32());
    return this.#value.subarray(start, this.#offset);
  }

  position(): Position {
    return { revision: this.revision(), commit: this.bytes().toString() };
  }

  get isAtEnd(): boolean {
    return this.#offset === this.#value.length;
  }

  rest(): Buffer {
    return this.#value.subarray(this.#offset);
  }

  /** Gives the offset at which the skipped bytes start. */
  #skip(length: number): number {
    if (this.#offset + length > this.#value.length) throw new Error('the store is damaged: a record is cut short');
    this.#offset += length;
    return this.#offset - length;
  }
}

export function encodeIdentity({ id, turn, run }: StoreIdentity): Buffer {
  const writer = new Writer();
  writer.bytes(Buffer.from(id));
  writer.revision(turn);
  writer.bytes(Buffer.from(run));
  return writer.finish();
}

export function decodeIdentity(value: Buffer): StoreIdentity {
  const reader = new Reader(value);
  return { id: reader.bytes().toString(), turn: reader.revision(), run: reader.bytes().toString() };
}

const HAS_BEFORE = 1;
const HAS_AFTER = 2;
/** Precedes the checksum. A batch of version 1 has neither, and starts with 0, the top byte of a revision. */
const BATCH_MARKER = 0xb2000000;
const CHECKED_FROM = 8;

export function encodeBatch({ parent, position, changes }: Batch): Buffer {
  const writer = new Writer();
  writer.uint32(BATCH_MARKER);
  writer.uint32(0);
  writer.position(parent);
  writer.position(position);
  writer.uint32(changes.length);
  for (const { key, revision, before, after } of changes) {
    writer.bytes(Buffer.from(key));
    writer.revision(revision);
    writer.uint32((before ? HAS_BEFORE : 0) | (after ? HAS_AFTER : 0));
    if (before) {
      writer.revision(before.revision);
      writer.bytes(before.bytes);
    }
    if (after) writer.bytes(after);
  }
  const value = writer.finish();
  value.writeUInt32BE(crc32(value.subarray(CHECKED_FROM)), CHECKED_FROM - 4);
  return value;
}

/** Undefined if it is damaged. */
export function decodeBatch(value: Buffer): Batch | undefined {
  const reader = new Reader(value);
  try {
    if (value[0] === 0) return readBatch(reader);
    const isSound = reader.uint32() === BATCH_MARKER && reader.uint32() === crc32(reader.rest());
    return isSound ? readBatch(reader) : undefined;
  } catch {
    return undefined;
  }
}

function readBatch(reader: Reader): Batch {
  const parent = reader.position();
  const position = reader.position();
  const changes: ChangeRecord[] = [];
  for (let left = reader.uint32(); left > 0; left--) {
    const key = reader.bytes().toString();
    const revision = reader.revision();
    const flags = reader.uint32();
    const before = flags & HAS_BEFORE ? { revision: reader.revision(), bytes: reader.bytes() } : undefined;
    changes.push({ key, revision, before, after: flags & HAS_AFTER ? reader.bytes() : undefined });
  }
  return { parent, position, changes };
}
