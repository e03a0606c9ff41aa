import { COMPACTION_STEP_BATCHES, LOG_PAGE_BYTES, type Batch, type LogPage, type Position } from '../backend.js';
import { decodeBatch, encodeBatch } from '../encoding.js';
import { moveHead, SELECT_HEAD } from './head.js';
import { applyChanges } from './objects.js';
import { bytesIn, sql, type Row, type Sql } from './sql.js';

/** Bounds the rows that the database sizes up for one page, however small they are. */
const LOG_PAGE_BATCHES = 1000;

/** One statement, so the head and the batches are from one instant. Each row holds the head. */
export const selectPage = (afterRevision: number): Sql => sql`
  SELECT head.*, page.batch FROM (${SELECT_HEAD}) head LEFT JOIN (
    SELECT revision, batch, sum(length(batch)) OVER (ORDER BY revision ROWS UNBOUNDED PRECEDING) - length(batch) AS start
    FROM (SELECT * FROM apiserver_log WHERE revision > ${afterRevision} ORDER BY revision LIMIT ${LOG_PAGE_BATCHES}) next
  ) page ON page.start < ${LOG_PAGE_BYTES}
  ORDER BY page.revision`;

export const pageIn = (rows: readonly Row[], head: Position): LogPage => ({
  head,
  batches: rows.filter(({ batch }) => batch !== null).map((row) => decodeBatch(bytesIn(row, 'batch'))),
});

export const writeBatch = (batch: Batch): Sql[] => [
  ...applyChanges(batch.changes),
  sql`INSERT INTO apiserver_log VALUES (${batch.position.revision}, ${encodeBatch(batch)})`,
  moveHead(batch.position),
];

/** It counts what was due and not what it deleted, since another server may be deleting the same rows. */
export const compactLog = (throughRevision: number): Sql => sql`
  WITH due AS (
    SELECT revision FROM apiserver_log WHERE revision <= ${throughRevision}
    ORDER BY revision LIMIT ${COMPACTION_STEP_BATCHES}
  ), dropped AS (DELETE FROM apiserver_log WHERE revision <= (SELECT max(revision) FROM due))
  SELECT count(*) = ${COMPACTION_STEP_BATCHES} AS more FROM due`;
