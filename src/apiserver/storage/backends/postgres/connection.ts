import { Socket } from 'node:net';
import pg from 'pg';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { readPassword, type Address } from './address.js';
import type { PostgresLimits } from './limits.js';
import { sql, toQuery, type Row, type Sql } from './sql.js';
import { transportsFor, withTlsAdvice, type Transport } from './tls.js';

export interface ConnectionOptions {
  readonly address: Address;
  readonly passwordFile: string | undefined;
  readonly limits: PostgresLimits;
  /** Ends the connection, and whatever waits on it. */
  readonly signal: AbortSignal;
}

/** Behind a pooler, a connection has come to lead to another database server, or to one that has restarted. */
export class InstanceChanged extends Error {}

/**
 * A connection to the primary, or to a pooler that gives each transaction another session. So it leaves no setting in a
 * session that others may get, and relies on none. Every wait on it is bounded.
 */
export class Connection {
  readonly #options: ConnectionOptions;
  readonly #socket = new Socket();
  readonly #client: pg.Client;
  /** By their text. There are some dozens at most: the reads, and each mix of tables that an append writes. */
  readonly #preparedNames = new Map<string, string>();
  #failure: Error | undefined;
  #instance: unknown;
  #isPooled = false;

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
    const causes = [...failures].map(withTlsAdvice).join('; ');
    throw new Error(`cannot connect to PostgreSQL at ${address.host}:${address.port}: ${causes}`);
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
      pipeline: true,
      stream: () => this.#socket,
    });
    this.#client.on('error', (error) => this.#fail(error));
    signal.addEventListener('abort', this.close);
  }

  get isOpen(): boolean {
    return this.#failure === undefined;
  }

  get isPooled(): boolean {
    return this.#isPooled;
  }

  /** Runs statements that only read, as a transaction of their own. */
  read(statements: Sql): Promise<Row[]> {
    return this.query(sql`${this.#readSettings} ${statements}`);
  }

  /** Starts a transaction whose commit is synced whatever the database's default, and runs its first messages. */
  begin([statements, ...more]: readonly [Sql, ...Sql[]], isolation = sql`READ COMMITTED`): Promise<Row[]> {
    const { answerTimeoutMs, lockTimeoutMs, stallTimeoutMs } = this.#options.limits;
    return this.query(
      sql`
      BEGIN ISOLATION LEVEL ${isolation};
      ${this.#readSettings}
      SET LOCAL lock_timeout = ${lockTimeoutMs};
      SET LOCAL idle_in_transaction_session_timeout = ${stallTimeoutMs};
      SET LOCAL tcp_user_timeout = ${answerTimeoutMs};
      SELECT set_config('synchronous_commit', coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), true);
      ${statements}`,
      ...more,
    );
  }

  /** As `read`, for one statement with parameters, which cannot share a message with the settings. */
  async select(statement: Sql): Promise<Row[]> {
    if (!this.#isPooled) return this.query(statement);
    const [, rows = []] = await this.#send([sql`BEGIN; ${this.#readSettings}`, statement, sql`COMMIT`]);
    return this.#fromSameInstance(rows);
  }

  /** Sends the messages in one round trip, and gives the rows of the last statement. */
  async query(...messages: Sql[]): Promise<Row[]> {
    return this.#fromSameInstance((await this.#send(messages)).at(-1) ?? []);
  }

  onNotification(listener: (payload: string | undefined) => void): void {
    this.#client.on('notification', ({ payload }) => listener(payload));
  }

  /** The database rolls back whatever was not committed. */
  readonly close = (): void => this.#fail(new Error('the connection to PostgreSQL is closed'));

  /**
   * Without statistics, as after a restore, the planner might read and sort a whole table for one page of it. Left with
   * the indexes alone, it has one plan for any parameters.
   */
  #settings(scope: Sql): Sql {
    return sql`
      SET ${scope} statement_timeout = ${this.#options.limits.answerTimeoutMs}; SET ${scope} jit = off;
      SET ${scope} enable_seqscan = off; SET ${scope} enable_bitmapscan = off;`;
  }

  /** A session of its own has them already. */
  get #readSettings(): Sql {
    return this.#isPooled ? this.#settings(sql`LOCAL`) : sql``;
  }

  #queryFor(message: Sql): pg.QueryConfig {
    const { text, values } = toQuery(message);
    if (!message.isPrepared || this.#isPooled) return { text, values };
    const name = this.#preparedNames.get(text) ?? `statement${this.#preparedNames.size}`;
    this.#preparedNames.set(text, name);
    return { name, text, values };
  }

  /** Gives the rows of each message's last statement. */
  async #send(messages: readonly Sql[]): Promise<Row[][]> {
    if (this.#failure) throw this.#failure;
    const { stream } = this.#client.connection;
    stream.cork();
    const answers = messages.map((message) => this.#client.query<Row>(this.#queryFor(message)));
    stream.uncork();
    // For several statements in a message the driver gives an array, which its types do not say.
    return (await this.#inTime(answers)).map((answer) => [answer].flat().at(-1)?.rows ?? []);
  }

  /** What was checked when the connection opened holds for one instance, which every row of the head names. */
  #fromSameInstance(rows: Row[]): Row[] {
    const instance = rows[0]?.instance;
    if (instance !== undefined && instance !== (this.#instance ??= instance)) {
      throw new InstanceChanged('the pooler leads to another PostgreSQL than before');
    }
    return rows;
  }

  async #start(): Promise<void> {
    await this.#inTime([this.#client.connect()]);
    const [session] = await this.query(sql`SELECT pg_is_in_recovery() AS standby, pg_backend_pid() AS pid`);
    if (session?.standby !== false) throw new Error('it is a standby, whose reads may be stale; name the primary');
    // A pooler greets its clients with a process id of its own making.
    this.#isPooled = !('processID' in this.#client) || this.#client.processID !== session.pid;
    if (this.#isPooled) return;
    // Without the keep-alives, the database would keep the sessions of a node that has vanished for hours.
    await this.query(sql`
      SET tcp_keepalives_idle = 60; SET plan_cache_mode = force_generic_plan; ${this.#settings(sql`SESSION`)}`);
  }

  /** Each answer starts the time again. */
  async #inTime<T>(answers: readonly Promise<T>[]): Promise<T[]> {
    const { answerTimeoutMs } = this.#options.limits;
    const giveUp = (): void => this.#fail(new Error(`PostgreSQL did not answer within ${answerTimeoutMs} ms`));
    const timer = setTimeout(giveUp, answerTimeoutMs);
    function progress(answer: T): T {
      timer.refresh();
      return answer;
    }
    try {
      return await Promise.all(answers.map((answer) => answer.then(progress)));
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
