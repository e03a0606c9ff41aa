import { constants, createGzip } from 'node:zlib';

declare module 'zlib' {
  interface Gzip {
    /** Node has it on every zlib stream, and its types only on some. */
    reset(): void;
  }
}

/** The most that one part of the output holds. */
const PART_BYTES = 64 * 1024;
const MAX_SPARE_COMPRESSORS = 8;

/** Only a full garbage collection frees a zlib stream, and all that its listeners hold. So they are used again. */
const spares: Compressor[] = [];

/** Compresses one body with gzip, a chunk at a time. */
export class Compressor {
  readonly #gzip = createGzip({ level: constants.Z_BEST_SPEED, chunkSize: PART_BYTES });
  readonly #parts: Buffer[] = [];
  #fail: ((error: Error) => void) | undefined;

  static take(): Compressor {
    return spares.pop() ?? new Compressor();
  }

  private constructor() {
    this.#gzip.on('data', (part: Buffer) => this.#parts.push(part)).on('error', (error) => this.#fail?.(error));
  }

  /** Gives the output so far, once it has finished with the chunk. */
  add(chunk: Buffer): Promise<Buffer[]> {
    return this.#outputAfter((done) => this.#gzip.write(chunk, done));
  }

  /** Gives the rest of the output. The compressor then belongs to the next caller of `take`. */
  async end(chunk: Buffer): Promise<Buffer[]> {
    this.#gzip.write(chunk);
    const parts = await this.#outputAfter((done) => this.#gzip.flush(constants.Z_FINISH, done));
    this.#gzip.reset();
    if (spares.length < MAX_SPARE_COMPRESSORS) spares.push(this);
    else this.#gzip.destroy();
    return parts;
  }

  async #outputAfter(step: (done: () => void) => void): Promise<Buffer[]> {
    await new Promise<void>((resolve, reject) => {
      this.#fail = reject;
      step(resolve);
    });
    return this.#parts.splice(0);
  }
}
