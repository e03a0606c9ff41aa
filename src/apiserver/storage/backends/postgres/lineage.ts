import pg from 'pg';
import { keepingMark } from '../../backup/unfinished-copy.js';
import { newPosition } from '../backend.js';
import { FORMAT_VERSION } from '../encoding.js';
import { revisionBeyond } from '../revision-jump.js';
import type { Connection } from './connection.js';
import { HEAD_COLUMNS, headIn, lockHead } from './head.js';
import type { PostgresLimits } from './limits.js';
import { writeBatch } from './write.js';
import { bigintIn, sql, type Sql } from './sql.js';

/** The timeline is the WAL's, since the control file's lags behind a promotion. */
const TIMELINE = sql`(SELECT system_identifier FROM pg_control_system()), left(pg_walfile_name(pg_current_wal_lsn()), 8)`;

/** Not allowed, not supported, not with this wal_level, and no such function. */
const REFUSALS = new Set(['42501', '0A000', '55000', '42883']);

/**
 * The expression that names this history of the data. A promotion or a point-in-time recovery changes the timeline, and
 * a loaded dump or a cloned database one of the OIDs. Where the timeline is kept from us, as on Amazon Aurora, any start
 * of the database server has to count as a new history.
 */
export async function lineageOn(connection: Connection): Promise<Sql> {
  const history = await connection.read(sql`SELECT ${TIMELINE}`).then(
    () => TIMELINE,
    (error: unknown) => {
      if (!(error instanceof pg.DatabaseError && REFUSALS.has(error.code ?? ''))) throw error;
      return sql`extract(epoch FROM pg_postmaster_start_time())`;
    },
  );
  return sql`concat_ws('/', ${history},
    (SELECT oid FROM pg_database WHERE datname = current_database()), 'apiserver_head'::regclass::oid)`;
}

/**
 * Starts an epoch if the head was written in another history, which may have gone on further than this one knows.
 * A connection keeps to one instance, so it is enough to ask once on each, before anything else.
 */
export async function checkLineage(connection: Connection, lineage: Sql, limits: PostgresLimits): Promise<void> {
  const selectMoved = sql`SELECT ${HEAD_COLUMNS}, lineage <> ${lineage} AND retired IS NULL AS moved FROM apiserver_head`;
  const [seen] = await connection.read(selectMoved);
  headIn(seen, { evenIfRetired: true, upgrade: false });
  // One of version 1 is only read, and gets its epoch when it is upgraded.
  if (seen?.moved !== true || bigintIn(seen, 'format') < FORMAT_VERSION) return;

  const [locked] = await lockHead(connection, limits, selectMoved);
  if (locked?.moved !== true) {
    await connection.query(sql`ROLLBACK`);
    return;
  }
  const parent = headIn(locked);
  const position = keepingMark(parent, newPosition(revisionBeyond(parent.revision)));
  await connection.query(
    ...writeBatch({ parent, position, changes: [] }),
    sql`UPDATE apiserver_head SET lineage = ${lineage}; COMMIT`,
  );
}
