import { createHash } from 'node:crypto';
import { CHUNK_BYTES, SNAPSHOT_CHUNK_OBJECTS, type ObjectRecord } from '../backends/backend.js';
import { objectRevisionIn, Writer } from '../backends/encoding.js';
import { MAX_LOST_KEYS, type ObjectSource, type Taken, type Visit } from './object-source.js';

// docs/reference/formats.md describes this format. Whatever an older release could misread takes a new version.
const VERSION = 2;
export const MAGIC = Buffer.from('apiserver-backup');
const CHECKSUM_BYTES = 32;

/** Four times the largest object. A damaged length must not make the reader hold the rest of the file. */
const MAX_STRING_BYTES = 256 * 1024 * 1024;

/** No release can read the file. */
export class UnsoundBackup extends Error {}

/** Writes the objects as they are stored, a chunk at a time, and gives their position. */
export async function writeBackup(source: ObjectSource, write: (bytes: Buffer) => Promise<void>): Promise<Taken> {
  const checksum = createHash('sha256');
  const writeSummed = (bytes: Buffer): Promise<void> => {
    checksum.update(bytes);
    return write(bytes);
  };

  const header = new Writer();
  header.uint32(VERSION);
  await writeSummed(Buffer.concat([MAGIC, header.finish()]));

  const taken = await source.snapshot(async (objects) => {
    for (const piece of piecesOf(objects)) await writeSummed(piece);
  });

  const trailer = new Writer();
  const { count = 0, keys = [] } = taken.lost ?? {};
  trailer.bytes(Buffer.alloc(0));
  trailer.position(taken);
  trailer.revision(count);
  trailer.uint32(keys.length);
  for (const key of keys) trailer.bytes(Buffer.from(key));
  await writeSummed(trailer.finish());
  await write(checksum.digest());
  return taken;
}

/** Small records are joined, to save writes. A large one is not copied. */
function* piecesOf(objects: readonly ObjectRecord[]): Iterable<Buffer> {
  let [piece, pieceBytes] = [new Writer(), 0];
  for (const { key, revision, bytes } of objects) {
    if (bytes.length > MAX_STRING_BYTES) throw new Error(`${key} is too large for a backup: ${bytes.length} bytes`);
    piece.bytes(Buffer.from(key));
    piece.revision(revision);
    pieceBytes += bytes.length;
    if (pieceBytes < CHUNK_BYTES) {
      piece.bytes(bytes);
      continue;
    }
    piece.uint32(bytes.length);
    yield* [piece.finish(), bytes];
    [piece, pieceBytes] = [new Writer(), 0];
  }
  yield piece.finish();
}

/** The checksum comes last, so what has been handed over counts only once the snapshot resolves. */
export const readBackup = (name: string, open: () => AsyncIterable<Buffer>): ObjectSource => ({
  async snapshot(visit) {
    const queue = new ByteQueue(open());
    try {
      return await new BackupReader(name, queue).read(visit);
    } finally {
      await queue.close();
    }
  },
});

class BackupReader {
  readonly #name: string;
  readonly #queue: ByteQueue;
  readonly #checksum = createHash('sha256');

  constructor(name: string, queue: ByteQueue) {
    this.#name = name;
    this.#queue = queue;
  }

  async read(visit: Visit): Promise<Taken> {
    const version = await this.#header();
    let [chunk, chunkBytes]: [ObjectRecord[], number] = [[], 0];
    for (let key = await this.#string(); key.length > 0; key = await this.#string()) {
      const revision = objectRevisionIn(await this.#take(8));
      const object = { key: key.toString(), revision, bytes: await this.#string() };
      chunkBytes += key.length + object.bytes.length;
      if (chunk.push(object) < SNAPSHOT_CHUNK_OBJECTS && chunkBytes < CHUNK_BYTES) continue;
      await visit(chunk);
      [chunk, chunkBytes] = [[], 0];
    }
    const position = { revision: await this.#number(), commit: (await this.#string()).toString() };
    const loss = version === 1 ? {} : await this.#loss();
    const written = await this.#queue.take(CHECKSUM_BYTES);
    if (written.length < CHECKSUM_BYTES) throw this.#damaged('it is cut short');
    if (!written.equals(this.#checksum.digest())) throw this.#damaged('its checksum does not match');
    if ((await this.#queue.take(1)).length > 0) throw this.#damaged('it goes on after its checksum');
    if (chunk.length > 0) await visit(chunk);
    return { ...position, ...loss };
  }

  async #loss(): Promise<Pick<Taken, 'lost'>> {
    const count = await this.#number();
    const named = (await this.#take(4)).readUInt32BE();
    if (named > MAX_LOST_KEYS) throw this.#damaged(`it names ${named} lost objects`);
    const keys: string[] = [];
    while (keys.length < named) keys.push((await this.#string()).toString());
    return count === 0 ? {} : { lost: { count, keys } };
  }

  async #header(): Promise<number> {
    if (!MAGIC.equals(await this.#queue.take(MAGIC.length))) throw new UnsoundBackup(`${this.#name} is not a backup`);
    this.#checksum.update(MAGIC);
    const version = (await this.#take(4)).readUInt32BE();
    if (version <= VERSION) return version;
    throw new Error(
      `${this.#name} has format version ${version}, and this release reads ${VERSION}; run a newer release`,
    );
  }

  async #number(): Promise<number> {
    const number = Number((await this.#take(8)).readBigUInt64BE());
    if (!Number.isSafeInteger(number)) throw this.#damaged('a number in it is out of range');
    return number;
  }

  async #string(): Promise<Buffer> {
    const length = (await this.#take(4)).readUInt32BE();
    if (length > MAX_STRING_BYTES) throw this.#damaged(`it has a field of ${length} bytes`);
    return this.#take(length);
  }

  async #take(length: number): Promise<Buffer> {
    const bytes = await this.#queue.take(length);
    if (bytes.length < length) throw this.#damaged('it is cut short');
    this.#checksum.update(bytes);
    return bytes;
  }

  #damaged(how: string): Error {
    return new UnsoundBackup(`${this.#name} is damaged: ${how}`);
  }
}

/** Takes bytes from a stream in pieces of any size. */
class ByteQueue {
  readonly #chunks: AsyncIterator<Buffer>;
  #held: Buffer = Buffer.alloc(0);

  constructor(stream: AsyncIterable<Buffer>) {
    this.#chunks = stream[Symbol.asyncIterator]();
  }

  /** Gives fewer bytes only at the end of the stream. */
  async take(length: number): Promise<Buffer> {
    if (this.#held.length >= length) return this.#takeHeld(length);
    const bytes = Buffer.allocUnsafe(length);
    let filled = this.#takeHeld(length).copy(bytes);
    while (filled < length) {
      const next = await this.#chunks.next();
      if (next.done) break;
      this.#held = next.value;
      filled += this.#takeHeld(length - filled).copy(bytes, filled);
    }
    return bytes.subarray(0, filled);
  }

  #takeHeld(maxLength: number): Buffer {
    const bytes = this.#held.subarray(0, maxLength);
    this.#held = this.#held.subarray(bytes.length);
    return bytes;
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}
