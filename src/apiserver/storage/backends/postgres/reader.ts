// Each read is one statement, so it and the head are from one instant. What it finds comes packed into one value, as
// the driver spends more on a row than the database does.
import type { Counter } from '../../records/usage.js';
import { CHUNK_BYTES, SNAPSHOT_CHUNK_OBJECTS, type ObjectRecord } from '../backend.js';
import { Reader } from '../encoding.js';
import type { OpenOptions } from '../maintained-backend.js';
import type { BackendReader, Bounds, Found } from '../reader.js';
import type { Connection } from './connection.js';
import { headIn, SELECT_HEAD } from './head.js';
import type { Pool } from './pool.js';
import { bigint, bigintIn, byteaArray, bytesIn, prepared, sql, type Row, type Sql } from './sql.js';

export function postgresReader(pool: Pool, options: OpenOptions): BackendReader {
  async function find<T>(statement: Sql, decode: (rows: Row[]) => T): Promise<Found<T>> {
    const rows = await pool.use('read', (connection) => connection.select(prepared(statement)));
    return { at: headIn(rows[0], options), found: decode(rows) };
  }

  return {
    summary: () =>
      find(beside(sql`(${SELECT_COUNTERS}), (SELECT revision FROM apiserver_epoch) AS epoch`), (rows) => ({
        counters: countersIn(rows),
        epoch: bigintIn(rows[0], 'epoch'),
      })),
    get: (keys) =>
      find(beside(sql`(SELECT ${RECORDS} FROM apiserver_objects WHERE key = ANY (${byteaArray(keys)}))`), recordsIn),
    scan: ([low, high], limit) =>
      find(
        beside(sql`(${selectRecords(sql`key >= ${Buffer.from(low)} AND key < ${Buffer.from(high)}`, limit)})`),
        recordsIn,
      ),
    index: (stretches, limit) => find(beside(sql`(${selectEntries(stretches, limit)})`), entriesIn),
    body: async (id) =>
      (await find(sql`SELECT * FROM (${SELECT_HEAD}) head LEFT JOIN (${selectBody(id)}) body ON true`, bodyIn)).found,
  };
}

const beside = (columns: Sql): Sql => sql`SELECT *, ${columns} FROM (${SELECT_HEAD}) head`;
const withLength = (bytes: Sql): Sql => sql`int4send(length(${bytes})) || ${bytes}`;
const packed = (item: Sql): Sql => sql`coalesce(string_agg(${item}, ''::bytea), '') AS packed`;
const limitOf = (limit: number): Sql => bigint(Math.min(limit, Number.MAX_SAFE_INTEGER));

function unpack<T>(rows: readonly Row[], read: (reader: Reader) => T): T[] {
  const [reader, items]: [Reader, T[]] = [new Reader(bytesIn(rows[0], 'packed')), []];
  while (!reader.isAtEnd) items.push(read(reader));
  return items;
}

const RECORDS = packed(sql`${withLength(sql`key`)} || int8send(revision) || ${withLength(sql`value`)}`);

const recordsIn = (rows: readonly Row[]): ObjectRecord[] =>
  unpack(rows, (reader) => ({
    key: reader.bytes().toString(),
    revision: reader.objectRevision(),
    bytes: reader.bytes(),
  }));

/** An aggregate takes its rows in the order of a subquery that it is alone with. */
const selectRecords = (condition: Sql, limit: number): Sql => sql`
  SELECT ${RECORDS} FROM (
    SELECT *, sum(length(value)) OVER (ORDER BY key ROWS UNBOUNDED PRECEDING) - length(value) AS start
    FROM (SELECT key, revision, value FROM apiserver_objects WHERE ${condition} ORDER BY key LIMIT ${limitOf(limit)}) next
    ORDER BY key
  ) chunk WHERE start < ${CHUNK_BYTES}`;

/** Call it in a transaction that keeps one snapshot, or that holds the head's lock. */
export async function* scanObjects(connection: Connection): AsyncIterable<ObjectRecord[]> {
  for (let low = ''; ;) {
    const records = recordsIn(
      await connection.query(selectRecords(sql`key >= ${Buffer.from(low)}`, SNAPSHOT_CHUNK_OBJECTS)),
    );
    const last = records.at(-1);
    if (!last) return;
    yield records;
    low = `${last.key}\0`;
  }
}

/** Each stretch is a count, and that many entries. */
const selectEntries = (stretches: readonly Bounds[], limit: number): Sql => sql`
  SELECT ${packed(sql`(
    SELECT int4send(count(*)::int) || coalesce(string_agg(${withLength(sql`entry`)}, ''::bytea), '') FROM (
      SELECT entry FROM apiserver_index WHERE entry >= low AND entry < high ORDER BY entry LIMIT ${limitOf(limit)}
    ) entries)`)}
  FROM unnest(${byteaArray(stretches.map(([low]) => low))}, ${byteaArray(stretches.map(([, high]) => high))})
    AS stretch (low, high)`;

const entriesIn = (rows: readonly Row[]): string[][] =>
  unpack(rows, (reader) => Array.from({ length: reader.uint32() }, () => reader.bytes().toString()));

export const SELECT_COUNTERS = sql`
  SELECT ${packed(sql`${withLength(sql`name`)} || int8send(objects) || int8send(bytes) || int8send(body_bytes)`)}
  FROM apiserver_counters WHERE objects <> 0 OR bytes <> 0`;

export const countersIn = (rows: readonly Row[]): Counter[] =>
  unpack(rows, (reader) => ({
    name: reader.bytes().toString(),
    objects: reader.int64(),
    bytes: reader.int64(),
    bodyBytes: reader.int64(),
  }));

/** A row for each piece, so that the driver never holds more than one as text. */
export const selectBody = (id: number): Sql => sql`SELECT piece, bytes FROM apiserver_bodies WHERE id = ${bigint(id)}`;

export function bodyIn(rows: readonly Row[]): Buffer | undefined {
  const pieces = rows.filter(({ piece }) => piece !== null).sort((a, b) => bigintIn(a, 'piece') - bigintIn(b, 'piece'));
  if (pieces.length < 2) return pieces[0] && bytesIn(pieces[0], 'bytes');
  return Buffer.concat(pieces.map((row) => bytesIn(row, 'bytes')));
}
