// The encodings that LevelDB's own files share.

const CASTAGNOLI = 0x82f63b78;
const REMAINDERS = Int32Array.from({ length: 256 }, (_, byte) => {
  let remainder = byte;
  for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? CASTAGNOLI : 0);
  return remainder;
});

/** A CRC-32C, rotated and offset as LevelDB stores it. */
export function checksumOf(bytes: Buffer, start: number, end: number): number {
  let crc = -1;
  for (let at = start; at < end; at++) crc = (crc >>> 8) ^ (REMAINDERS[(crc ^ (bytes[at] ?? 0)) & 0xff] ?? 0);
  return (((~crc >>> 15) | (~crc << 17)) + 0xa282ead8) >>> 0;
}

/** LevelDB ends each key with its type and a sequence number. */
export const KEY_SUFFIX_BYTES = 8;

export const userKeyOf = (key: Buffer): Buffer => key.subarray(0, -KEY_SUFFIX_BYTES);

/** Reads little-endian numbers, and throws a RangeError past the end. */
export class Cursor {
  offset = 0;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get isAtEnd(): boolean {
    return this.offset >= this.#bytes.length;
  }

  uint(length: number): number {
    this.offset += length;
    return this.#bytes.readUIntLE(this.offset - length, length);
  }

  varint(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.uint(1);
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  }

  take(length: number): Buffer {
    if (this.offset + length > this.#bytes.length) throw new RangeError('a field runs past the end');
    return this.#bytes.subarray(this.offset, (this.offset += length));
  }
}

/** Three bytes copy at most 64. */
const MAX_SNAPPY_RATIO = 22;

/** Throws a RangeError if it is malformed. */
export function uncompressSnappy(compressed: Buffer): Buffer {
  const input = new Cursor(compressed);
  const size = input.varint();
  if (!(size <= compressed.length * MAX_SNAPPY_RATIO)) throw new RangeError('the length is impossible');
  const output = Buffer.allocUnsafe(size);
  let at = 0;
  while (!input.isAtEnd) {
    const tag = input.uint(1);
    const [kind, rest] = [tag % 4, tag >> 2];
    if (kind === 0) {
      const literal = input.take(1 + (rest < 60 ? rest : input.uint(rest - 59)));
      output.set(literal, at);
      at += literal.length;
      continue;
    }
    const end = at + (kind === 1 ? 4 + (rest % 8) : 1 + rest);
    const distance = kind === 1 ? (rest >> 3) * 256 + input.uint(1) : input.uint(kind === 2 ? 2 : 4);
    if (distance === 0 || distance > at) throw new RangeError('a copy has no source');
    for (; at < end; at++) output[at] = output[at - distance] ?? 0;
  }
  if (at !== size) throw new RangeError('the length is wrong');
  return output;
}
