import { crc32 } from 'node:zlib';
import type { ObjectRecord } from '../backends/batch.js';

// What the Store hands a backend for one object. docs/reference/formats.md describes it. Format version 1 stored the
// bare payload, which starts with a printable character, and such records are still read.

/** Says which code wrote a record, so that what it derived can be trusted. 0 stands for none. */
export interface Stamps {
  /** The types under which the payload was defaulted. */
  readonly schema: number;
  /** The secret with which the terms were hashed. */
  readonly secret: number;
  /** The fields and moments that the terms cover, besides the labels. */
  readonly fields: number;
}

/** The part of a large object that follows its metadata. It never changes, so later states can refer to the same one. */
export interface BodyReference {
  /** The revision that wrote it. */
  readonly id: number;
  readonly storedLength: number;
  readonly plainLength: number;
  readonly checksum: number;
  /** Of the plain bytes. */
  readonly digest: Buffer;
}

export interface RecordParts {
  readonly stamps: Stamps;
  /** What the index lists the object under. None holds a space. */
  readonly terms: readonly string[];
  readonly reference: BodyReference | undefined;
  /** The object or, if it has a body, its metadata. Encrypted, if the kind is. */
  readonly payload: Buffer;
}

export const NO_STAMPS: Stamps = { schema: 0, secret: 0, fields: 0 };

const MARKER = 0xf2;
const AT = { checksum: 1, length: 5, schema: 9, secret: 13, fields: 17, termsLength: 21, hasBody: 23, rest: 24 };
const REFERENCE = { id: 0, storedLength: 8, plainLength: 12, checksum: 16, digest: 20, end: 52 };

export const hasHeader = (bytes: Buffer): boolean => bytes[0] === MARKER;

// With the key and the revision, so that a record is not taken for another object's or another state's.
const checksumOf = ({ key, revision, bytes }: ObjectRecord, length: number): number =>
  crc32(bytes.subarray(AT.length, length), crc32(`${revision} ${key}`));

/** Gives a buffer that shares its memory with no other, since it may be cached. */
export function encodeRecord(key: string, revision: number, parts: RecordParts): Buffer {
  const { stamps, reference, payload } = parts;
  const terms = parts.terms.join(' ');
  const termsAt = AT.rest + (reference ? REFERENCE.end : 0);
  const bytes = Buffer.allocUnsafeSlow(termsAt + terms.length + payload.length);
  bytes[0] = MARKER;
  bytes.writeUInt32BE(bytes.length, AT.length);
  bytes.writeUInt32BE(stamps.schema, AT.schema);
  bytes.writeUInt32BE(stamps.secret, AT.secret);
  bytes.writeUInt32BE(stamps.fields, AT.fields);
  bytes.writeUInt16BE(terms.length, AT.termsLength);
  bytes[AT.hasBody] = reference ? 1 : 0;
  if (reference) writeReference(bytes.subarray(AT.rest), reference);
  bytes.write(terms, termsAt, 'latin1');
  bytes.set(payload, termsAt + terms.length);
  bytes.writeUInt32BE(checksumOf({ key, revision, bytes }, bytes.length), AT.checksum);
  return bytes;
}

function writeReference(target: Buffer, { id, storedLength, plainLength, checksum, digest }: BodyReference): void {
  target.writeBigUInt64BE(BigInt(id), REFERENCE.id);
  target.writeUInt32BE(storedLength, REFERENCE.storedLength);
  target.writeUInt32BE(plainLength, REFERENCE.plainLength);
  target.writeUInt32BE(checksum, REFERENCE.checksum);
  target.set(digest, REFERENCE.digest);
}

/** Reads a record's fields as they are asked for. A body may follow the record, in the same bytes. */
export class RecordView implements RecordParts {
  readonly #bytes: Buffer;

  /** Undefined for bytes with no header, or with one that does not fit them. It does not check the checksum. */
  static of(bytes: Buffer): RecordView | undefined {
    if (!hasHeader(bytes) || bytes.length < AT.rest) return undefined;
    const view = new RecordView(bytes);
    return view.#payloadAt <= view.length && view.length <= bytes.length ? view : undefined;
  }

  /** Undefined as well if the checksum does not match. */
  static verified(record: ObjectRecord): RecordView | undefined {
    const view = RecordView.of(record.bytes);
    return view && checksumOf(record, view.length) === record.bytes.readUInt32BE(AT.checksum) ? view : undefined;
  }

  private constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  /** Without the body. */
  get length(): number {
    return this.#bytes.readUInt32BE(AT.length);
  }

  get stamps(): Stamps {
    const bytes = this.#bytes;
    return {
      schema: bytes.readUInt32BE(AT.schema),
      secret: bytes.readUInt32BE(AT.secret),
      fields: bytes.readUInt32BE(AT.fields),
    };
  }

  get terms(): string[] {
    const text = this.#termsText;
    return text === '' ? [] : text.split(' ');
  }

  hasTermsOf(other: RecordView): boolean {
    return this.#termsText === other.#termsText;
  }

  get reference(): BodyReference | undefined {
    if (this.#bytes[AT.hasBody] === 0) return undefined;
    const bytes = this.#bytes.subarray(AT.rest);
    return {
      id: Number(bytes.readBigUInt64BE(REFERENCE.id)),
      storedLength: bytes.readUInt32BE(REFERENCE.storedLength),
      plainLength: bytes.readUInt32BE(REFERENCE.plainLength),
      checksum: bytes.readUInt32BE(REFERENCE.checksum),
      digest: bytes.subarray(REFERENCE.digest, REFERENCE.end),
    };
  }

  get payload(): Buffer {
    return this.#bytes.subarray(this.#payloadAt, this.length);
  }

  /** Undefined unless it came with the record. */
  get body(): Buffer | undefined {
    return this.length < this.#bytes.length ? this.#bytes.subarray(this.length) : undefined;
  }

  get #termsText(): string {
    return this.#bytes.toString('latin1', this.#termsAt, this.#payloadAt);
  }

  get #termsAt(): number {
    return AT.rest + (this.#bytes[AT.hasBody] === 0 ? 0 : REFERENCE.end);
  }

  get #payloadAt(): number {
    return this.#termsAt + this.#bytes.readUInt16BE(AT.termsLength);
  }
}
