import { pipeline } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { constants, createGzip } from 'node:zlib';
import type { Exchange } from '../exchange.js';
import { parseAccept } from '../request/media-types.js';
import type { Piece } from './format.js';

/** Smaller writes cost up to three times the CPU on HTTP/2, and larger ones save nothing. */
const CHUNK_BYTES = 64 * 1024;
/** As in Kubernetes, a reply below this size is not worth compressing. It is sent in one piece. */
const LARGE_REPLY_BYTES = 128 * 1024;

/** Sends a body that is made as it goes, at the pace of the client. */
export async function sendBody(
  exchange: Exchange,
  code: number,
  contentType: string,
  pieces: Iterable<Piece>,
): Promise<void> {
  const headers = { 'content-type': contentType };
  const source = pieces[Symbol.iterator]();
  const first = await gather(source, LARGE_REPLY_BYTES);
  if (first.length < LARGE_REPLY_BYTES) {
    exchange.send(code, headers, first);
    return;
  }

  async function* whole(): AsyncGenerator<Buffer> {
    yield first;
    yield* inChunks(source);
  }
  const drain = (chunks: AsyncIterable<Buffer>) => writeAll(exchange, chunks);
  if (parseAccept(exchange.request.headers['accept-encoding']).some(({ type }) => type === 'gzip')) {
    exchange.begin(code, { ...headers, 'content-encoding': 'gzip', vary: 'Accept, Accept-Encoding' });
    await pipeline(whole, createGzip({ level: constants.Z_BEST_SPEED, chunkSize: CHUNK_BYTES }), drain);
  } else {
    exchange.begin(code, headers);
    await drain(whole());
  }
  exchange.end();
}

/** Adds to a response that has begun. */
export const writePieces = (exchange: Exchange, pieces: Iterable<Buffer>): Promise<void> =>
  writeAll(exchange, inChunks(pieces[Symbol.iterator]()));

async function writeAll(exchange: Exchange, chunks: AsyncIterable<Buffer>): Promise<void> {
  for await (const chunk of chunks) await exchange.write(chunk);
}

async function* inChunks(source: Iterator<Piece>): AsyncGenerator<Buffer> {
  for (;;) {
    const chunk = await gather(source, CHUNK_BYTES);
    if (chunk.length > 0) yield chunk;
    if (chunk.length < CHUNK_BYTES) return;
    // A fast reader never pushes back, and must not keep other requests waiting.
    await nextTurn();
  }
}

/** At least `bytes`, unless the source ends first. */
async function gather(source: Iterator<Piece>, bytes: number): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let length = 0;
  while (length < bytes) {
    const next = source.next();
    if (next.done) break;
    if (next.value instanceof Promise) await next.value;
    else {
      pieces.push(next.value);
      length += next.value.length;
    }
  }
  return pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces, length);
}
