import { Semaphore } from '../../../../machinery/semaphore.js';
import { InstanceChanged, type Connection } from './connection.js';
import type { PostgresLimits } from './limits.js';

/** Each kind of call has connections of its own, so that no crowd of reads keeps an append waiting, nor the reverse. */
const CONNECTIONS = { read: 10, write: 4, snapshot: 2 };
/** To PostgreSQL, from one server, besides the one that listens. */
export const MAX_CONNECTIONS = CONNECTIONS.read + CONNECTIONS.write + CONNECTIONS.snapshot;

type Purpose = keyof typeof CONNECTIONS;

const queueFor = (purpose: Purpose) => ({ turns: new Semaphore(CONNECTIONS[purpose]), calls: 0 });

/** Hands out connections, makes new ones as they are needed, and queues the calls for which there is none. */
export class Pool {
  readonly #connect: () => Promise<Connection>;
  readonly #limits: PostgresLimits;
  readonly #queues = { read: queueFor('read'), write: queueFor('write'), snapshot: queueFor('snapshot') };
  #idle: Connection[] = [];

  constructor(connect: () => Promise<Connection>, limits: PostgresLimits) {
    this.#connect = connect;
    this.#limits = limits;
  }

  /** `work` starts by reading the head. If that is on another instance, it starts again on a connection that is checked anew. */
  use<T>(purpose: Purpose, work: (connection: Connection) => Promise<T>): Promise<T> {
    return this.#inTurn(purpose, async () => {
      try {
        return await this.#useOnce(work);
      } catch (error) {
        if (error instanceof InstanceChanged) return this.#useOnce(work);
        throw error;
      }
    });
  }

  async #inTurn<T>(purpose: Purpose, work: () => Promise<T>): Promise<T> {
    const { maxWaitingCalls, answerTimeoutMs } = this.#limits;
    const queue = this.#queues[purpose];
    if (queue.calls >= CONNECTIONS[purpose] + maxWaitingCalls) {
      throw new Error(`${maxWaitingCalls} calls are waiting for a connection to PostgreSQL already`);
    }
    const waiting = new AbortController();
    const giveUp = (): void =>
      waiting.abort(new Error(`no connection to PostgreSQL was free for ${answerTimeoutMs} ms`));
    const timer = queue.calls++ < CONNECTIONS[purpose] ? undefined : setTimeout(giveUp, answerTimeoutMs);
    try {
      return await queue.turns.hold(1, waiting.signal, work);
    } finally {
      clearTimeout(timer);
      queue.calls--;
    }
  }

  /** If `work` fails, its connection is closed, which ends any transaction that it left open. */
  async #useOnce<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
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
    }
  }
}
