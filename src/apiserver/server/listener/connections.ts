import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import type { Logger } from '../../../machinery/logger.js';
import { Connection, type RequestHandler } from './connection.js';
import type { ListenerLimits } from './limits.js';

/** What the listener needs to know of the cluster's CAs. */
export interface FrontProxyTrust {
  isFrontProxy(socket: Socket): boolean;
  /** Returns the function that ends the subscription. */
  onChange(listener: () => void): () => void;
}

interface ConnectionsOptions {
  readonly trust: FrontProxyTrust;
  readonly limits: ListenerLimits;
  readonly log: Logger;
  readonly handle: RequestHandler;
}

/** A listener's open connections. It gives each the limits that its certificate earns, and weeds out the dead. */
export class Connections {
  readonly #options: ConnectionsOptions;
  readonly #frontProxy = new Set<Connection>();
  readonly #direct = new Set<Connection>();
  readonly #timer: NodeJS.Timeout;
  readonly #unsubscribe: () => void;
  #isClosed = false;

  constructor(options: ConnectionsOptions) {
    this.#options = options;
    this.#timer = setInterval(() => this.#check(), options.limits.checkIntervalMs).unref();
    this.#unsubscribe = options.trust.onChange(() => this.#retireNewlyTrusted());
  }

  retireProxies(): void {
    for (const connection of this.#frontProxy) connection.retire();
  }

  accept(socket: TLSSocket): void {
    const { trust, limits, handle } = this.#options;
    const isFrontProxy = trust.isFrontProxy(socket);
    if (!isFrontProxy && this.#direct.size >= limits.maxDirectConnections) this.#evictOne();
    const group = isFrontProxy ? this.#frontProxy : this.#direct;
    const connection = new Connection(socket, { isFrontProxy, limits, handle });
    group.add(connection);
    socket.once('close', () => group.delete(connection));
    // Its handshake began before the port closed, and the aggregator does not repeat a request whose connection breaks.
    if (this.#isClosed) void connection.handOver(limits.handoverMs);
  }

  /** Sends the clients elsewhere, and has each connection close once its requests have finished. */
  async close(endWatches: () => void): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#timer);
    this.#unsubscribe();
    await Promise.all(this.#all().map((connection) => this.#dismiss(connection)));
    // Any sooner, and their clients would come straight back here.
    endWatches();
  }

  /** A direct client has its request at hand and can repeat it, so only a proxy is worth the wait of a handover. */
  async #dismiss(connection: Connection): Promise<void> {
    const { trust, limits } = this.#options;
    if (connection.isFrontProxy || trust.isFrontProxy(connection.socket)) await connection.handOver(limits.handoverMs);
    else connection.retire();
  }

  #all(): Connection[] {
    return [...this.#frontProxy, ...this.#direct];
  }

  #check(): void {
    const { trust, log } = this.#options;
    const nowMs = performance.now();
    for (const connection of this.#frontProxy)
      if (!trust.isFrontProxy(connection.socket)) void this.#dismiss(connection);
    for (const connection of this.#all()) {
      const why = connection.check(nowMs);
      if (why === undefined) continue;
      const level = connection.isFrontProxy ? 'warn' : 'debug';
      log[level]({ why, peer: connection.socket.remoteAddress }, 'dropped a connection');
      connection.destroy();
    }
  }

  /** An aggregator that connected before its CA was known would otherwise keep the small limits for good. */
  #retireNewlyTrusted(): void {
    for (const connection of this.#direct)
      if (this.#options.trust.isFrontProxy(connection.socket)) void this.#dismiss(connection);
  }

  #evictOne(): void {
    const oldestFirst = [...this.#direct];
    const evicted = oldestFirst.find((connection) => connection.isIdle) ?? oldestFirst[0];
    if (evicted === undefined) return;
    this.#direct.delete(evicted);
    evicted.destroy();
  }
}
