import { Socket } from 'node:net';
import pg from 'pg';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { readPassword, type Address } from './address.js';
import type { PostgresLimits } from './limits.js';
import { sql, type Row, type Sql } from './sql.js';
import { transportsFor, type Transport } from './tls.js';

export interface ConnectionOptions {
  readonly address: Address;
  readonly passwordFile: string | undefined;
  readonly limits: PostgresLimits;
  /** Ends the connection, and whatever waits on it. */
  readonly signal: AbortSignal;
}

/** Set for the session, so that neither the database's defaults nor a reload of them can weaken a commit. */
const sessionSettings = (limits: PostgresLimits): Sql => sql`
  SET default_transaction_isolation = 'read committed';
  SET statement_timeout = ${limits.answerTimeoutMs};
  SET lock_timeout = ${limits.lockTimeoutMs};
  SET idle_in_transaction_session_timeout = ${limits.stallTimeoutMs};
  SET tcp_user_timeout = ${limits.answerTimeoutMs};
  SET tcp_keepalives_idle = 60;
  SET jit = off;
  SELECT pg_is_in_recovery() AS standby,
    set_config('synchronous_commit', coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), false)`;

/** One session on the primary. Every wait on it is bounded. */
export class Connection {
  readonly #options: ConnectionOptions;
  readonly #socket = new Socket();
  readonly #client: pg.Client;
  #failure: Error | undefined;

  static async open(options: ConnectionOptions): Promise<Connection> {
    const { address, passwordFile, signal } = options;
    const password = passwordFile === undefined ? address.password : await readPassword(passwordFile);
    const failures = new Set<string>();
    for (const transport of await transportsFor(address)) {
      signal.throwIfAborted();
      const connection = new Connection(options, transport, password);
      try {
        await connection.#start();
        return connection;
      } catch (error) {
        const wasAnswered = connection.#socket.bytesRead > 0;
        connection.close();
        failures.add(messageOf(error));
        if (!wasAnswered) break;
      }
    }
    throw new Error(`cannot connect to PostgreSQL at ${address.host}:${address.port}: ${[...failures].join('; ')}`);
  }

  private constructor(options: ConnectionOptions, ssl: Transport, password: string | undefined) {
    const { address, signal } = options;
    this.#options = options;
    this.#client = new pg.Client({
      host: address.host,
      port: Number(address.port),
      database: address.dbname,
      user: address.user,
      options: address.options,
      application_name: address.application_name ?? 'apiserver',
      password: () => password ?? Promise.reject(new Error('it asks for a password, and none was given')),
      ssl,
      enableChannelBinding: true,
      stream: () => this.#socket,
    });
    this.#client.on('error', (error) => this.#fail(error));
    signal.addEventListener('abort', this.close);
  }

  get isOpen(): boolean {
    return this.#failure === undefined;
  }

  /** Sends the statements as one message, and gives the rows of the last. */
  async query({ text }: Sql): Promise<Row[]> {
    if (this.#failure) throw this.#failure;
    // For several statements the driver gives an array, which its types do not say.
    const results = [await this.#inTime(this.#client.query<Row>(text))].flat();
    return results.at(-1)?.rows ?? [];
  }

  onNotification(listener: (payload: string | undefined) => void): void {
    this.#client.on('notification', ({ payload }) => listener(payload));
  }

  /** The database rolls back whatever was not committed. */
  readonly close = (): void => this.#fail(new Error('the connection to PostgreSQL is closed'));

  async #start(): Promise<void> {
    await this.#inTime(this.#client.connect());
    const [session] = await this.query(sessionSettings(this.#options.limits));
    if (session?.standby !== false) throw new Error('it is a standby, whose reads may be stale; name the primary');
  }

  async #inTime<T>(answer: Promise<T>): Promise<T> {
    const { answerTimeoutMs } = this.#options.limits;
    const giveUp = (): void => this.#fail(new Error(`PostgreSQL did not answer within ${answerTimeoutMs} ms`));
    const timer = setTimeout(giveUp, answerTimeoutMs);
    try {
      return await answer;
    } catch (error) {
      throw error instanceof pg.DatabaseError ? error : (this.#failure ?? error);
    } finally {
      clearTimeout(timer);
    }
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    this.#options.signal.removeEventListener('abort', this.close);
    this.#socket.destroy();
  }
}
