import type { Position } from '../backend.js';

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
    return Number(this.#value.readBigUInt64BE(this.#skip(8)));
  }

  bytes(): Buffer {
    const start = this.#skip(this.uint32());
    return this.#value.subarray(start, this.#offset);
  }

  position(): Position {
    return { revision: this.revision(), commit: this.bytes().toString() };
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
