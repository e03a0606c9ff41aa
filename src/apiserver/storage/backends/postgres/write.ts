import type { Counter } from '../../records/usage.js';
import type { Batch } from '../backend.js';
import { encodeBatch, piecesOf } from '../encoding.js';
import { isEpoch } from '../revision-jump.js';
import { inRuns, withoutBodies, writesOf, type Writes } from '../writes.js';
import { moveHead, startEpoch } from './head.js';
import { bigint, bigintArray, byteaArray, prepared, sql, together, type Sql } from './sql.js';

const unlessEmpty = (items: readonly unknown[], statement: () => Sql): Sql[] => (items.length > 0 ? [statement()] : []);

/** One message, which ends with `last`, after any that the bodies need. */
export function writeBatch(batch: Batch, last?: Sql): Sql[] {
  const { position } = batch;
  const writes = writesOf(batch.changes);
  const { objects, deletedKeys, removedFromIndex, releasedBodies } = writes;
  const changes = [
    ...unlessEmpty(
      objects,
      () => sql`${insertObjects(objects)}
        ON CONFLICT (key) DO UPDATE SET revision = excluded.revision, value = excluded.value`,
    ),
    ...unlessEmpty(deletedKeys, () => sql`DELETE FROM apiserver_objects WHERE key = ANY (${byteaArray(deletedKeys)})`),
    ...addToIndex(writes.addedToIndex),
    ...removeFromIndex(removedFromIndex),
    ...addToCounters(writes.counters),
    ...unlessEmpty(
      releasedBodies,
      () => sql`UPDATE apiserver_bodies SET released = ${bigint(position.revision)}
        WHERE id = ANY (${bigintArray(releasedBodies.map(({ id }) => id))})`,
    ),
    sql`INSERT INTO apiserver_log VALUES (${bigint(position.revision)}, ${encodeBatch(withoutBodies(batch))})`,
    moveHead(position),
    ...(isEpoch(batch) ? [startEpoch(position)] : []),
  ];
  return [...insertBodies(writes.bodies), prepared(together(changes, last))];
}

export const insertObjects = (objects: Writes['objects']): Sql => sql`
  INSERT INTO apiserver_objects SELECT
    unnest(${byteaArray(objects.map(({ key }) => key))}),
    unnest(${bigintArray(objects.map(({ revision }) => revision))}),
    unnest(${byteaArray(objects.map(({ bytes }) => bytes))})`;

/** In messages of a few MiB, each of which the database takes within its time-outs. */
export function insertBodies(bodies: Writes['bodies']): Sql[] {
  const distinct = new Map(bodies.map(({ id, bytes }) => [id, bytes]));
  const pieces = [...distinct].flatMap(([id, body]) => piecesOf(body).map((bytes, piece) => ({ id, piece, bytes })));
  return inRuns(pieces, MAX_PIECES_PER_MESSAGE).map(
    (run) => sql`
      INSERT INTO apiserver_bodies VALUES ${run.map(({ id, piece, bytes }) => sql`(${id}, ${piece}, ${bytes})`)}
      ON CONFLICT (id, piece) DO UPDATE SET bytes = excluded.bytes, released = NULL`,
  );
}

/** Each is a parameter, which saves a copy, and a statement takes at most 65,535. */
const MAX_PIECES_PER_MESSAGE = 1000;

/** An entry may be there already, if its object was damaged when it was last written. */
export const addToIndex = (entries: readonly string[]): Sql[] =>
  unlessEmpty(
    entries,
    () => sql`INSERT INTO apiserver_index SELECT unnest(${byteaArray(entries)}) ON CONFLICT DO NOTHING`,
  );

export const removeFromIndex = (entries: readonly (string | Buffer)[]): Sql[] =>
  unlessEmpty(entries, () => sql`DELETE FROM apiserver_index WHERE entry = ANY (${byteaArray(entries)})`);

export const addToCounters = (counters: readonly Counter[]): Sql[] =>
  unlessEmpty(
    counters,
    () => sql`
      INSERT INTO apiserver_counters AS stored SELECT
        unnest(${byteaArray(counters.map(({ name }) => name))}),
        unnest(${bigintArray(counters.map(({ objects }) => objects))}),
        unnest(${bigintArray(counters.map(({ bytes }) => bytes))}),
        unnest(${bigintArray(counters.map(({ bodyBytes }) => bodyBytes))})
      ON CONFLICT (name) DO UPDATE SET objects = stored.objects + excluded.objects,
        bytes = stored.bytes + excluded.bytes, body_bytes = stored.body_bytes + excluded.body_bytes`,
  );
