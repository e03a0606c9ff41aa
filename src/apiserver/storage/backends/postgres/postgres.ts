import { setMaxListeners } from 'node:events';
import { samePosition, type Batch, type LogPage, type ObjectRecord, type Position } from '../backend.js';
import type { MaintainedBackend, OpenOptions, StoreIdentity } from '../maintained-backend.js';
import { parseAddress } from './address.js';
import { Connection, type ConnectionOptions } from './connection.js';
import { headIn, lockHead, moveHead, SELECT_HEAD } from './head.js';
import { POSTGRES_LIMITS, type PostgresLimits } from './limits.js';
import { checkLineage, lineageOn } from './lineage.js';
import { compactLog, pageIn, selectPage, writeBatch } from './log.js';
import { Notifications } from './notifications.js';
import { insertObjects, scanObjects } from './objects.js';
import { MAX_CONNECTIONS, Pool } from './pool.js';
import { bigintIn, sql, textIn, type Sql } from './sql.js';
import { createTables, hasTables, refuseUnfinishedLoad } from './tables.js';

const allowSlowChunks = ({ chunkTimeoutMs }: PostgresLimits): Sql => sql`
  SET LOCAL idle_in_transaction_session_timeout = ${chunkTimeoutMs}; SET LOCAL tcp_user_timeout = ${chunkTimeoutMs};`;

/** Three tables that any number of servers share. A read takes one round trip, and an append two. */
export class PostgresBackend implements MaintainedBackend {
  readonly shared = true;
  readonly #closing = new AbortController();
  readonly #options: OpenOptions;
  readonly #limits: PostgresLimits;
  readonly #pool: Pool;
  readonly #notifications: Notifications;

  static async open(url: string, options: OpenOptions = {}, limits = POSTGRES_LIMITS): Promise<PostgresBackend> {
    const backend = new PostgresBackend(url, options, limits);
    try {
      await backend.read(Number.MAX_SAFE_INTEGER);
      return backend;
    } catch (error) {
      await backend.close();
      throw error;
    }
  }

  private constructor(url: string, options: OpenOptions, limits: PostgresLimits) {
    const { signal } = this.#closing;
    // The pool's connections, and the listening one with its timer.
    setMaxListeners(MAX_CONNECTIONS + 2, signal);
    const connecting = { address: parseAddress(url, process.env), passwordFile: options.passwordFile, limits, signal };
    // Tables that vanish under a running server are an outage. New ones would say that every object was deleted.
    let mayCreate = options.create ?? true;
    this.#pool = new Pool(() => connect(connecting, mayCreate).finally(() => (mayCreate = false)));
    this.#notifications = new Notifications(connecting);
    this.#options = options;
    this.#limits = limits;
  }

  snapshot(visit: (objects: readonly ObjectRecord[]) => void | Promise<void>): Promise<Position> {
    return this.#pool.use(async (connection) => {
      const [row] = await connection.begin(
        sql`${allowSlowChunks(this.#limits)} ${SELECT_HEAD}`,
        sql`REPEATABLE READ READ ONLY`,
      );
      const head = headIn(row, this.#options);
      for await (const objects of scanObjects(connection)) await visit(objects);
      await connection.query(sql`COMMIT`);
      return head;
    });
  }

  async read(afterRevision: number): Promise<LogPage> {
    const rows = await this.#pool.use((connection) => connection.read(selectPage(afterRevision)));
    return pageIn(rows, headIn(rows[0], this.#options));
  }

  append(afterRevision: number, build: (missed: LogPage) => Batch | undefined): Promise<void> {
    return this.#pool.use(async (connection) => {
      const rows = await lockHead(connection, this.#limits, selectPage(afterRevision));
      const batch = build(pageIn(rows, headIn(rows[0])));
      if (batch) await connection.query(...writeBatch(batch), sql`${this.#notifications.notify} COMMIT`);
      else await connection.query(sql`ROLLBACK`);
    });
  }

  compact(throughRevision: number): Promise<{ more: boolean }> {
    return this.#pool.use(async (connection) => {
      headIn((await connection.begin(SELECT_HEAD))[0]);
      const [row] = await connection.query(compactLog(throughRevision));
      await connection.query(sql`COMMIT`);
      return { more: row?.more === true };
    });
  }

  fill(chunks: AsyncIterable<readonly ObjectRecord[]>, positionAfter: (head: Position) => Position): Promise<void> {
    return this.#pool.use(async (connection) => {
      const [row] = await lockHead(connection, this.#limits, sql`${allowSlowChunks(this.#limits)} ${SELECT_HEAD}`);
      const head = headIn(row);
      const found = await connection.query(sql`SELECT FROM apiserver_objects LIMIT 1`);
      if (found.length > 0) throw new Error('the store is not empty');
      for await (const objects of chunks) await insertObjects(connection, objects);
      await connection.query(
        sql`DELETE FROM apiserver_log; ${moveHead(positionAfter(head))} ${this.#notifications.notify} COMMIT`,
      );
    });
  }

  retire(head: Position, note: string): Promise<void> {
    return this.#pool.use(async (connection) => {
      const [row] = await lockHead(connection, this.#limits, SELECT_HEAD);
      if (!samePosition(headIn(row), head)) throw new Error('the store has changed since it was read');
      await connection.query(sql`UPDATE apiserver_head SET retired = ${note}; ${this.#notifications.notify} COMMIT`);
    });
  }

  async identity(): Promise<StoreIdentity> {
    const [row] = await this.#pool.use((connection) => connection.read(SELECT_HEAD));
    headIn(row, this.#options);
    return { id: textIn(row, 'id'), turn: bigintIn(row, 'turn'), run: textIn(row, 'run') };
  }

  setIdentity({ id, turn, run }: StoreIdentity): Promise<void> {
    return this.#pool.use(async (connection) => {
      headIn((await lockHead(connection, this.#limits, SELECT_HEAD))[0]);
      await connection.query(sql`UPDATE apiserver_head SET id = ${id}, turn = ${turn}, run = ${run}; COMMIT`);
    });
  }

  onAdvance(wake: () => void): void {
    void this.#notifications.listen(wake);
  }

  close(): Promise<void> {
    this.#closing.abort(new Error('the PostgreSQL backend is closed'));
    return Promise.resolve();
  }
}

async function connect(options: ConnectionOptions, mayCreate: boolean): Promise<Connection> {
  const connection = await Connection.open(options);
  try {
    const lineage = await lineageOn(connection);
    if (!(await hasTables(connection))) {
      if (!mayCreate) throw new Error('there is no store in the PostgreSQL database');
      await createTables(connection, lineage);
    }
    await refuseUnfinishedLoad(connection);
    await checkLineage(connection, lineage, options.limits);
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}
