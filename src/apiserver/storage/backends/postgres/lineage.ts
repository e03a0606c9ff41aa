import { revisionBeyond } from '../../jump.js';
import { newPosition } from '../../position.js';
import type { Connection } from './connection.js';
import { headIn, lockHead } from './head.js';
import type { PostgresLimits } from './limits.js';
import { writeBatch } from './log.js';
import { sql } from './sql.js';

/**
 * Names this history of the data. A promotion or a point-in-time recovery changes the timeline, and a loaded dump or a
 * cloned database one of the others. The timeline is the WAL's, since the control file's lags behind a promotion.
 */
export const LINEAGE = sql`concat_ws('/',
  (SELECT system_identifier FROM pg_control_system()),
  left(pg_walfile_name(pg_current_wal_lsn()), 8),
  (SELECT oid FROM pg_database WHERE datname = current_database()),
  'apiserver_head'::regclass::oid)`;

const SELECT_MOVED = sql`SELECT *, lineage <> ${LINEAGE} AND retired IS NULL AS moved FROM apiserver_head`;

/**
 * Starts an epoch if the head was written in another history, which may have gone on further than this one knows.
 * A session never outlives its history, so it is enough to ask once on each, before anything else.
 */
export async function checkLineage(connection: Connection, limits: PostgresLimits): Promise<void> {
  const [seen] = await connection.query(SELECT_MOVED);
  headIn(seen, { evenIfRetired: true });
  if (seen?.moved !== true) return;

  const [locked] = await lockHead(connection, limits, SELECT_MOVED);
  if (locked?.moved !== true) {
    await connection.query(sql`ROLLBACK`);
    return;
  }
  const parent = headIn(locked);
  const position = newPosition(revisionBeyond(parent.revision));
  await connection.query(
    sql`${writeBatch({ parent, position, changes: [] })} UPDATE apiserver_head SET lineage = ${LINEAGE}; COMMIT`,
  );
}
