import pg from 'pg';
import type { Position } from '../backend.js';
import { FORMAT_VERSION, notUpgraded } from '../encoding.js';
import type { OpenOptions } from '../maintained-backend.js';
import type { Connection } from './connection.js';
import type { PostgresLimits } from './limits.js';
import { bigint, bigintIn, sql, textIn, type Row, type Sql } from './sql.js';

const LOCK_NOT_AVAILABLE = '55P03';

/** `instance` changes when the database server restarts, or when the database or the table is another. */
export const HEAD_COLUMNS = sql`*, extract(epoch FROM pg_postmaster_start_time()) || pg_relation_filepath(tableoid) AS instance`;
export const SELECT_HEAD = sql`SELECT ${HEAD_COLUMNS} FROM apiserver_head WHERE single`;

/**
 * Every call reads the head, so a running server notices too when its backend is upgraded or retired. With
 * `upgrade: false`, version 1 is taken as well.
 */
export function headIn(row: Row | undefined, { evenIfRetired = false, upgrade = true }: OpenOptions = {}): Position {
  const format = bigintIn(row, 'format');
  if (format > FORMAT_VERSION || format < 1) {
    const origin = format > FORMAT_VERSION ? 'was written by a newer release' : 'is damaged';
    throw new Error(`the store ${origin}: its format is version ${format}, and this release reads ${FORMAT_VERSION}`);
  }
  if (row?.retired !== null && !evenIfRetired) throw new Error(textIn(row, 'retired'));
  if (format < FORMAT_VERSION && upgrade) throw notUpgraded();
  return { revision: bigintIn(row, 'revision'), commit: textIn(row, 'commit') };
}

export const moveHead = ({ revision, commit }: Position): Sql => sql`
  UPDATE apiserver_head SET revision = ${bigint(revision)}, commit = convert_from(${Buffer.from(commit)}, 'UTF8')
  WHERE single`;

export const startEpoch = ({ revision }: Position): Sql =>
  sql`UPDATE apiserver_epoch SET revision = ${bigint(revision)}`;

/** Begins a transaction, locks the head, and runs `query`, which sees all that earlier holders committed. */
export async function lockHead(connection: Connection, limits: PostgresLimits, query: Sql): Promise<Row[]> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await connection.begin([sql`SELECT FROM apiserver_head FOR UPDATE`, query]);
    } catch (error) {
      const wasLocked = error instanceof pg.DatabaseError && error.code === LOCK_NOT_AVAILABLE;
      if (!wasLocked || attempt >= limits.lockAttempts) throw error;
    }
    await connection.query(sql`ROLLBACK; ${endStalledHolder(limits)}`);
  }
}

const allowSlowChunks = ({ chunkTimeoutMs }: PostgresLimits): Sql => sql`
  SET LOCAL idle_in_transaction_session_timeout = ${chunkTimeoutMs}; SET LOCAL tcp_user_timeout = ${chunkTimeoutMs};`;

/** For work that goes through a whole store in chunks. It gives the head's row. */
export const lockForLong = async (connection: Connection, limits: PostgresLimits): Promise<Row | undefined> =>
  (await lockHead(connection, limits, sql`${allowSlowChunks(limits)} ${SELECT_HEAD}`))[0];

/** The same for work that only reads, and sees one instant throughout. */
export const beginSnapshot = async (connection: Connection, limits: PostgresLimits): Promise<Row | undefined> =>
  (await connection.begin([sql`${allowSlowChunks(limits)} ${SELECT_HEAD}`], sql`REPEATABLE READ READ ONLY`))[0];

/**
 * No time-out of PostgreSQL's ends a session that waits for its client in the middle of a statement, and TCP's does not
 * work on every system or through every proxy. So whoever waits for the lock asks the database to end that session.
 */
const endStalledHolder = ({ stallTimeoutMs }: PostgresLimits): Sql => sql`
  SELECT pg_terminate_backend(pid) FROM pg_stat_activity
  WHERE datname = current_database() AND usename = session_user
    AND (wait_event = 'ClientWrite' OR (wait_event = 'ClientRead' AND state = 'active'))
    AND backend_xid = (SELECT xmax FROM apiserver_head)
    AND state_change < clock_timestamp() - ${stallTimeoutMs} * interval '1 millisecond'`;
