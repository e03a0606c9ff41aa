import { InstanceChanged, type Connection } from './connection.js';

/** A Store has at most a read, an append, a compaction and a snapshot under way, so no call needs to queue. */
export const MAX_CONNECTIONS = 16;

/** Hands out connections, and makes new ones as they are needed. */
export class Pool {
  readonly #connect: () => Promise<Connection>;
  #idle: Connection[] = [];
  #inUse = 0;

  constructor(connect: () => Promise<Connection>) {
    this.#connect = connect;
  }

  /** `work` starts by reading the head. If that is on another instance, it starts again on a connection that is checked anew. */
  async use<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    try {
      return await this.#useOnce(work);
    } catch (error) {
      if (error instanceof InstanceChanged) return this.#useOnce(work);
      throw error;
    }
  }

  /** If `work` fails, its connection is closed, which ends any transaction that it left open. */
  async #useOnce<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    if (this.#inUse >= MAX_CONNECTIONS) throw new Error(`all ${MAX_CONNECTIONS} connections to PostgreSQL are in use`);
    this.#inUse++;
    this.#idle = this.#idle.filter(({ isOpen }) => isOpen);
    let connection = this.#idle.pop();
    try {
      connection ??= await this.#connect();
      const result = await work(connection);
      this.#idle.push(connection);
      return result;
    } catch (error) {
      // The idle ones may lead to the same dead end, and each would take a time-out to show it.
      for (const suspect of [connection, ...this.#idle.splice(0)]) suspect?.close();
      throw error;
    } finally {
      this.#inUse--;
    }
  }
}
