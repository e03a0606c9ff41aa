import type { Exchange } from '../exchange.js';
import { Compressor } from './compressor.js';

/** As in Kubernetes, a reply below this size is not worth compressing. It is sent in one piece. */
const LARGE_REPLY_BYTES = 128 * 1024;
/** A reply up to this size states its length. The aggregator passes any other on in small writes, which costs it more. */
const MAX_MEASURED_REPLY_BYTES = 1024 * 1024;
/** Smaller writes cost up to three times the CPU on HTTP/2, and larger ones save nothing. */
export const CHUNK_BYTES = 64 * 1024;
/** What is compressed at a time. Each chunk costs a trip to the thread pool, and shrinks to about one write. */
const GZIP_CHUNK_BYTES = 256 * 1024;
/** The piece that fills a chunk goes past its size. */
const BUFFER_BYTES = MAX_MEASURED_REPLY_BYTES + CHUNK_BYTES;
const MAX_SPARE_BUFFERS = 8;

/** A new buffer for each reply sets off a full garbage collection every few hundred replies. */
const spareBuffers: Buffer[] = [];

const joined = (pieces: Buffer[]): Buffer => (pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces));

/** Joins the pieces for `use`, which must have finished with the bytes when it resolves. */
async function withJoined<T>(pieces: Buffer[], bytes: number, use: (chunk: Buffer) => Promise<T>): Promise<T> {
  if (pieces.length === 1 || bytes > BUFFER_BYTES) return use(joined(pieces));
  const buffer = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(BUFFER_BYTES);
  let offset = 0;
  for (const piece of pieces) {
    buffer.set(piece, offset);
    offset += piece.length;
  }
  // After a failure the buffer may still be read from, so it is not used again.
  const result = await use(buffer.subarray(0, bytes));
  if (spareBuffers.length < MAX_SPARE_BUFFERS) spareBuffers.push(buffer);
  return result;
}

export function sendBody(exchange: Exchange, code: number, contentType: string, bytes: Buffer): Promise<void> {
  const body = new BodyWriter(exchange, code, contentType);
  body.add(bytes);
  return body.end();
}

/** Sends a body that is made as it goes, at the pace of the client: `add` its pieces, and `pause` between them. */
export class BodyWriter {
  readonly #exchange: Exchange;
  readonly #code: number;
  readonly #contentType: string;
  #pieces: Buffer[] = [];
  #bytes = 0;
  #fullAtBytes = LARGE_REPLY_BYTES;
  #hasBegun = false;
  #gzip: Compressor | undefined;

  constructor(exchange: Exchange, code: number, contentType: string) {
    this.#exchange = exchange;
    this.#code = code;
    this.#contentType = contentType;
  }

  add(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#bytes += piece.length;
  }

  /** Sends what has piled up, and lets other requests run, if it is time for either. */
  pause(): Promise<void> | undefined {
    return this.#bytes >= this.#fullAtBytes ? this.#flush() : this.#exchange.share?.turn();
  }

  async #flush(): Promise<void> {
    this.#exchange.signal.throwIfAborted();
    if (this.#hasBegun || this.#bytes > MAX_MEASURED_REPLY_BYTES) await this.#writePieces({ isLast: false });
    this.#fullAtBytes =
      this.#bytes + (this.#gzip ? GZIP_CHUNK_BYTES : this.#hasBegun ? CHUNK_BYTES : LARGE_REPLY_BYTES);
    await this.#exchange.share?.turn();
  }

  async end(): Promise<void> {
    if (!this.#hasBegun && this.#bytes < LARGE_REPLY_BYTES) {
      this.#exchange.send(this.#code, { 'content-type': this.#contentType }, joined(this.#pieces));
      return;
    }
    await this.#writePieces({ isLast: true });
    this.#exchange.end();
  }

  #begin(length: number | undefined): void {
    const exchange = this.#exchange;
    const headers = { 'content-type': this.#contentType };
    this.#hasBegun = true;
    if (!exchange.wantsGzip()) {
      exchange.begin(this.#code, length === undefined ? headers : { ...headers, 'content-length': length });
      return;
    }
    exchange.begin(this.#code, { ...headers, 'content-encoding': 'gzip', vary: 'Accept, Accept-Encoding' });
    this.#gzip = Compressor.take();
  }

  async #writePieces({ isLast }: { isLast: boolean }): Promise<void> {
    this.#exchange.signal.throwIfAborted();
    if (!this.#hasBegun) this.#begin(isLast ? this.#bytes : undefined);
    const [pieces, bytes, gzip] = [this.#pieces, this.#bytes, this.#gzip];
    [this.#pieces, this.#bytes] = [[], 0];
    if (gzip === undefined) return withJoined(pieces, bytes, (chunk) => this.#write(chunk));
    const parts = await withJoined(pieces, bytes, (chunk) => (isLast ? gzip.end(chunk) : gzip.add(chunk)));
    for (const part of parts) await this.#write(part);
  }

  async #write(bytes: Buffer): Promise<void> {
    if (bytes.length > 0 && this.#exchange.request.method !== 'HEAD') await this.#exchange.writeAndFlush(bytes);
  }
}
