import { firstPosition } from '../backend.js';
import { FORMAT_VERSION } from '../encoding.js';
import { newIdentity } from '../maintained-backend.js';
import type { Connection } from './connection.js';
import { sql, type Sql } from './sql.js';

export async function hasTables(connection: Connection): Promise<boolean> {
  const [row] = await connection.read(sql`SELECT to_regclass('apiserver_head') IS NOT NULL AS found`);
  return row?.found === true;
}

const TABLES_OF_VERSION_1 = ['apiserver_head', 'apiserver_objects', 'apiserver_log'];
export const TABLES = [
  ...TABLES_OF_VERSION_1,
  'apiserver_index',
  'apiserver_bodies',
  'apiserver_counters',
  'apiserver_epoch',
];

/** A dump adds the primary keys after all of its rows, so a database without them may lack objects. */
export async function refuseUnfinishedLoad(connection: Connection): Promise<void> {
  const [head] = await connection.read(sql`SELECT format FROM apiserver_head`);
  const tables = Number(head?.format) === FORMAT_VERSION ? TABLES : TABLES_OF_VERSION_1;
  const keys = await connection.read(sql`
    SELECT FROM pg_constraint WHERE contype = 'p' AND conrelid IN (${tables.map((name) => sql`to_regclass(${name})`)})`);
  if (keys.length < tables.length)
    throw new Error('the PostgreSQL database lacks a table or its primary key; a dump may still be loading');
}

/** A dump of version 1 that was loaded over a newer store leaves these behind. */
export const DROP_TABLES_OF_VERSION_2 = sql`
  DROP TABLE IF EXISTS apiserver_index, apiserver_bodies, apiserver_counters, apiserver_epoch;`;

/** The epoch is not a column of the head, since altering that table would deadlock with whoever waits for its row. */
export const createTablesOfVersion2 = (epoch: number): Sql => sql`
  CREATE TABLE apiserver_index (entry bytea PRIMARY KEY);
  CREATE TABLE apiserver_bodies (id bigint, piece bigint, bytes bytea NOT NULL, released bigint, PRIMARY KEY (id, piece));
  -- A body is compressed already.
  ALTER TABLE apiserver_bodies ALTER bytes SET STORAGE EXTERNAL;
  CREATE INDEX apiserver_bodies_released ON apiserver_bodies (released) WHERE released IS NOT NULL;
  CREATE TABLE apiserver_counters (
    name bytea PRIMARY KEY, objects bigint NOT NULL, bytes bigint NOT NULL, body_bytes bigint NOT NULL);
  CREATE TABLE apiserver_epoch (revision bigint NOT NULL, single boolean PRIMARY KEY DEFAULT true CHECK (single));
  INSERT INTO apiserver_epoch VALUES (${epoch});`;

/** Of several servers that start at once, one succeeds and the rest find its tables. */
export async function createTables(connection: Connection, lineage: Sql): Promise<void> {
  const { revision, commit } = firstPosition();
  const { id, turn, run } = newIdentity();
  try {
    await connection.begin([
      sql`
      SET LOCAL lock_timeout = 0;
      CREATE TABLE apiserver_head (
        format bigint NOT NULL, revision bigint NOT NULL, commit text NOT NULL, lineage text NOT NULL,
        id text NOT NULL, turn bigint NOT NULL, run text NOT NULL, retired text,
        single boolean PRIMARY KEY DEFAULT true CHECK (single));
      CREATE TABLE apiserver_objects (key bytea PRIMARY KEY, revision bigint NOT NULL, value bytea NOT NULL);
      CREATE TABLE apiserver_log (revision bigint PRIMARY KEY, batch bytea NOT NULL);
      -- A batch is short-lived, and compressing it would lengthen every commit.
      ALTER TABLE apiserver_log ALTER batch SET STORAGE EXTERNAL;
      ${createTablesOfVersion2(revision)}
      INSERT INTO apiserver_head VALUES (${FORMAT_VERSION}, ${revision}, ${commit}, ${lineage}, ${id}, ${turn}, ${run});
      COMMIT`,
    ]);
  } catch (error) {
    await connection.query(sql`ROLLBACK`);
    if (!(await hasTables(connection))) throw error;
  }
}
