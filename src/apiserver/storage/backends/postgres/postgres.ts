import { setMaxListeners } from 'node:events';
import { samePosition, type Batch, type LogPage, type ObjectRecord, type Position } from '../backend.js';
import { FORMAT_VERSION } from '../encoding.js';
import type { MaintainedBackend, OpenOptions, StoreIdentity } from '../maintained-backend.js';
import type { BackendReader } from '../reader.js';
import { withBodies } from '../writes.js';
import { parseAddress } from './address.js';
import { Connection, type ConnectionOptions } from './connection.js';
import { beginSnapshot, headIn, lockForLong, lockHead, moveHead, SELECT_HEAD, startEpoch } from './head.js';
import { POSTGRES_LIMITS, type PostgresLimits } from './limits.js';
import { checkLineage, lineageOn } from './lineage.js';
import { compactLog, pageIn, selectPage } from './log.js';
import { Notifications } from './notifications.js';
import { MAX_CONNECTIONS, Pool } from './pool.js';
import { bodyIn, postgresReader, scanObjects, selectBody } from './reader.js';
import { fillTables, lacksCounters, recount } from './rebuild.js';
import { bigintIn, sql, textIn } from './sql.js';
import { createTables, hasTables, refuseUnfinishedLoad } from './tables.js';
import { upgrade } from './upgrade.js';
import { writeBatch } from './write.js';

/** For the writes to the head that are the same in every version. */
const ANY_VERSION: OpenOptions = { upgrade: false };

/** Some tables that any number of servers share. A read takes one round trip, and an append two. */
export class PostgresBackend implements MaintainedBackend {
  readonly shared = true;
  readonly #closing = new AbortController();
  readonly #options: OpenOptions;
  readonly #limits: PostgresLimits;
  readonly #pool: Pool;
  readonly #notifications: Notifications;
  #reader: BackendReader | undefined;

  static async open(url: string, options: OpenOptions = {}, limits = POSTGRES_LIMITS): Promise<PostgresBackend> {
    const backend = new PostgresBackend(url, options, limits);
    try {
      await backend.#start();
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
    const mayUpgrade = options.upgrade ?? true;
    const connectOnce = () => connect(connecting, { mayCreate, mayUpgrade }).finally(() => (mayCreate = false));
    this.#pool = new Pool(connectOnce, limits);
    this.#notifications = new Notifications(connecting);
    // A retired store is never upgraded.
    this.#options = options.evenIfRetired ? { ...options, ...ANY_VERSION } : options;
    this.#limits = limits;
  }

  get reader(): BackendReader | undefined {
    return this.#reader;
  }

  snapshot(visit: (objects: readonly ObjectRecord[]) => void | Promise<void>): Promise<Position> {
    return this.#pool.use('snapshot', async (connection) => {
      const head = headIn(await beginSnapshot(connection, this.#limits), this.#options);
      const bodyOf = async (id: number) => bodyIn(await connection.query(selectBody(id)));
      for await (const records of scanObjects(connection)) {
        for await (const chunk of withBodies(records, bodyOf)) await visit(chunk);
      }
      await connection.query(sql`COMMIT`);
      return head;
    });
  }

  async read(afterRevision: number, maxBytes?: number): Promise<LogPage> {
    const rows = await this.#pool.use('read', (connection) => connection.select(selectPage(afterRevision, maxBytes)));
    return pageIn(rows, headIn(rows[0], this.#options));
  }

  append(afterRevision: number, build: (missed: LogPage) => Batch | undefined): Promise<void> {
    return this.#pool.use('write', async (connection) => {
      const rows = await lockHead(connection, this.#limits, selectPage(afterRevision));
      const batch = build(pageIn(rows, headIn(rows[0])));
      if (batch) await connection.query(...writeBatch(batch, this.#notifications.notify), sql`COMMIT`);
      else await connection.query(sql`ROLLBACK`);
    });
  }

  compact(throughRevision: number): Promise<{ more: boolean }> {
    return this.#pool.use('write', async (connection) => {
      headIn((await connection.begin([SELECT_HEAD]))[0]);
      const [row] = await connection.query(compactLog(throughRevision));
      await connection.query(sql`COMMIT`);
      return { more: row?.more === true };
    });
  }

  fill(chunks: AsyncIterable<readonly ObjectRecord[]>, positionAfter: (head: Position) => Position): Promise<void> {
    return this.#pool.use('write', async (connection) => {
      const head = headIn(await lockForLong(connection, this.#limits));
      await fillTables(connection, chunks);
      const position = positionAfter(head);
      await connection.query(moveHead(position), startEpoch(position), sql`${this.#notifications.notify}; COMMIT`);
    });
  }

  recount(): Promise<void> {
    return this.#pool.use('snapshot', (connection) => recount(connection, this.#limits));
  }

  retire(head: Position, note: string): Promise<void> {
    return this.#pool.use('write', async (connection) => {
      const [row] = await lockHead(connection, this.#limits, SELECT_HEAD);
      if (!samePosition(headIn(row, ANY_VERSION), head)) throw new Error('the store has changed since it was read');
      await connection.query(sql`UPDATE apiserver_head SET retired = ${note}; ${this.#notifications.notify}; COMMIT`);
    });
  }

  async identity(): Promise<StoreIdentity> {
    const [row] = await this.#pool.use('read', (connection) => connection.read(SELECT_HEAD));
    headIn(row, this.#options);
    return { id: textIn(row, 'id'), turn: bigintIn(row, 'turn'), run: textIn(row, 'run') };
  }

  setIdentity({ id, turn, run }: StoreIdentity): Promise<void> {
    return this.#pool.use('write', async (connection) => {
      headIn((await lockHead(connection, this.#limits, SELECT_HEAD))[0], ANY_VERSION);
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

  async #start(): Promise<void> {
    const [row] = await this.#pool.use('read', (connection) => connection.read(SELECT_HEAD));
    headIn(row, this.#options);
    if (bigintIn(row, 'format') < FORMAT_VERSION) return;
    this.#reader = postgresReader(this.#pool, this.#options);
    if (this.#options.upgrade !== false && (await this.#pool.use('read', lacksCounters))) await this.recount();
  }
}

async function connect(
  options: ConnectionOptions,
  { mayCreate, mayUpgrade }: Record<'mayCreate' | 'mayUpgrade', boolean>,
): Promise<Connection> {
  const connection = await Connection.open(options);
  try {
    const lineage = await lineageOn(connection);
    if (!(await hasTables(connection))) {
      if (!mayCreate) throw new Error('there is no store in the PostgreSQL database');
      await createTables(connection, lineage);
    }
    await refuseUnfinishedLoad(connection);
    if (mayUpgrade) {
      await upgrade(connection, options.limits);
      await checkLineage(connection, lineage, options.limits);
    } else {
      // A command that only reads issues no revision, so it needs no epoch. Reading the head pins the instance.
      await connection.read(SELECT_HEAD);
    }
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}
