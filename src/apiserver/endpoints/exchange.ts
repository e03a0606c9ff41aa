import { setMaxListeners } from 'node:events';
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import type { Writable } from 'node:stream';
import { abortable } from '../../machinery/abort.js';
import type { Status } from '../../machinery/meta/types.js';
import type { RequestInfo } from '../../machinery/request-info.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { Share } from '../registry/verbs.js';

export type HttpRequest = IncomingMessage | Http2ServerRequest;
export type HttpResponse = ServerResponse | Http2ServerResponse;

/** How long a client may read nothing of a response before it is cut off. */
const MAX_STALL_MS = 60_000;

/** One step of the handler chain. It refuses a request by throwing, or ends the chain by answering. */
export type Filter = (exchange: Exchange) => void | Promise<void>;

export type ErrorHandler = (exchange: Exchange, error: unknown) => void;

export type GzipDemand = (exchange: Exchange) => boolean;

export interface ReplyShare extends Share {
  /** Before that many bytes are sent. */
  sending(bytes: number): Promise<void> | undefined;
}

/** One request and its response, alike on HTTP/1.1 and HTTP/2, with what the filters have found out so far. */
export class Exchange {
  readonly request: HttpRequest;
  readonly response: HttpResponse;
  readonly receivedAt = new Date();
  recorder: Recorder | undefined;
  /** Undefined for a probe, which waits for nobody. */
  share: ReplyShare | undefined;
  /** Of the response, once that has begun. */
  contentType: OutgoingHttpHeaders[string];
  readonly #gzipDemand: GzipDemand | undefined;
  #body: Writable;
  readonly #abort = new AbortController();
  #info: RequestInfo | undefined;
  #user: UserInfo | undefined;
  readonly #closeListeners: (() => void)[] = [];
  #ended = false;
  #isClosed = false;

  constructor(request: HttpRequest, response: HttpResponse, gzipDemand?: GzipDemand) {
    this.request = request;
    this.response = response;
    this.#gzipDemand = gzipDemand;
    this.#body = response;
    // A request may wait for many things at once, and Node would report that on stderr as a leak.
    setMaxListeners(Infinity, this.signal);
    // The response's close is the only sign of a departed client that both protocols give.
    response.once('close', () => {
      this.#isClosed = true;
      this.abort(CLOSED);
      for (const listener of this.#closeListeners) listener();
    });
  }

  /** Aborts when nobody waits for the answer any more. */
  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get info(): RequestInfo {
    if (this.#info === undefined) throw new Error('the request has not been parsed yet');
    return this.#info;
  }

  set info(info: RequestInfo) {
    this.#info = info;
  }

  /** Throws before authentication, so that a chain in the wrong order fails closed. */
  get user(): UserInfo {
    if (this.#user === undefined) throw new Error('the request has not been authenticated yet');
    return this.#user;
  }

  set user(user: UserInfo) {
    this.#user = user;
  }

  /** Whether the response has ended, or its client has gone. Writes are ignored from then on. */
  get isOver(): boolean {
    return this.#ended;
  }

  /** Ask once, and only for a reply that is worth compressing. */
  wantsGzip(): boolean {
    return this.#gzipDemand?.(this) ?? false;
  }

  /** Stops the work, and leaves the response open for the one who says why. */
  stop(reason: Error): void {
    this.#abort.abort(reason);
  }

  /** Calls `listener` once, when the response has been sent or its client has gone. */
  onClose(listener: () => void): void {
    if (this.#isClosed) listener();
    else this.#closeListeners.push(listener);
  }

  /** Stops the work and breaks the response, so that the client cannot mistake a part for the whole. */
  abort(reason: Error): void {
    this.#ended = true;
    this.#abort.abort(reason);
    if (!this.#isClosed) this.#body.destroy(reason);
  }

  /** Sends a whole response. */
  send(code: number, headers: OutgoingHttpHeaders, body: Buffer | string = ''): void {
    const length = Buffer.byteLength(body);
    this.#writeHead(code, { 'content-length': length, ...headers }, length > 0 && this.request.method !== 'HEAD');
    this.end(body);
  }

  /** Starts a response whose body follows through `write` and `end`. The client gets the headers at once. */
  begin(code: number, headers: OutgoingHttpHeaders): void {
    this.#writeHead(code, headers);
    if (!this.#ended && !('stream' in this.response)) this.response.flushHeaders();
    this.recorder?.responseStarted(code);
  }

  /** Like `begin`, once the handshake of another protocol has been sent. `write` and `end` then go to `body`. */
  switchProtocols(body: Writable): void {
    // Node keeps this head back until a write that never comes. It tells the logs and the metrics what was answered.
    this.#writeHead(101, {});
    this.#body = body;
    this.recorder?.responseStarted(101);
  }

  /** Resolves when the client can take more. Rejects when the exchange is over. */
  async write(chunk: Buffer | string): Promise<void> {
    // In another protocol, each write is one message.
    for (const slice of typeof chunk === 'string' || this.#body !== this.response ? [chunk] : slicesOf(chunk)) {
      const pending = this.#put(slice, this.#body.writableLength + slice.length > MAX_BUFFERED_BYTES);
      if (pending) await pending;
    }
  }

  /** Like `write`, but resolves only when the chunk has left, so that its memory can be used again. */
  async writeAndFlush(chunk: Buffer): Promise<void> {
    for (const slice of slicesOf(chunk)) await this.#put(slice, true);
  }

  end(chunk: Buffer | string = ''): void {
    if (this.#ended) return;
    this.#ended = true;
    const recorded = this.recorder?.responseEnding();
    if (recorded === undefined) this.#body.end(chunk);
    else void recorded.then(() => this.#isClosed || this.#body.end(chunk));
  }

  #put(slice: Buffer | string, untilFlushed: boolean): Promise<void> | undefined {
    this.#refuseIfOver();
    const allowed = this.share?.sending(slice.length);
    if (allowed === undefined && !untilFlushed) return void this.#body.write(slice);
    const flush = () =>
      new Promise<void>((resolve) => {
        this.#refuseIfOver();
        this.#body.write(slice, (error) => (error ? this.abort(error) : resolve()));
      });
    return this.#unlessStalled(abortable(allowed ? allowed.then(flush) : flush(), this.signal));
  }

  #refuseIfOver(): void {
    this.signal.throwIfAborted();
    if (this.#ended) throw CLOSED;
  }

  async #unlessStalled(progress: Promise<unknown>): Promise<void> {
    const stalled = setTimeout(() => this.abort(new Error('the client stopped reading')), MAX_STALL_MS);
    try {
      await progress;
    } finally {
      clearTimeout(stalled);
    }
  }

  #writeHead(code: number, headers: OutgoingHttpHeaders, endsWithBody = false): void {
    const { response } = this;
    const anyProtocol: { writeHead(code: number, headers: OutgoingHttpHeaders): unknown } = response;
    if (this.#ended) return;
    this.contentType = headers['content-type'];
    if (endsWithBody && 'stream' in response && !response.stream.closed && !response.stream.destroyed) {
      // `writeHead` would wait for trailers, and end the stream in a packet of its own, which both sides pay for.
      response.statusCode = code;
      response.stream.respond(Object.assign(response.getHeaders(), headers, { ':status': code }));
    } else anyProtocol.writeHead(code, headers);
  }
}

/** One write of a reply. More would fill an HTTP/2 connection's buffer, and make a slow reader look stalled. */
const MAX_WRITE_BYTES = 256 * 1024;

/** What may wait in one response with no reservation of memory. Each of thousands of unread watches may have this much. */
const MAX_BUFFERED_BYTES = 16 * 1024;

function slicesOf(chunk: Buffer): Buffer[] {
  if (chunk.length <= MAX_WRITE_BYTES) return [chunk];
  return Array.from({ length: Math.ceil(chunk.length / MAX_WRITE_BYTES) }, (_, index) =>
    chunk.subarray(index * MAX_WRITE_BYTES, (index + 1) * MAX_WRITE_BYTES),
  );
}

// One shared value: every request ends this way, and a stack trace for each would be wasted work.
const CLOSED = new Error('the response is closed');

/** Is told what the endpoints learn about a request. Only a request that is audited has one. */
export interface Recorder {
  annotate(key: string, value: string): void;
  /** The decoded object, patch or delete options. The request goes on to change it. */
  requestObject(value: unknown): void;
  /** `json` encodes the reply once more, so call it only if it is wanted. */
  responseObject(json: () => Iterable<Buffer>): void;
  /** The reply is this Status: a failure, or a deletion's success. */
  responseStatus(status: Status): void;
  /** The headers of a streamed reply have been sent. */
  responseStarted(code: number): void;
  /** The last of the reply is about to be sent. It waits for the promise, if there is one, which never rejects. */
  responseEnding(): Promise<unknown> | undefined;
  /** The caller has asked to act as another user. `constraint` is the verb that allowed it, if not plain `impersonate`. */
  impersonation(outcome: { readonly constraint: string | undefined; readonly durationMs: number }): void;
}
