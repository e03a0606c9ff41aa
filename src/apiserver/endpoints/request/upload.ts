import type { Readable } from 'node:stream';
import { badRequest, tooLarge, tooManyRequests } from '../../../machinery/errors/status.js';
import { DEFAULT_MAX_OBJECT_BYTES, type SizeLimit } from '../../../machinery/object-size.js';
import type { Call } from '../../registry/verbs.js';
import { LARGE_WRITE_BYTES, type WriteMemory } from '../../registry/write/write-memory.js';
import type { Exchange, HttpRequest } from '../exchange.js';
import type { ResourceRequest } from '../verbs/resource-request.js';
import { asksForUpgrade } from './web-socket.js';

/** An object that is over its limit must fit in a body, to lose a finalizer. Another version or format may be longer. */
const BODY_BYTES_PER_STORED_BYTE = 2;
/** A write of fewer bytes, with its stored object, takes one turn. A larger one takes a turn for each step. */
const MAX_BRIEF_WRITE_BYTES = 16 * 1024;
/** A large upload that brings less in one period gives up its room, if another is waiting for that. */
const MIN_BYTES_PER_PERIOD = 2 * 1024 * 1024;
/** A period is 2 s, counted in ticks, so that the time in which the server was too busy to read is not held against a client. */
const TICKS_PER_PERIOD = 20;
const TICK_MS = 100;

const tooSlow = () =>
  tooManyRequests('the body came at less than 1 MiB a second while other large writes were waiting');
const cutOff = () => badRequest("the request's body was cut off");
// Node reads no further than such a request's headers, so its body would pass for an empty one.
const besideUpgrade = () => badRequest('a request with an Upgrade header cannot have a body');

const declaresBody = ({ headers }: HttpRequest): boolean =>
  Number(headers['content-length']) > 0 || headers['transfer-encoding'] !== undefined;

/**
 * Reads the body of a create, an update or a patch, and runs `write` once there is memory for the body and the stored
 * object. `limit` is the one that the body was held to. Throws 413 as soon as the body is known to be too large.
 */
export async function withBody<T>(
  { exchange, resource, call, services: { memory } }: ResourceRequest,
  write: (call: Call, body: Buffer, limit: SizeLimit) => Promise<T>,
): Promise<T> {
  const { sizeLimit, verbs } = resource;
  const storedBytes = call.name !== '' && verbs.sizeOf ? await verbs.sizeOf(call) : 0;
  const maxBytes = storedBytes > sizeLimit.maxBytes ? BODY_BYTES_PER_STORED_BYTE * storedBytes : sizeLimit.maxBytes;
  const overLimit = () => tooLarge(`limit is ${sizeLimit.maxBytes} (${sizeLimit.origin})`);
  const work = (body: Buffer) =>
    memory.forWork(body.length + storedBytes, call, async () => {
      await call.share?.turn();
      const isBrief = body.length + storedBytes < MAX_BRIEF_WRITE_BYTES;
      return write(isBrief ? { ...call, share: undefined } : call, body, { ...sizeLimit, maxBytes });
    });
  return withUpload(exchange, { maxBytes, overLimit, memory, storedBytes }, work);
}

interface UploadOptions {
  readonly maxBytes: number;
  readonly overLimit: () => Error;
  readonly memory: WriteMemory;
  /** Of the object that the body changes. */
  readonly storedBytes?: number;
}

/** Reads a body, and runs `work` on it. Throws `overLimit` as soon as the body is known to be too large. */
export async function withUpload<T>(
  exchange: Exchange,
  { maxBytes, overLimit, memory, storedBytes = 0 }: UploadOptions,
  work: (body: Buffer) => Promise<T>,
): Promise<T> {
  const upload = new Upload(exchange, maxBytes, overLimit);
  // Only a body that has shown itself to be large waits for room, and a client that sends nothing takes none.
  const isWhole = await upload.readUpTo(LARGE_WRITE_BYTES);
  const bytes = isWhole ? upload.bytes : (upload.declaredBytes ?? maxBytes);
  // The reply is the object. Room for it is found first, or writes whose replies are not read would pile up.
  if (bytes + storedBytes >= LARGE_WRITE_BYTES) await exchange.share?.reserve(Math.max(bytes, storedBytes));
  if (isWhole) return work(upload.take());
  return memory.forUpload(bytes, exchange, async () => {
    upload.reserve();
    await readWithoutDawdling(upload, () => memory.hasWaitingUploads);
    return work(upload.take());
  });
}

async function readWithoutDawdling(upload: Upload, areOthersWaiting: () => boolean): Promise<void> {
  let [ticks, bytesBefore] = [0, upload.bytes];
  const timer = setInterval(() => {
    if (++ticks % TICKS_PER_PERIOD !== 0) return;
    if (upload.bytes - bytesBefore < MIN_BYTES_PER_PERIOD && areOthersWaiting()) upload.refuse(tooSlow());
    bytesBefore = upload.bytes;
  }, TICK_MS);
  await upload.readUpTo(Infinity).finally(() => clearInterval(timer));
}

/** The whole of a body that holds only options. Throws 413. */
export async function readOptionsBody(exchange: Exchange): Promise<Buffer> {
  const upload = new Upload(exchange, DEFAULT_MAX_OBJECT_BYTES, () => tooLarge(`limit is ${DEFAULT_MAX_OBJECT_BYTES}`));
  await upload.readUpTo(Infinity);
  return upload.take();
}

/** A body that is read in steps. In between, the client is held back. */
class Upload {
  readonly declaredBytes: number | undefined;
  readonly #exchange: Exchange;
  readonly #maxBytes: number;
  readonly #overLimit: () => Error;
  readonly #chunks: Buffer[] = [];
  /** Takes the place of the chunks in a large body. Thousands of small buffers would leave holes that the process keeps. */
  #whole: Buffer | undefined;
  #bytes = 0;
  #failRead: ((error: Error) => void) | undefined;

  constructor(exchange: Exchange, maxBytes: number, overLimit: () => Error) {
    const { request } = exchange;
    const length = request.headers['content-length'];
    this.declaredBytes = length === undefined ? undefined : Number(length);
    if ((this.declaredBytes ?? 0) > maxBytes) throw overLimit();
    if (asksForUpgrade(request) && declaresBody(request)) throw besideUpgrade();
    this.#exchange = exchange;
    this.#maxBytes = maxBytes;
    this.#overLimit = overLimit;
  }

  /** How much has come so far. */
  get bytes(): number {
    return this.#bytes;
  }

  /** Makes room for the whole body. The part that never comes takes no memory. */
  reserve(): void {
    this.#whole = Buffer.allocUnsafeSlow(this.declaredBytes ?? this.#maxBytes);
    Buffer.concat(this.#chunks.splice(0)).copy(this.#whole);
  }

  /** Ends the read in progress with that error. */
  refuse(error: Error): void {
    this.#failRead?.(error);
  }

  /** Resolves to true at the body's end, or to false once more than `pauseBytes` have come. */
  readUpTo(pauseBytes: number): Promise<boolean> {
    const { request, signal } = this.#exchange;
    if (signal.aborted) return Promise.reject(cutOff());
    const stream: Readable = request;
    return new Promise((resolve, reject) => {
      const stopListening = () => {
        signal.removeEventListener('abort', abandon);
        stream.off('data', collect).off('end', end);
      };
      this.#failRead = (error) => {
        stopListening();
        this.#chunks.length = 0;
        this.#whole = undefined;
        reject(error);
      };
      const abandon = () => this.refuse(cutOff());
      const end = () => {
        stopListening();
        // On HTTP/2 an upload that was broken off still ends, and what came may well parse.
        if ('stream' in request && request.aborted) reject(cutOff());
        else resolve(true);
      };
      const collect = (chunk: Buffer) => {
        if (this.#whole) chunk.copy(this.#whole, this.#bytes);
        else this.#chunks.push(chunk);
        this.#bytes += chunk.length;
        if (this.#bytes > this.#maxBytes) {
          this.refuse(this.#overLimit());
        } else if (this.#bytes > pauseBytes) {
          stopListening();
          stream.pause();
          // If the request gives up waiting, the rest is dropped, so that the client gets to read why.
          signal.addEventListener('abort', () => stream.resume());
          resolve(false);
        }
      };
      signal.addEventListener('abort', abandon);
      // A stream that is paused at its last chunk may end all the same.
      if (stream.readableEnded) end();
      else stream.on('data', collect).on('end', end).resume();
    });
  }

  take(): Buffer {
    const body = this.#whole?.subarray(0, this.#bytes) ?? Buffer.concat(this.#chunks.splice(0), this.#bytes);
    this.#whole = undefined;
    return body;
  }
}
