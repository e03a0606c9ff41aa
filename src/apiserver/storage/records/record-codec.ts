import { crc32 } from 'node:zlib';
import { messageOf } from '../../../machinery/errors/message-of.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import { inTurns } from '../../../machinery/steps.js';
import type { ObjectRecord } from '../backends/backend.js';
import { Undecryptable, type Encryption } from '../encryption/encryption.js';
import { unreadable } from '../errors.js';
import { kindPrefixOf } from '../key-range.js';
import type { EncodedObject, Findable, StoreCodec, StoredObject, Transaction } from '../types.js';
import { areFew, Entry, type Damage } from './entry.js';
import { compressBody, Corrupt, headOfJson, openBody, openRecord, partsOf, sealBody } from './open-record.js';
import { encodeRecord, NO_STAMPS, RecordView, type BodyReference, type RecordParts, type Stamps } from './record.js';
import { Terms } from './terms.js';

/** A new state of an object. */
export interface Encoded {
  readonly entry: Entry;
  readonly object: StoredObject;
  /** A body that the backend does not have yet. */
  readonly body: Buffer | undefined;
}

export interface Preparation {
  /** The JSON that the object replaces. */
  readonly before: Buffer | undefined;
  readonly turn: () => Promise<void> | undefined;
}

/** A smaller body is compressed in less time than a trip to another thread takes. */
const MIN_PRECOMPRESSED_BYTES = 128 * 1024;

interface Options {
  readonly codec: StoreCodec;
  readonly encryption: Encryption;
  /** Whether the backend has a reader, and so an index and a place for bodies. */
  readonly hasReader: boolean;
}

/** Turns objects into records, and records into entries. */
export class RecordCodec {
  #terms: Terms;
  readonly #codec: StoreCodec;
  #encryption: Encryption;
  readonly #hasReader: boolean;
  /** By the prefix of a kind that is served. */
  readonly #stamps = new Map<string, Stamps>();
  readonly #prepared = new WeakMap<VersionedObject, { readonly plain: Buffer; readonly compressed?: Buffer }>();

  constructor({ codec, encryption, hasReader }: Options) {
    this.#terms = new Terms(encryption);
    this.#codec = codec;
    this.#encryption = encryption;
    this.#hasReader = hasReader;
  }

  get terms(): Terms {
    return this.#terms;
  }

  /** Entries that were decoded before keep what the old keys made of them. */
  useKeys(encryption: Encryption): void {
    this.#encryption = encryption;
    this.#terms = new Terms(encryption);
    this.#stamps.clear();
  }

  /** Those that a record under this key gets today. */
  stampsFor(key: string): Stamps {
    const kind = kindPrefixOf(key);
    const known = this.#stamps.get(kind);
    if (known) return known;
    const fingerprints = this.#codec.fingerprintsOf(key);
    if (!fingerprints) return NO_STAMPS;
    const { schema, fields } = fingerprints;
    const stamps = this.#hasReader ? { schema, secret: this.terms.stampFor(key), fields } : { ...NO_STAMPS, schema };
    this.#stamps.set(ownKey(kind), stamps);
    return stamps;
  }

  beforePut(tx: Transaction, ...put: Parameters<Transaction['put']>): void {
    this.#codec.beforePut?.(tx, ...put);
  }

  /** Does the slow part of `encode` ahead of time. The object must not change afterwards. */
  async prepare(object: VersionedObject, preparation: Preparation): Promise<void> {
    const encoding = this.#codec.encodeBody?.(object);
    const plain = encoding && (await inTurns(encoding, preparation));
    if (!plain) return;
    const isNew = !preparation.before?.subarray(-plain.length).equals(plain);
    const isWorthIt = this.#hasReader && isNew && plain.length >= MIN_PRECOMPRESSED_BYTES;
    this.#prepared.set(object, isWorthIt ? { plain, compressed: await compressBody(plain) } : { plain });
  }

  /** A dry run has no revision to give, and the object keeps the one that it came with. */
  encode(
    key: string,
    given: VersionedObject,
    revision: number | undefined,
    before: Entry | undefined,
    mayBeUnpruned = false,
  ): Encoded {
    const prepared = this.#prepared.get(given);
    const encoded = this.#codec.encode(key, given, revision, prepared?.plain);
    const state = { key, revision: revision ?? before?.revision ?? 0 };
    const headLength = this.#hasReader ? encoded.headLength : undefined;
    const plain = headLength === undefined ? encoded.bytes : headOfJson(encoded.bytes, headLength);
    const { reference, body } =
      headLength === undefined
        ? NO_BODY
        : this.#bodyFor(state, encoded.bytes.subarray(headLength), before, prepared?.compressed);
    const payload = this.#encryption.seal(key, plain);
    const stamps = this.stampsFor(key);
    const revived = mayBeUnpruned ? this.#codec.revive(key, encoded.bytes) : undefined;
    if (revived?.isPruned) {
      // With no stamp for its schema, it is pruned whenever it is read.
      const parts = { stamps: { ...stamps, schema: 0 }, terms: this.#termsOf(key, revived), reference, payload };
      const entry = this.decode({ ...state, bytes: encodeRecord(key, state.revision, parts) });
      return { entry, object: { ...objectOf(state, revived.bytes, true), unpruned: () => encoded.bytes }, body };
    }
    const bytes = encodeRecord(key, state.revision, { stamps, terms: this.#termsOf(key, encoded), reference, payload });

    const json = objectOf(state, payload === plain ? bytes.subarray(bytes.length - plain.length) : ownBytes(plain));
    const labels = areFew(encoded.labels) ? encoded.labels : this.#codec.labelsOf;
    const entry = new Entry({ key, revision: state.revision, bytes }, contentOf(json, reference), labels);
    return { entry, object: reference ? objectOf(state, encoded.bytes) : json, body };
  }

  /** For an entry that may be kept. It never throws: what cannot be read gives a damaged entry. */
  decode({ key, revision, bytes }: ObjectRecord): Entry {
    return this.#decode({ key: ownKey(key), revision, bytes: ownBytes(bytes) }, false);
  }

  /** For an entry that serves one request, and may share memory with what came with it. */
  decodeTransient(record: ObjectRecord): Entry {
    return this.#decode(record, true);
  }

  /** Throws 500 if the body is damaged. */
  async withBody(entry: Entry, body: Buffer | undefined): Promise<StoredObject> {
    const { key, head } = entry;
    try {
      const { reference, stamps } = partsOf({ key, revision: entry.revision, bytes: entry.record });
      if (!reference) return head;
      const stored = await openBody({ key, head: head.bytes, reference }, body, this.#encryption);
      const { bytes, isPruned } = this.#underTodaysTypes(key, stored, stamps);
      const object = objectOf(entry, bytes, head.isOutdated || bytes !== stored, true);
      return isPruned ? { ...object, unpruned: () => stored } : object;
    } catch (error) {
      throw unreadable(key, damageOf(error).message);
    }
  }

  /** The same state, with the terms that it would get today. Its payload and its body stay as they are. */
  reindexed(entry: Entry, object: StoredObject): Entry {
    const { key, revision } = entry;
    const { reference, payload, stamps: old } = partsOf({ key, revision, bytes: entry.record });
    const today = this.stampsFor(key);
    const stamps = object.isOutdated ? { ...today, schema: old.schema } : today;
    const terms = this.#termsOf(key, this.#codec.revive(key, object.bytes));
    return this.decode({ key, revision, bytes: encodeRecord(key, revision, { stamps, terms, reference, payload }) });
  }

  /** The terms that a record is listed under, if they are those that it would get today. */
  currentTermsOf({ key, record, damage }: Entry): string[] | undefined {
    const [view, today] = [damage?.cause === 'corrupt' ? undefined : RecordView.of(record), this.stampsFor(key)];
    const isCurrent = today.secret !== 0 && view?.stamps.secret === today.secret && view.stamps.fields === today.fields;
    return isCurrent ? view.terms : undefined;
  }

  /** Worked out from the object itself. If the API's code fails on it, they are unknown. */
  indexedValuesOf({ key, bytes }: StoredObject): NonNullable<Findable['indexed']> {
    try {
      return this.#codec.revive(key, bytes).findable?.().indexed ?? 'unknown';
    } catch {
      return 'unknown';
    }
  }

  #decode(record: ObjectRecord, isTransient: boolean): Entry {
    const { key } = record;
    try {
      const { stamps, reference, payload, body } = partsOf(record);
      const isSealOutdated = !this.#encryption.isCurrent(key, payload);
      const stored = body ? openRecord(record, this.#encryption) : this.#encryption.open(key, payload);
      const apart = body ? undefined : reference;
      const { bytes, isPruned } = apart ? { bytes: stored } : this.#underTodaysTypes(key, stored, stamps);
      const kept = isTransient || bytes === payload ? bytes : ownBytes(bytes);
      const json = objectOf(record, kept, isSealOutdated || bytes !== stored, isTransient);
      const served = isPruned ? { ...json, unpruned: () => openRecord(record, this.#encryption) } : json;
      return new Entry(record, contentOf(served, apart), this.#codec.labelsOf);
    } catch (error) {
      return new Entry(record, { kind: 'damaged', damage: damageOf(error) });
    }
  }

  #underTodaysTypes(key: string, stored: Buffer, { schema }: Stamps): Pick<EncodedObject, 'bytes' | 'isPruned'> {
    const isCurrent = schema !== 0 && schema === this.stampsFor(key).schema;
    return isCurrent && !this.#codec.lacksDefaults?.(key, stored) ? { bytes: stored } : this.#codec.revive(key, stored);
  }

  #termsOf(key: string, { labels, findable }: EncodedObject): RecordParts['terms'] {
    return this.#hasReader && findable ? this.terms.of(key, labels, findable()) : [];
  }

  /** The digest is keyed with the secret, so a body is written again when that changes. */
  #bodyFor(
    { key, revision }: { key: string; revision: number },
    plain: Buffer,
    before: Entry | undefined,
    compressed: Buffer | undefined,
  ): { reference: BodyReference; body: Buffer | undefined } {
    const digest = this.#encryption.digest(key, plain);
    const old = before?.content.kind === 'head' ? RecordView.of(before.record)?.reference : undefined;
    if (old?.digest.equals(digest)) return { reference: old, body: undefined };
    const body = sealBody(key, plain, this.#encryption, compressed);
    const lengths = { storedLength: body.length, plainLength: plain.length };
    return { reference: { id: revision, ...lengths, checksum: crc32(body), digest }, body };
  }
}

const NO_BODY = { reference: undefined, body: undefined };

const objectOf = (
  { key, revision }: { key: string; revision: number },
  bytes: Buffer,
  isOutdated = false,
  isTransient = false,
): StoredObject => ({ key, revision, bytes, isOutdated, isTransient });

const contentOf = (json: StoredObject, reference: BodyReference | undefined): Entry['content'] =>
  reference ? { kind: 'head', json, plainLength: reference.plainLength } : { kind: 'whole', json };

function damageOf(error: unknown): Damage {
  if (error instanceof Corrupt) return { cause: 'corrupt', message: error.message };
  if (error instanceof Undecryptable) return { cause: 'undecryptable', message: error.message };
  // The parser's complaint quotes the bytes, which may be secret.
  return { cause: 'undecodable', message: error instanceof SyntaxError ? 'it is not JSON' : messageOf(error) };
}

/** A joined or sliced string keeps its sources alive, such as a request's URL or body. A copy does not. */
export function ownKey(key: string): string {
  const copy = Buffer.from(key).toString();
  if (copy !== key) throw new TypeError(`the key ${JSON.stringify(key)} is not valid Unicode`);
  return copy;
}

/** A view keeps its whole block alive: one of Node's pooled 8 KiB slabs, or a batch read from the backend. */
export function ownBytes(bytes: Buffer): Buffer {
  if (bytes.length === bytes.buffer.byteLength) return bytes;
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  copy.set(bytes);
  return copy;
}
