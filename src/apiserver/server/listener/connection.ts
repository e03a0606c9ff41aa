import { createServer as createHttp1Server, ServerResponse, type IncomingMessage } from 'node:http';
import { createServer as createHttp2Server, type ServerHttp2Session } from 'node:http2';
import type { TLSSocket } from 'node:tls';
import type { HttpRequest, HttpResponse } from '../../endpoints/exchange.js';
import { Handover } from './handover.js';
import { Http2Health } from './http2-health.js';
import type { ConnectionLimits, ListenerLimits } from './limits.js';

export type RequestHandler = (request: HttpRequest, response: HttpResponse) => void;

export interface ConnectionOptions {
  readonly isFrontProxy: boolean;
  readonly limits: ListenerLimits;
  readonly handle: RequestHandler;
}

/**
 * Speaks HTTP on one TLS connection. Node fixes most limits for a whole server, and ours depend on the client's
 * certificate, so each connection is handed to a server object of its own, which listens on no port.
 */
export class Connection {
  readonly socket: TLSSocket;
  /** Whether it got the front proxy's limits. They cannot change while it is open. */
  readonly isFrontProxy: boolean;
  readonly #limits: ConnectionLimits;
  readonly #handle: RequestHandler;
  #session: ServerHttp2Session | undefined;
  #health: Http2Health | undefined;
  /** Set while it holds new requests back. */
  #handover: Handover | undefined;
  #handedOver: Promise<void> | undefined;
  /** An upgrade takes the whole socket, so it waits for the requests that were pipelined before it. */
  #waitingUpgrade: (() => void) | undefined;
  readonly #open = new Set<HttpResponse>();
  #queuedRequests = 0;
  #idleSinceMs = performance.now();
  #isRetired = false;
  /** How long HTTP/1.1 waits, once retired and idle, for a request that may be on its way. */
  #lingerMs = 0;

  constructor(socket: TLSSocket, { isFrontProxy, limits, handle }: ConnectionOptions) {
    this.socket = socket;
    this.isFrontProxy = isFrontProxy;
    this.#limits = isFrontProxy ? limits.frontProxy : limits.direct;
    this.#handle = handle;
    if (socket.alpnProtocol === 'h2') this.#serveHttp2(limits);
    else this.#serveHttp1();
  }

  get isIdle(): boolean {
    return this.#open.size + this.#queuedRequests === 0;
  }

  /** Says why the connection should be destroyed, if it should. Call it regularly. */
  check(nowMs: number): string | undefined {
    if (this.isIdle && nowMs - this.#idleSinceMs >= this.#limits.idleMs) {
      // Still here a check later: the peer is not reading our goodbye.
      if (this.#isRetired) this.destroy();
      else this.retire();
    }
    return this.#health?.check(nowMs);
  }

  /** Retires it in a way that fails no request of a proxy, which cannot repeat one. It takes up to about `waitMs`. */
  handOver(waitMs: number): Promise<void> {
    return (this.#handedOver ??= this.#handOver(waitMs));
  }

  /** Tells the client to send no more, and closes once the requests in progress have finished. */
  retire(): void {
    if (this.#isRetired) return;
    this.#isRetired = true;
    this.#open.forEach(markAsLast);
    if (this.isIdle) this.#close();
    // A session that is told to close can no longer ping.
    else if (this.#session?.destroyed === false) this.#session.goaway();
  }

  destroy(): void {
    this.#session?.destroy();
    this.socket.destroy();
  }

  async #handOver(waitMs: number): Promise<void> {
    this.#lingerMs = waitMs;
    if (this.#session && !this.#isRetired) {
      this.#handover = new Handover(this.#session, this.#open, this.#limits.maxStreams);
      await this.#handover.untilFullOrQuiet(waitMs);
    }
    this.retire();
    this.#handover?.release();
    this.#handover = undefined;
  }

  #close(): void {
    if (this.#session) this.#session.close();
    else if (this.#lingerMs === 0) this.socket.destroySoon();
    else setTimeout(() => this.isIdle && this.socket.destroySoon(), this.#lingerMs).unref();
  }

  #serveHttp2(listenerLimits: ListenerLimits): void {
    const limits = this.#limits;
    const options = {
      maxSessionMemory: limits.maxSessionMegabytes,
      maxHeaderListPairs: limits.maxHeaderPairs,
      streamResetBurst: limits.resetBurst,
      streamResetRate: limits.resetsPerSecond,
      settings: {
        maxConcurrentStreams: limits.maxStreams,
        maxHeaderListSize: limits.maxHeaderBytes,
        initialWindowSize: limits.streamWindowBytes,
      },
    };
    const server = createHttp2Server(options, this.#onRequest);
    server.once('session', (session) => {
      this.#session = session;
      this.#health = new Http2Health(session, listenerLimits);
      session.setLocalWindowSize(limits.connectionWindowBytes);
    });
    server.emit('connection', this.socket);
  }

  #serveHttp1(): void {
    const { maxHeaderBytes, idleMs } = this.#limits;
    const server = createHttp1Server({ maxHeaderSize: maxHeaderBytes, keepAliveTimeout: idleMs }, this.#onHttp1Request);
    server.on('upgrade', this.#onUpgrade);
    // Node silently drops the headers beyond any other count.
    server.maxHeadersCount = 0;
    // This starts the timer behind Node's limits on receiving a request's headers and body, and close() stops it.
    server.emit('listening');
    this.socket.once('close', () => server.close());
    server.emit('connection', this.socket);
  }

  /** Pipelined requests run one at a time: a response that is still queued would never hear that its client has gone. */
  readonly #onHttp1Request = (request: IncomingMessage, response: ServerResponse): void => {
    if (response.socket) {
      this.#onRequest(request, response);
    } else if (++this.#queuedRequests >= this.#limits.maxStreams) {
      this.destroy();
    } else {
      const start = () => {
        this.#queuedRequests--;
        this.#onRequest(request, response);
      };
      // At this event Node is still in the middle of handing the socket over.
      response.once('socket', () => process.nextTick(start));
    }
  };

  readonly #onUpgrade = (request: IncomingMessage, _socket: unknown, head: Buffer): void => {
    // Node has taken its own listener off. The close that follows an error ends the request.
    this.socket.on('error', () => undefined);
    this.socket.unshift(head);
    const start = () => this.#onRequest(request, responseToUpgrade(request));
    if (this.isIdle) start();
    else this.#waitingUpgrade = start;
  };

  readonly #onRequest: RequestHandler = (request, response) => {
    this.#open.add(response);
    response.on('close', () => this.#onResponseClose(response));
    if (this.#isRetired) markAsLast(response);
    if (this.#handover === undefined) this.#handle(request, response);
    // A handler would wait for ever to hear that the client of a closed response has gone.
    else this.#handover.hold(() => this.#open.has(response) && this.#handle(request, response));
  };

  #onResponseClose(response: HttpResponse): void {
    this.#open.delete(response);
    if (this.#open.size > 0) return;
    this.#idleSinceMs = performance.now();
    if (this.#isRetired && this.isIdle) this.#close();
    if (!this.isIdle || !this.socket.writable) return;
    const upgrade = this.#waitingUpgrade;
    this.#waitingUpgrade = undefined;
    upgrade?.();
  }
}

/** HTTP/1.1's GOAWAY is `Connection: close`. Without it, the client's next request would meet a closed socket. */
function markAsLast(response: HttpResponse): void {
  if (response instanceof ServerResponse && !response.headersSent) response.shouldKeepAlive = false;
}

/**
 * Node hands over an upgrade's socket with no response. With one, the request passes the same filters as any other, and
 * can be refused or answered in plain HTTP. The connection serves nothing after it.
 */
function responseToUpgrade(request: IncomingMessage): ServerResponse {
  const { socket } = request;
  const response = new ServerResponse(request);
  response.shouldKeepAlive = false;
  response.assignSocket(socket);
  socket.on('drain', () => response.emit('drain'));
  response.once('finish', () => socket.destroySoon());
  return response;
}
