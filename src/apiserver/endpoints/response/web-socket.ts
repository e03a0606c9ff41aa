import { IncomingMessage } from 'node:http';
import { Writable } from 'node:stream';
import type { WebSocket } from 'ws';
import { badRequest } from '../../../machinery/errors/status.js';
import type { Exchange } from '../exchange.js';

/** A message from a WebSocket client. It is ignored, so it need not be large. */
const MAX_INCOMING_BYTES = 64 * 1024;
/** Unsent data past which a WebSocket client's pings go unanswered, or their answers would pile up. */
const MAX_BACKLOG_BYTES = 1024 * 1024;
/** How long a client has to answer our goodbye. */
const CLOSE_GRACE_MS = 5000;
/** The reason given for closing a WebSocket. The most that a close frame holds. */
const MAX_REASON_LENGTH = 123;
const [NORMAL_CLOSURE, INTERNAL_ERROR] = [1000, 1011];

export interface Framing {
  /** The subprotocol to confirm, if any. */
  readonly protocol: string | undefined;
  readonly encoding: 'binary' | 'text' | 'base64';
  /** Whether an empty message comes first. */
  readonly greets?: boolean;
}

/** In place of `exchange.begin`. From then on each write is one message. Throws 400 for a faulty handshake. */
export async function beginWebSocket(exchange: Exchange, { protocol, encoding, greets }: Framing): Promise<void> {
  const socket = await shakeHands(exchange, protocol);
  // The socket closes after any of these, and that ends the exchange.
  socket.on('error', () => undefined);
  socket.on('ping', (data) => {
    if (socket.bufferedAmount < MAX_BACKLOG_BYTES) socket.pong(data);
  });
  if (greets) socket.send('', { binary: encoding === 'binary' });
  exchange.switchProtocols(messagesTo(socket, encoding));
}

async function shakeHands(exchange: Exchange, protocol: string | undefined): Promise<WebSocket> {
  const { WebSocketServer } = await import('ws');
  const { request, response, signal } = exchange;
  signal.throwIfAborted();
  if (!(request instanceof IncomingMessage)) throw badRequest('a WebSocket needs HTTP/1.1');
  const server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    autoPong: false,
    maxPayload: MAX_INCOMING_BYTES,
    handleProtocols: () => protocol ?? false,
  });
  server.on('headers', (lines) => {
    for (const [name, values = []] of Object.entries(response.getHeaders())) {
      // Node would write a value as Latin-1, and these lines are written as UTF-8.
      for (const value of [values].flat()) lines.push(`${name}: ${Buffer.from(String(value), 'latin1').toString()}`);
    }
  });
  return new Promise((resolve, reject) => {
    server.on('wsClientError', ({ message }) => reject(badRequest(`cannot open a WebSocket: ${message}`)));
    exchange.onClose(() => reject(new Error('the client left during the handshake')));
    server.handleUpgrade(request, request.socket, Buffer.alloc(0), resolve);
  });
}

/** Its end closes the socket normally, and its failure with an error's code and the reason. */
function messagesTo(socket: WebSocket, encoding: Framing['encoding']): Writable {
  return new Writable({
    write(chunk: Buffer, _encoding, done) {
      if (chunk.length === 0) done();
      else
        socket.send(encoding === 'base64' ? chunk.toString('base64') : chunk, { binary: encoding === 'binary' }, done);
    },
    destroy(error, done) {
      if (error === null) socket.close(NORMAL_CLOSURE);
      else socket.close(INTERNAL_ERROR, error.message.slice(0, MAX_REASON_LENGTH).replace(/[^ -~]/g, '?'));
      const timer = setTimeout(() => socket.terminate(), CLOSE_GRACE_MS).unref();
      socket.once('close', () => clearTimeout(timer));
      done(null);
    },
  });
}
