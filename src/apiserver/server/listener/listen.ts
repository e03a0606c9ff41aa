import { constants } from 'node:crypto';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { createServer, type Server } from 'node:tls';
import { messageOf } from '../../machinery/errors/message-of.js';
import { valueAt } from '../../machinery/json.js';
import type { Logger } from '../../machinery/logger.js';
import type { RequestHandler } from './connection.js';
import { Connections, type FrontProxyTrust } from './connections.js';
import { LISTENER_LIMITS, type ListenerLimits } from './limits.js';
import type { ServingCertificate } from './serving-certificate.js';

export interface ListenOptions {
  readonly bindAddress: string;
  /** 0 takes any free port. */
  readonly port: number;
  readonly certificate: ServingCertificate;
  readonly trust: FrontProxyTrust;
  readonly log: Logger;
  readonly handle: RequestHandler;
  readonly limits?: ListenerLimits;
}

export interface Listener {
  readonly port: number;
  /** Stops accepting, gives open requests a few seconds to finish, and cuts off the rest. */
  close(): Promise<void>;
}

/** Serves HTTPS on one port: HTTP/2 for the aggregator, and HTTP/1.1 for probes and upgrades. */
export async function listen(options: ListenOptions): Promise<Listener> {
  const { bindAddress, certificate, trust, log, handle, limits = LISTENER_LIMITS } = options;
  const server = createTlsServer(certificate, limits);
  const port = await bind(server, bindAddress, options.port);

  const connections = new Connections({ trust, limits, log, handle });
  // These include the sockets that are still in their handshake.
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
  });
  server.on('secureConnection', (socket) => {
    try {
      // The certificate is read once, so it must not change.
      socket.disableRenegotiation();
      connections.accept(socket);
    } catch (err) {
      log.warn({ err, peer: socket.remoteAddress }, 'cannot serve a connection');
      socket.destroy();
    }
  });
  server.on('tlsClientError', (err, socket) => {
    log.debug({ err, peer: socket.remoteAddress }, 'a TLS handshake failed');
    socket.destroy();
  });
  server.on('error', (err: unknown) => log.error({ err }, 'cannot accept a connection'));

  async function close(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    connections.close();
    const deadline = setTimeout(() => sockets.forEach((socket) => socket.destroy()), limits.closeMs);
    await closed;
    clearTimeout(deadline);
  }
  let closing: Promise<void> | undefined;
  return { port, close: () => (closing ??= close()) };
}

const createTlsServer = ({ cert, key }: ServingCertificate, limits: ListenerLimits): Server =>
  createServer({
    cert,
    key,
    ALPNProtocols: ['h2', 'http/1.1'],
    // The handshake only collects the client's certificates. Each request checks them against the CAs of that moment.
    requestCert: true,
    rejectUnauthorized: false,
    ca: [],
    // A resumed session has lost the client's intermediate certificates.
    secureOptions: constants.SSL_OP_NO_TICKET,
    handshakeTimeout: limits.handshakeMs,
    noDelay: true,
    // HTTP/1.1 has no ping with which to find a vanished watcher.
    keepAlive: true,
    keepAliveInitialDelay: limits.pingIntervalMs,
  });

async function bind(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen({ host, port }), 'listening');
  } catch (error) {
    const isTaken = valueAt(error, ['code']) === 'EADDRINUSE';
    const why = isTaken ? 'the port is in use; choose another with --secure-port' : messageOf(error);
    throw new Error(`cannot listen on ${host} port ${port}: ${why}`, { cause: error });
  }
  const address = server.address();
  return typeof address === 'object' && address !== null ? address.port : port;
}
