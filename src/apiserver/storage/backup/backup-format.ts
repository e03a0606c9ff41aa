import { createHash } from 'node:crypto';
import { SNAPSHOT_CHUNK_OBJECTS, type ObjectRecord, type Position } from '../backends/backend.js';
import { Reader, Writer } from '../backends/encoding.js';
import type { ObjectSource } from './object-source.js';

// docs/reference/formats.md describes this format. Whatever an older release could misread takes a new version.
const VERSION = 1;
export const MAGIC = Buffer.from('apiserver-backup');
const CHECKSUM_BYTES = 32;

/** Twenty times the largest request body. A damaged length must not make the reader hold the rest of the file. */
const MAX_STRING_BYTES = 64 * 1024 * 1024;

/** Writes the objects as they are stored, a chunk at a time, and gives their position. */
export async function writeBackup(source: ObjectSource, write: (bytes: Buffer) => Promise<void>): Promise<Position> {
  const checksum = createHash('sha256');
  const writeSummed = (bytes: Buffer): Promise<void> => {
    checksum.update(bytes);
    return write(bytes);
  };

  const header = new Writer();
  header.uint32(VERSION);
  await writeSummed(Buffer.concat([MAGIC, header.finish()]));

  const position = await source.snapshot((objects) => {
    const chunk = new Writer();
    for (const { key, revision, bytes } of objects) {
      chunk.bytes(Buffer.from(key));
      chunk.revision(revision);
      chunk.bytes(bytes);
    }
    return writeSummed(chunk.finish());
  });

  const trailer = new Writer();
  trailer.bytes(Buffer.alloc(0));
  trailer.position(position);
  await writeSummed(trailer.finish());
  await write(checksum.digest());
  return position;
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

  async read(visit: (objects: readonly ObjectRecord[]) => void | Promise<void>): Promise<Position> {
    await this.#header();
    let chunk: ObjectRecord[] = [];
    for (let key = await this.#string(); key.length > 0; key = await this.#string()) {
      chunk.push({ key: key.toString(), revision: await this.#revision(), bytes: await this.#string() });
      if (chunk.length < SNAPSHOT_CHUNK_OBJECTS) continue;
      await visit(chunk);
      chunk = [];
    }
    const position = { revision: await this.#revision(), commit: (await this.#string()).toString() };
    const written = await this.#queue.take(CHECKSUM_BYTES);
    if (written.length < CHECKSUM_BYTES) throw this.#damaged('it is cut short');
    if (!written.equals(this.#checksum.digest())) throw this.#damaged('its checksum does not match');
    if ((await this.#queue.take(1)).length > 0) throw this.#damaged('it goes on after its checksum');
    if (chunk.length > 0) await visit(chunk);
    return position;
  }

  async #header(): Promise<void> {
    if (!MAGIC.equals(await this.#queue.take(MAGIC.length))) throw new Error(`${this.#name} is not a backup`);
    this.#checksum.update(MAGIC);
    const version = (await this.#take(4)).readUInt32BE();
    if (version <= VERSION) return;
    throw new Error(
      `${this.#name} has format version ${version}, and this release reads ${VERSION}; run a newer release`,
    );
  }

  async #revision(): Promise<number> {
    return new Reader(await this.#take(8)).revision();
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
    return new Error(`${this.#name} is damaged: ${how}`);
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
    const parts = [this.#held];
    for (let total = this.#held.length; total < length;) {
      const next = await this.#chunks.next();
      if (next.done) break;
      parts.push(next.value);
      total += next.value.length;
    }
    const bytes = parts.length === 1 ? this.#held : Buffer.concat(parts);
    this.#held = bytes.subarray(length);
    return bytes.subarray(0, length);
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}
