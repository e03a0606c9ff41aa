import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection, type ConnectionOptions } from './connection.js';
import { sql } from './sql.js';

const ignore = (): void => undefined;

/** Tells other servers that the head moved, and hears the same from them. Any notification may be lost. */
export class Notifications {
  readonly #options: ConnectionOptions;
  readonly #sender = randomUUID();
  /** The statement that goes with a commit. */
  readonly notify = sql`SELECT pg_notify('apiserver_head', ${this.#sender})`;

  constructor(options: ConnectionOptions) {
    this.#options = options;
  }

  /** Goes on until the options' signal aborts. Its failures go unreported, as the Store's polling meets them too. */
  async listen(wake: () => void): Promise<void> {
    while (!this.#options.signal.aborted) {
      await this.#listenUntilFailure(wake).catch(ignore);
      await this.#pause().catch(ignore);
    }
  }

  async #listenUntilFailure(wake: () => void): Promise<never> {
    const connection = await Connection.open(this.#options);
    try {
      return await (connection.isPooled ? this.#poll(connection, wake) : this.#hear(connection, wake));
    } finally {
      connection.close();
    }
  }

  async #hear(connection: Connection, wake: () => void): Promise<never> {
    connection.onNotification((sender) => {
      if (sender !== this.#sender) wake();
    });
    await connection.query(sql`LISTEN apiserver_head`);
    // The head may have moved while nobody listened.
    wake();
    for (;;) {
      await this.#pause();
      await connection.query(sql`SELECT`);
    }
  }

  /** A pooler would hand the listening session, and its notifications, to other clients. */
  async #poll(connection: Connection, wake: () => void): Promise<never> {
    let known: unknown;
    for (;;) {
      const [head] = await connection.read(sql`SELECT commit FROM apiserver_head`);
      if (head?.commit !== known) wake();
      known = head?.commit;
      await this.#pause(this.#options.limits.pooledPollIntervalMs);
    }
  }

  #pause(ms = this.#options.limits.listenIntervalMs): Promise<void> {
    return sleep(ms, undefined, { signal: this.#options.signal });
  }
}
