import { finished } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { constants, createGzip, type Gzip } from 'node:zlib';
import { abortable } from '../../../machinery/abort.js';
import type { Exchange } from '../exchange.js';
import { parseAccept } from '../request/media-types.js';

/** As in Kubernetes, a reply below this size is not worth compressing. It is sent in one piece. */
const LARGE_REPLY_BYTES = 128 * 1024;
/** Smaller writes cost up to three times the CPU on HTTP/2, and larger ones save nothing. */
export const CHUNK_BYTES = 64 * 1024;

export function sendBody(exchange: Exchange, code: number, contentType: string, bytes: Buffer): Promise<void> {
  const body = new BodyWriter(exchange, code, contentType);
  body.add(bytes);
  return body.end();
}

/** Sends a body that is made as it goes, at the pace of the client: `add` its pieces, and `flush` whenever it is full. */
export class BodyWriter {
  readonly #exchange: Exchange;
  readonly #code: number;
  readonly #contentType: string;
  #pieces: Buffer[] = [];
  #bytes = 0;
  /** Set once the response has begun. A new buffer for each chunk of a long reply would set off full garbage collections. */
  #chunk: Buffer | undefined;
  #gzip: Gzip | undefined;
  readonly #compressed: Buffer[] = [];

  constructor(exchange: Exchange, code: number, contentType: string) {
    this.#exchange = exchange;
    this.#code = code;
    this.#contentType = contentType;
  }

  get isFull(): boolean {
    return this.#bytes >= (this.#chunk ? CHUNK_BYTES : LARGE_REPLY_BYTES);
  }

  add(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#bytes += piece.length;
  }

  async flush(): Promise<void> {
    await this.#writePieces();
    // A fast reader never pushes back, and must not keep other requests waiting.
    await setImmediate();
  }

  async end(): Promise<void> {
    if (this.#chunk === undefined && !this.isFull) {
      this.#exchange.send(this.#code, { 'content-type': this.#contentType }, this.#takePieces());
      return;
    }
    await this.#writePieces();
    if (this.#gzip) await finished(this.#gzip.end());
    await this.#writeCompressed();
    this.#exchange.end();
  }

  #begin(): void {
    const exchange = this.#exchange;
    const headers = { 'content-type': this.#contentType };
    // The piece that fills a chunk goes past its size.
    this.#chunk = Buffer.allocUnsafeSlow(2 * CHUNK_BYTES);
    if (!parseAccept(exchange.request.headers['accept-encoding']).some(({ type }) => type === 'gzip')) {
      exchange.begin(this.#code, headers);
      return;
    }
    exchange.begin(this.#code, { ...headers, 'content-encoding': 'gzip', vary: 'Accept, Accept-Encoding' });
    const gzip = (this.#gzip = createGzip({ level: constants.Z_BEST_SPEED, chunkSize: CHUNK_BYTES }));
    gzip.on('data', (part: Buffer) => this.#compressed.push(part)).on('error', (error) => exchange.abort(error));
    exchange.onClose(() => gzip.destroy());
  }

  /** Resolves when the chunk can be used again, which a pipeline does not promise. */
  async #writePieces(): Promise<void> {
    if (this.#chunk === undefined) this.#begin();
    const [chunk, gzip] = [this.#takePieces(), this.#gzip];
    if (chunk.length === 0) return;
    if (gzip === undefined) return this.#write(chunk);
    await abortable(new Promise((resolve) => gzip.write(chunk, resolve)), this.#exchange.signal);
    return this.#writeCompressed();
  }

  async #writeCompressed(): Promise<void> {
    for (const part of this.#compressed.splice(0)) await this.#write(part);
  }

  async #write(bytes: Buffer): Promise<void> {
    if (this.#exchange.request.method !== 'HEAD') await this.#exchange.writeAndFlush(bytes);
  }

  #takePieces(): Buffer {
    const [pieces, bytes, chunk] = [this.#pieces, this.#bytes, this.#chunk];
    [this.#pieces, this.#bytes] = [[], 0];
    if (pieces.length === 1 && pieces[0]) return pieces[0];
    if (chunk === undefined || bytes > chunk.length) return Buffer.concat(pieces, bytes);
    let offset = 0;
    for (const piece of pieces) {
      chunk.set(piece, offset);
      offset += piece.length;
    }
    return chunk.subarray(0, bytes);
  }
}
