import { COMPACTION_STEP_BATCHES, LOG_PAGE_BYTES, type LogPage, type Position } from '../backend.js';
import { decodeBatch } from '../encoding.js';
import { SELECT_HEAD } from './head.js';
import { bigint, bytesIn, prepared, sql, type Row, type Sql } from './sql.js';

/** Bounds the rows that the database sizes up for one page, however small they are. */
const LOG_PAGE_BATCHES = 1000;

/** One statement, so the head and the batches are from one instant. Each row holds the head. */
export const selectPage = (afterRevision: number, maxBytes = LOG_PAGE_BYTES): Sql =>
  prepared(sql`
  SELECT head.*, page.batch FROM (${SELECT_HEAD}) head LEFT JOIN (
    SELECT revision, batch, sum(length(batch)) OVER (ORDER BY revision ROWS UNBOUNDED PRECEDING) - length(batch) AS start
    FROM (SELECT * FROM apiserver_log WHERE revision > ${bigint(afterRevision)} ORDER BY revision LIMIT ${LOG_PAGE_BATCHES}) next
  ) page ON page.start < ${bigint(Math.max(1, Math.ceil(Math.min(maxBytes, LOG_PAGE_BYTES))))}
  ORDER BY page.revision`);

export const pageIn = (rows: readonly Row[], head: Position): LogPage => ({
  head,
  batches: rows.flatMap((row) => (row.batch === null ? [] : (decodeBatch(bytesIn(row, 'batch')) ?? []))),
});

/** A piece takes up to 1 MiB, and deleting it takes time in proportion. */
const COMPACTION_STEP_PIECES = 256;

/**
 * It counts the batches that were due and not those that it deleted, since another server may be deleting the same rows.
 * Other rows that are locked it leaves for the next time, so it cannot deadlock with an append.
 */
export const compactLog = (throughRevision: number): Sql => sql`
  WITH due AS (
    SELECT revision FROM apiserver_log WHERE revision <= ${throughRevision}
    ORDER BY revision LIMIT ${COMPACTION_STEP_BATCHES}
  ), step AS (
    SELECT max(revision) AS last, count(*) = ${COMPACTION_STEP_BATCHES} AS is_full FROM due
  ), batches AS (
    DELETE FROM apiserver_log WHERE revision <= (SELECT last FROM step)
  ), pieces AS (
    DELETE FROM apiserver_bodies WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM apiserver_bodies
      WHERE released <= (SELECT CASE WHEN is_full THEN last ELSE ${throughRevision} END FROM step)
      ORDER BY released LIMIT ${COMPACTION_STEP_PIECES} FOR UPDATE SKIP LOCKED))
    RETURNING id
  ), counters AS (
    DELETE FROM apiserver_counters WHERE name = ANY (ARRAY(
      SELECT name FROM apiserver_counters WHERE objects = 0 AND bytes = 0
      ORDER BY name LIMIT ${COMPACTION_STEP_BATCHES} FOR UPDATE SKIP LOCKED))
  )
  SELECT is_full OR (SELECT count(*) FROM pieces) = ${COMPACTION_STEP_PIECES} AS more FROM step`;
