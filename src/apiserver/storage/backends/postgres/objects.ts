import { SNAPSHOT_CHUNK_OBJECTS, type ChangeRecord, type ObjectRecord } from '../backend.js';
import type { Connection } from './connection.js';
import { bigintIn, bytesIn, sql, type Sql } from './sql.js';

/** A message of a snapshot or a fill ends after the object that takes it to this size, so each is answered in time. */
const CHUNK_BYTES = 4 * 1024 * 1024;

const insert = (objects: readonly ObjectRecord[]): Sql => {
  const rows = objects.map(({ key, revision, bytes }) => sql`(${Buffer.from(key)}, ${revision}, ${bytes})`);
  return sql`INSERT INTO apiserver_objects VALUES ${rows}`;
};

export function applyChanges(changes: readonly ChangeRecord[]): Sql[] {
  const written: ObjectRecord[] = [];
  const deleted: Sql[] = [];
  const lastOfEachKey = new Map(changes.map((change) => [change.key, change]));
  for (const { key, revision, after } of lastOfEachKey.values()) {
    if (after) written.push({ key, revision, bytes: after });
    else deleted.push(sql`${Buffer.from(key)}`);
  }
  const replace = sql`ON CONFLICT (key) DO UPDATE SET revision = excluded.revision, value = excluded.value`;
  return [
    ...inRuns(written).map((objects) => sql`${insert(objects)} ${replace}`),
    ...inRuns(deleted).map((keys) => sql`DELETE FROM apiserver_objects WHERE key IN (${keys})`),
  ];
}

/** A statement takes at most 65,535 parameters, and one transaction may write more objects. */
const inRuns = <T>(items: readonly T[]): T[][] =>
  Array.from({ length: Math.ceil(items.length / SNAPSHOT_CHUNK_OBJECTS) }, (_, index) =>
    items.slice(index * SNAPSHOT_CHUNK_OBJECTS, (index + 1) * SNAPSHOT_CHUNK_OBJECTS),
  );

export async function insertObjects(connection: Connection, objects: readonly ObjectRecord[]): Promise<void> {
  const pending: ObjectRecord[] = [];
  let bytes = 0;
  for (const [index, object] of objects.entries()) {
    pending.push(object);
    bytes += object.bytes.length;
    if (bytes < CHUNK_BYTES && pending.length < SNAPSHOT_CHUNK_OBJECTS && index < objects.length - 1) continue;
    await connection.query(insert(pending.splice(0)));
    bytes = 0;
  }
}

/** Call it in a transaction that keeps one snapshot. */
export async function* scanObjects(connection: Connection): AsyncIterable<ObjectRecord[]> {
  // A table that was just filled has no statistics, and the planner might sort all of it for each chunk.
  await connection.query(sql`SET LOCAL enable_sort = off`);
  for (let remaining = sql`true`; ;) {
    const rows = await connection.query(sql`
      SELECT key, revision, value FROM (
        SELECT *, sum(length(value)) OVER (ORDER BY key ROWS UNBOUNDED PRECEDING) - length(value) AS start
        FROM (SELECT * FROM apiserver_objects WHERE ${remaining} ORDER BY key LIMIT ${SNAPSHOT_CHUNK_OBJECTS}) next
      ) chunk WHERE start < ${CHUNK_BYTES} ORDER BY key`);
    if (rows.length === 0) return;
    remaining = sql`key > ${bytesIn(rows.at(-1), 'key')}`;
    yield rows.map((row) => ({
      key: bytesIn(row, 'key').toString(),
      revision: bigintIn(row, 'revision'),
      bytes: bytesIn(row, 'value'),
    }));
  }
}
