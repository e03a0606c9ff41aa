import { finished } from 'node:stream/promises';
import { constants, createGzip } from 'node:zlib';
import type { Exchange } from '../exchange.js';
import { parseAccept } from '../request/media-types.js';
import { CHUNK_BYTES, gather, inChunks } from './chunks.js';
import type { Piece } from './format.js';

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
    yield* inChunks(source, { reusing: true });
  }
  const isGzip = parseAccept(exchange.request.headers['accept-encoding']).some(({ type }) => type === 'gzip');
  exchange.begin(code, isGzip ? { ...headers, 'content-encoding': 'gzip', vary: 'Accept, Accept-Encoding' } : headers);
  if (exchange.request.method !== 'HEAD') {
    for await (const chunk of isGzip ? compressed(whole(), exchange.signal) : whole()) await exchange.lend(chunk);
  }
  exchange.end();
}

/** Adds to a response that has begun. */
export async function writePieces(exchange: Exchange, pieces: Iterable<Buffer>): Promise<void> {
  for await (const chunk of inChunks(pieces[Symbol.iterator]())) await exchange.write(chunk);
}

/** Has done with each chunk before it asks for the next, which a pipeline does not promise. */
async function* compressed(chunks: AsyncIterable<Buffer>, signal: AbortSignal): AsyncGenerator<Buffer> {
  const gzip = createGzip({ level: constants.Z_BEST_SPEED, chunkSize: CHUNK_BYTES });
  const output: Buffer[] = [];
  const done = finished(gzip.on('data', (part: Buffer) => output.push(part)));
  done.catch(() => undefined);
  try {
    for await (const chunk of chunks) {
      signal.throwIfAborted();
      await new Promise<void>((resolve, reject) => gzip.write(chunk, (error) => (error ? reject(error) : resolve())));
      yield* output.splice(0);
    }
    gzip.end();
    await done;
    yield* output;
  } finally {
    gzip.destroy();
  }
}
