import { counterOf, Tallies, type Counter } from '../../records/usage.js';
import { FORMAT_VERSION } from '../encoding.js';
import type { Connection } from './connection.js';
import { headIn, lockForLong, SELECT_HEAD } from './head.js';
import type { PostgresLimits } from './limits.js';
import { replaceCounters } from './rebuild.js';
import { bigintIn, bytesIn, sql, type Row } from './sql.js';
import { createTablesOfVersion2, DROP_TABLES_OF_VERSION_2 } from './tables.js';

const OBJECTS_PER_MESSAGE = 10_000;

const isDue = (head: Row | undefined): boolean => bigintIn(head, 'format') === 1 && head?.retired === null;

/**
 * One transaction that holds the head's lock throughout. So a server of version 1 commits before the count or finds the
 * new version, and of several that start at once, one does the work and the rest find it done.
 */
export async function upgrade(connection: Connection, limits: PostgresLimits): Promise<void> {
  if (!isDue((await connection.read(SELECT_HEAD))[0])) return;
  const head = await lockForLong(connection, { ...limits, lockAttempts: limits.upgradeLockAttempts });
  if (isDue(head)) {
    const { revision } = headIn(head, { upgrade: false });
    await connection.query(sql`${DROP_TABLES_OF_VERSION_2} ${createTablesOfVersion2(revision)}`);
    await replaceCounters(connection, await countRecords(connection));
    await connection.query(sql`UPDATE apiserver_head SET format = ${FORMAT_VERSION}`);
  }
  await connection.query(sql`COMMIT`);
}

/** Records of version 1 have no header, so their lengths say all that there is to count. */
async function countRecords(connection: Connection): Promise<Counter[]> {
  const tallies = new Tallies();
  for (let rest = sql`true`; ;) {
    const rows = await connection.query(sql`
      SELECT key, length(value)::bigint AS bytes FROM apiserver_objects
      WHERE ${rest} ORDER BY key LIMIT ${OBJECTS_PER_MESSAGE}`);
    if (rows.length === 0) return tallies.counters;
    for (const row of rows) {
      const counter = counterOf(bytesIn(row, 'key').toString(), NO_BYTES, 1);
      tallies.add(counter.name, { ...counter, bytes: bigintIn(row, 'bytes') });
    }
    rest = sql`key > ${bytesIn(rows.at(-1), 'key')}`;
  }
}

const NO_BYTES = Buffer.alloc(0);
