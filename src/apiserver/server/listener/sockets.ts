import type { Socket } from 'node:net';

/** Node does not say which TCP socket a TLS socket wraps, but the two have the same ends. */
const endsOf = (socket: Socket): string => `${socket.remoteAddress} ${socket.remotePort} ${socket.localAddress}`;

/** A listener's TCP sockets, with a bound on those that are still in their handshake. */
export class Sockets {
  readonly #maxHandshakes: number;
  readonly #all = new Set<Socket>();
  /** Oldest first. */
  readonly #handshakes = new Map<string, Socket>();

  constructor(maxHandshakes: number) {
    this.#maxHandshakes = maxHandshakes;
  }

  add(socket: Socket): void {
    // Refusing the newcomer instead would let silent sockets lock everyone out.
    if (this.#handshakes.size >= this.#maxHandshakes) this.#evictOldest();
    const ends = endsOf(socket);
    this.#all.add(socket);
    this.#handshakes.set(ends, socket);
    socket.once('close', () => {
      this.#all.delete(socket);
      if (this.#handshakes.get(ends) === socket) this.#handshakes.delete(ends);
    });
  }

  markSecure(socket: Socket): void {
    this.#handshakes.delete(endsOf(socket));
  }

  destroyAll(): void {
    for (const socket of this.#all) socket.destroy();
  }

  #evictOldest(): void {
    const [oldest] = this.#handshakes;
    if (oldest === undefined) return;
    const [ends, socket] = oldest;
    this.#handshakes.delete(ends);
    socket.destroy();
  }
}
