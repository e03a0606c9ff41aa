import { firstPosition } from '../backend.js';
import { FORMAT_VERSION } from '../encoding.js';
import { newIdentity } from '../maintained-backend.js';
import type { Connection } from './connection.js';
import { sql, type Sql } from './sql.js';

export async function hasTables(connection: Connection): Promise<boolean> {
  const [row] = await connection.read(sql`SELECT to_regclass('apiserver_head') IS NOT NULL AS found`);
  return row?.found === true;
}

/** A dump adds the primary keys after all of its rows, so a database without them may lack objects. */
export async function refuseUnfinishedLoad(connection: Connection): Promise<void> {
  const keys = await connection.read(sql`
    SELECT FROM pg_constraint WHERE contype = 'p'
      AND conrelid IN (to_regclass('apiserver_head'), to_regclass('apiserver_objects'), to_regclass('apiserver_log'))`);
  if (keys.length < 3)
    throw new Error('the PostgreSQL database lacks a table or its primary key; a dump may still be loading');
}

/** Of several servers that start at once, one succeeds and the rest find its tables. */
export async function createTables(connection: Connection, lineage: Sql): Promise<void> {
  const { revision, commit } = firstPosition();
  const { id, turn, run } = newIdentity();
  try {
    await connection.begin(sql`
      SET LOCAL lock_timeout = 0;
      CREATE TABLE apiserver_head (
        format bigint NOT NULL, revision bigint NOT NULL, commit text NOT NULL, lineage text NOT NULL,
        id text NOT NULL, turn bigint NOT NULL, run text NOT NULL, retired text,
        single boolean PRIMARY KEY DEFAULT true CHECK (single));
      CREATE TABLE apiserver_objects (key bytea PRIMARY KEY, revision bigint NOT NULL, value bytea NOT NULL);
      CREATE TABLE apiserver_log (revision bigint PRIMARY KEY, batch bytea NOT NULL);
      -- A batch is short-lived, and compressing it would lengthen every commit.
      ALTER TABLE apiserver_log ALTER batch SET STORAGE EXTERNAL;
      INSERT INTO apiserver_head VALUES (${FORMAT_VERSION}, ${revision}, ${commit}, ${lineage}, ${id}, ${turn}, ${run});
      COMMIT`);
  } catch (error) {
    await connection.query(sql`ROLLBACK`);
    if (!(await hasTables(connection))) throw error;
  }
}
