import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { constants, createGzip } from 'node:zlib';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { internalError, StatusError } from '../../../machinery/errors/status.js';
import type { Exchange } from '../exchange.js';
import { parseAccept } from '../request/media-types.js';
import type { Piece } from './format.js';
import { statusFormat } from './negotiate.js';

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

/** Smaller writes cost up to three times the CPU on HTTP/2, and larger ones save nothing. */
const CHUNK_BYTES = 64 * 1024;

/**
 * Joins pieces into chunks. With `reusing`, a chunk is valid only until the next is asked for: a new buffer for each
 * chunk of a long reply would set off full garbage collections.
 */
async function* inChunks(source: Iterator<Piece>, { reusing = false } = {}): AsyncGenerator<Buffer> {
  // The piece that fills a chunk goes past its size.
  const room = reusing ? Buffer.allocUnsafeSlow(2 * CHUNK_BYTES) : undefined;
  for (;;) {
    const chunk = await gather(source, CHUNK_BYTES, room);
    if (chunk.length > 0) yield chunk;
    if (chunk.length < CHUNK_BYTES) return;
    // A fast reader never pushes back, and must not keep other requests waiting.
    await nextTurn();
  }
}

/** At least `bytes`, unless the source ends first. They are put in `room` if they fit. */
async function gather(source: Iterator<Piece>, bytes: number, room?: Buffer): Promise<Buffer> {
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
  if (pieces.length === 1 && pieces[0]) return pieces[0];
  if (room === undefined || length > room.length) return Buffer.concat(pieces, length);
  let offset = 0;
  for (const piece of pieces) {
    room.set(piece, offset);
    offset += piece.length;
  }
  return room.subarray(0, length);
}

export const asStatusError = (error: unknown): StatusError =>
  error instanceof StatusError ? error : internalError(messageOf(error), { cause: error });

/** The one place where a failure becomes HTTP. */
export function sendError(exchange: Exchange, error: StatusError): void {
  exchange.recorder?.responseStatus(error.status);
  if (exchange.response.headersSent) {
    exchange.abort(error);
    return;
  }
  const format = statusFormat(exchange.request.headers.accept);
  const retryAfterSeconds = error.status.details?.retryAfterSeconds;
  exchange.send(
    error.code,
    {
      'content-type': format.mediaType,
      ...(retryAfterSeconds !== undefined && { 'retry-after': String(retryAfterSeconds) }),
    },
    format.status(error.status),
  );
}

/** Kubernetes' own bounds, in characters. They keep the headers within what every client takes. */
const MAX_TOTAL_LENGTH = 4096;
const MAX_CROWDED_LENGTH = 256;

/** Makes the function that adds a Warning header. A repeat is sent once, since a write may run several times. */
export function warningsFor({ response }: Exchange): (message: string) => void {
  const messages = new Set<string>();
  let crowdedLength = 0;
  return (message) => {
    if (response.headersSent || message === '' || messages.has(message) || crowdedLength >= MAX_TOTAL_LENGTH) return;
    messages.add(message);
    crowdedLength += Math.min(message.length, MAX_CROWDED_LENGTH);
    const all = [...messages];
    const isCrowded = all.join('').length > MAX_TOTAL_LENGTH;
    response.setHeader(
      'warning',
      all.map((text) => toHeader(isCrowded ? text.slice(0, MAX_CROWDED_LENGTH) : text)),
    );
  };
}

function toHeader(message: string): string {
  const quoted = message.replace(/\p{Cc}/gu, ' ').replace(/["\\]/g, '\\$&');
  // Node writes a header's characters as Latin-1, and clients read its bytes as UTF-8.
  return `299 - "${Buffer.from(quoted).toString('latin1')}"`;
}
