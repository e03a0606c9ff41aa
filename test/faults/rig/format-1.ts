// Rewrites a store as release 0.1.0 would have left it, with its log compacted away. See docs/reference/formats.md.
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Writer } from '../../../src/apiserver/storage/backends/encoding.js';
import { encodeObject } from '../../../src/apiserver/storage/backends/level/format.js';
import { LevelBackend } from '../../../src/apiserver/storage/backends/level/level.js';
import { PostgresBackend } from '../../../src/apiserver/storage/backends/postgres/postgres.js';
import { DROP_TABLES_OF_VERSION_2 } from '../../../src/apiserver/storage/backends/postgres/tables.js';
import { toQuery } from '../../../src/apiserver/storage/backends/postgres/sql.js';
import { openRecord } from '../../../src/apiserver/storage/records/open-record.js';
import { using, withLevel } from '../../apiserver/storage/backends/level/support.js';

const IN_THE_CLEAR = { open: (_key, payload) => payload } as Parameters<typeof openRecord>[1];

/** In format 1 a record is the object's JSON, with no header and no body apart. */
async function contentsOf(backend) {
  const objects = [];
  const head = await backend.snapshot((records) => {
    objects.push(...records.map((record) => ({ ...record, bytes: openRecord(record, IN_THE_CLEAR) })));
  });
  return { objects, head };
}

export async function levelToFormat1(dir: string) {
  const { objects, head } = await using(LevelBackend.open(dir), contentsOf);
  const identity = await withLevel(dir, (db) => db.get('identity'));
  for (const name of await readdir(dir)) await rm(join(dir, name));
  const position = new Writer();
  position.position(head);
  const entries = [
    ['format', Buffer.from('1')],
    ['head', position.finish()],
    ['identity', identity],
    ...objects.map(({ key, revision, bytes }) => [`object/${key}`, encodeObject(revision, bytes)]),
  ];
  await withLevel(dir, (db) => db.batch(entries.map(([key, value]) => ({ type: 'put', key, value }))));
}

export async function postgresToFormat1(url: string, client) {
  const { objects } = await using(PostgresBackend.open(url), contentsOf);
  await client.query(
    `BEGIN; UPDATE apiserver_head SET format = 1; TRUNCATE apiserver_log; ${toQuery(DROP_TABLES_OF_VERSION_2).text}`,
  );
  await client.query(
    'UPDATE apiserver_objects SET value = bare FROM unnest($1::bytea[], $2::bytea[]) AS given (name, bare) WHERE key = name',
    [objects.map(({ key }) => Buffer.from(key)), objects.map(({ bytes }) => bytes)],
  );
  await client.query('COMMIT');
}
