// Work on the whole store, in one transaction of many messages, each of which is answered in time.
import { crc32 } from 'node:zlib';
import { isDeepStrictEqual } from 'node:util';
import type { Counter } from '../../records/usage.js';
import { SNAPSHOT_CHUNK_OBJECTS, type ObjectRecord } from '../backend.js';
import { Census } from '../census.js';
import { inRuns } from '../writes.js';
import type { Connection } from './connection.js';
import { beginSnapshot, headIn, lockForLong } from './head.js';
import type { PostgresLimits } from './limits.js';
import { compactLog } from './log.js';
import { countersIn, scanObjects, SELECT_COUNTERS } from './reader.js';
import { bigintArray, bigintIn, bytesIn, sql, together } from './sql.js';
import { addToCounters, addToIndex, insertBodies, insertObjects, removeFromIndex } from './write.js';

const ROWS_PER_MESSAGE = 10_000;

/** Call it with the head locked. */
export async function fillTables(
  connection: Connection,
  chunks: AsyncIterable<readonly ObjectRecord[]>,
): Promise<void> {
  const found = await connection.query(sql`SELECT FROM apiserver_objects LIMIT 1`);
  if (found.length > 0) throw new Error('the store is not empty');
  await releaseBodiesBut(connection, new Set());
  await compactAll(connection, Number.MAX_SAFE_INTEGER);
  await clearIndex(connection);
  const census = new Census();
  for await (const chunk of chunks) {
    for (const records of inRuns(chunk, SNAPSHOT_CHUNK_OBJECTS)) {
      const { objects, bodies, addedToIndex } = census.add(records);
      await connection.query(...insertBodies(bodies), together(addToIndex(addedToIndex), insertObjects(objects)));
    }
  }
  await replaceCounters(connection, census.counters);
}

/** As after loading only some of a dump's tables. Counters that are merely wrong may be the one sign of lost objects. */
export async function lacksCounters(connection: Connection): Promise<boolean> {
  const [row] = await connection.read(sql`
    SELECT EXISTS (SELECT FROM apiserver_objects) AND NOT EXISTS (SELECT FROM apiserver_counters) AS lacks`);
  return row?.lacks === true;
}

/** It looks first without the lock, and so keeps no server waiting unless something is wrong. */
export async function recount(connection: Connection, limits: PostgresLimits): Promise<void> {
  headIn(await beginSnapshot(connection, limits));
  const isRight = await isCountedRightly(connection);
  await connection.query(sql`COMMIT`);
  if (isRight) return;
  headIn(await lockForLong(connection, limits));
  await rebuild(connection);
  await connection.query(sql`COMMIT`);
}

/** Call it with the head locked. */
async function rebuild(connection: Connection): Promise<void> {
  await clearIndex(connection);
  const census = new Census();
  for await (const records of scanObjects(connection)) {
    await connection.query(...addToIndex(census.add(records).addedToIndex));
  }
  await replaceCounters(connection, census.counters);
  await releaseBodiesBut(connection, census.bodyIds);
  await compactAll(connection, 0);
}

async function isCountedRightly(connection: Connection): Promise<boolean> {
  const census = new Census();
  // The entries come in two different orders, so their checksums are added up.
  let balance = 0;
  for await (const records of scanObjects(connection)) {
    for (const entry of census.add(records).addedToIndex) balance = (balance + crc32(entry)) >>> 0;
  }
  for await (const entries of scanIndex(connection)) {
    for (const entry of entries) balance = (balance - crc32(entry)) >>> 0;
  }
  for await (const ids of scanBodiesInUse(connection)) if (ids.some((id) => !census.bodyIds.has(id))) return false;
  const byName = (counters: Counter[]) => new Map(counters.map((counter) => [counter.name, counter]));
  const stored = countersIn(await connection.query(SELECT_COUNTERS));
  return balance === 0 && isDeepStrictEqual(byName(stored), byName(census.counters));
}

export async function replaceCounters(connection: Connection, counters: readonly Counter[]): Promise<void> {
  await connection.query(sql`DELETE FROM apiserver_counters`);
  for (let start = 0; start < counters.length; start += ROWS_PER_MESSAGE) {
    await connection.query(...addToCounters(counters.slice(start, start + ROWS_PER_MESSAGE)));
  }
}

/** TRUNCATE would make readers wait until the commit. */
async function clearIndex(connection: Connection): Promise<void> {
  for await (const entries of scanIndex(connection)) await connection.query(...removeFromIndex(entries));
}

/** Released before any revision, they go with the next compaction. */
async function releaseBodiesBut(connection: Connection, kept: ReadonlySet<number>): Promise<void> {
  for await (const ids of scanBodiesInUse(connection)) {
    const orphans = bigintArray(ids.filter((id) => !kept.has(id)));
    await connection.query(sql`UPDATE apiserver_bodies SET released = 0 WHERE id = ANY (${orphans})`);
  }
}

async function compactAll(connection: Connection, throughRevision: number): Promise<void> {
  while ((await connection.query(compactLog(throughRevision)))[0]?.more === true);
}

async function* scanIndex(connection: Connection): AsyncIterable<Buffer[]> {
  for (let rest = sql`true`; ;) {
    const rows = await connection.query(
      sql`SELECT entry FROM apiserver_index WHERE ${rest} ORDER BY entry LIMIT ${ROWS_PER_MESSAGE}`,
    );
    if (rows.length === 0) return;
    yield rows.map((row) => bytesIn(row, 'entry'));
    rest = sql`entry > ${bytesIn(rows.at(-1), 'entry')}`;
  }
}

async function* scanBodiesInUse(connection: Connection): AsyncIterable<number[]> {
  for (let after = -1; ;) {
    const rows = await connection.query(
      sql`SELECT id FROM apiserver_bodies WHERE id > ${after} AND released IS NULL ORDER BY id LIMIT ${ROWS_PER_MESSAGE}`,
    );
    if (rows.length === 0) return;
    yield rows.map((row) => bigintIn(row, 'id'));
    after = bigintIn(rows.at(-1), 'id');
  }
}
