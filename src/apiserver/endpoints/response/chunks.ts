import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Piece } from './format.js';

/** Smaller writes cost up to three times the CPU on HTTP/2, and larger ones save nothing. */
export const CHUNK_BYTES = 64 * 1024;

/**
 * Joins pieces into chunks. With `reusing`, a chunk is valid only until the next is asked for: a new buffer for each
 * chunk of a long reply would set off full garbage collections.
 */
export async function* inChunks(source: Iterator<Piece>, { reusing = false } = {}): AsyncGenerator<Buffer> {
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
export async function gather(source: Iterator<Piece>, bytes: number, room?: Buffer): Promise<Buffer> {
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
