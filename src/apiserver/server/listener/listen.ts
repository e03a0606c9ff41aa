import { constants } from 'node:crypto';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { createServer, type SecureContextOptions, type Server } from 'node:tls';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { valueAt } from '../../../machinery/json.js';
import type { Logger } from '../../../machinery/logger.js';
import type { ServingCertificate } from '../../certificates/files.js';
import type { RequestHandler } from './connection.js';
import { Connections, type FrontProxyTrust } from './connections.js';
import { LISTENER_LIMITS, type ListenerLimits } from './limits.js';
import { Sockets } from './sockets.js';

export type TlsVersion = 'TLSv1.2' | 'TLSv1.3';

export interface ListenOptions {
  readonly bindAddress: string;
  /** 0 takes any free port. */
  readonly port: number;
  readonly certificate: ServingCertificate;
  /** TLS 1.2 unless given. */
  readonly minTlsVersion?: TlsVersion | undefined;
  readonly trust: FrontProxyTrust;
  readonly log: Logger;
  readonly handle: RequestHandler;
  readonly limits?: ListenerLimits;
}

export interface CloseOptions {
  /** Called once the clients have been sent elsewhere. */
  readonly endWatches?: () => void;
  /** For the open requests, on top of the time for which the handover may hold them back. */
  readonly timeoutMs?: number;
}

export interface Listener {
  readonly port: number;
  /** For new connections. Those that are open go on. */
  setCertificate(certificate: ServingCertificate): void;
  /** Has the aggregator connect anew, through the Service. A request that is on its way may fail. */
  retireProxies(): void;
  /** Stops accepting, sends the clients elsewhere, lets open requests finish, and cuts off those that take too long. */
  close(options?: CloseOptions): Promise<void>;
}

/** Serves HTTPS on one port: HTTP/2 for the aggregator, and HTTP/1.1 for probes and upgrades. */
export async function listen(options: ListenOptions): Promise<Listener> {
  const { bindAddress, certificate, trust, log, handle, minTlsVersion = 'TLSv1.2', limits = LISTENER_LIMITS } = options;
  const server = createTlsServer(contextOptions(certificate, minTlsVersion), limits);
  const port = await bind(server, bindAddress, options.port);

  const connections = new Connections({ trust, limits, log, handle });
  const sockets = new Sockets(limits.maxHandshakes);
  server.on('connection', (socket: Socket) => sockets.add(socket));
  server.on('secureConnection', (socket) => {
    sockets.markSecure(socket);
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

  async function close({ endWatches = () => undefined, timeoutMs = limits.closeMs }: CloseOptions): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    const deadline = setTimeout(() => sockets.destroyAll(), limits.handoverMs + timeoutMs);
    await connections.close(endWatches);
    await closed;
    clearTimeout(deadline);
  }
  let closing: Promise<void> | undefined;
  return {
    port,
    setCertificate: (next) => server.setSecureContext(contextOptions(next, minTlsVersion)),
    retireProxies: () => connections.retireProxies(),
    close: (how = {}) => (closing ??= close(how)),
  };
}

/** A new context inherits nothing from the one before it. */
const contextOptions = ({ cert, key }: ServingCertificate, minVersion: TlsVersion): SecureContextOptions => ({
  cert,
  key,
  minVersion,
  ca: [],
  // A resumed session has lost the client's intermediate certificates.
  secureOptions: constants.SSL_OP_NO_TICKET,
});

const createTlsServer = (context: SecureContextOptions, limits: ListenerLimits): Server =>
  createServer({
    ...context,
    ALPNProtocols: ['h2', 'http/1.1'],
    // The handshake only collects the client's certificates. Each request checks them against the CAs of that moment.
    requestCert: true,
    rejectUnauthorized: false,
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
