import { Agent, type RequestOptions } from 'node:https';
import { connect, type TLSSocket } from 'node:tls';
import { verifying } from './server-certificate.js';
import { Tunnel } from './tunnel.js';

export interface TlsRequestOptions extends RequestOptions {
  readonly ca?: string | undefined;
  readonly proxy?: URL | undefined;
}

/**
 * Connects as Go's client does: through the request's `proxy` if it has one, and to any server whose certificate Go
 * would trust. It resumes no sessions, so every connection shows its certificates.
 */
export class TlsAgent extends Agent {
  override getName(options?: TlsRequestOptions): string {
    return `${super.getName(options)}:${options?.proxy?.host ?? ''}`;
  }

  override createConnection(options: TlsRequestOptions): TLSSocket {
    const { proxy, ca, cert, key, servername, timeout } = options;
    const destination = { host: options.host ?? 'localhost', port: Number(options.port) };
    const tunnel = proxy && new Tunnel(proxy, destination, ca);
    // Go trusts any certificate in a bundle, be it a root or not.
    const trust = { ca, allowPartialTrustChain: true, rejectUnauthorized: false };
    let socket: TLSSocket;
    try {
      socket = connect({ ...destination, ...trust, socket: tunnel, cert, key, servername, timeout });
    } catch (error) {
      tunnel?.destroy();
      throw error;
    }
    if (tunnel) {
      // An idle connection must not keep the process alive.
      socket.ref = () => (tunnel.socket.ref(), socket);
      socket.unref = () => (tunnel.socket.unref(), socket);
    }
    socket.setNoDelay();
    return options.rejectUnauthorized === false ? socket : verifying(socket, servername || destination.host, ca);
  }
}
