import { Level } from 'level';
import { MemoryBackend, memoryDatabase } from '../../../../src/apiserver/storage/backends/memory.js';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { batchOf, headOf } from '../../../../src/testing/backend-contract/subject.js';
import { libraryApi } from '../../../fixtures/library-api.js';
import { postgres } from '../../../support/postgres.js';
import { directoryOf, using } from './support.js';

// Changes a store behind its backend's back, as a bad disk or a careless admin would.

const isLevel = (url) => url.startsWith('level:');
const inLevel = (url, work) => using(new Level<string, Buffer>(directoryOf(url), { valueEncoding: 'buffer' }), work);
const under = (prefix) => ({ gte: prefix, lt: `${prefix.slice(0, -1)}0` });
const rowOf = (key) => `key = convert_to('${key}', 'UTF8')`;

const flipped = (bytes, at = bytes.length - 5) => Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1);
const flip = (column) => `set_byte(${column}, length(${column}) - 5, get_byte(${column}, length(${column}) - 5) # 1)`;

export const damageRecord = (url, key) =>
  isLevel(url)
    ? inLevel(url, async (db) => db.put(`object/${key}`, flipped(await db.get(`object/${key}`))))
    : postgres.query(`UPDATE apiserver_objects SET value = ${flip('value')} WHERE ${rowOf(key)}`, url);

export const damageBodies = (url) =>
  isLevel(url)
    ? inLevel(url, async (db) => {
        for (const [key, value] of await db.iterator(under('body/')).all()) await db.put(key, flipped(value));
      })
    : postgres.query(`UPDATE apiserver_bodies SET bytes = ${flip('bytes')}`, url);

/** Leaves no trace of it but in the counters, the index and the log. */
export const loseRecord = (url, key) =>
  isLevel(url)
    ? inLevel(url, (db) => db.batch([`object/${key}`, `exists/${key}`].map((each) => ({ type: 'del', key: each }))))
    : postgres.query(`DELETE FROM apiserver_objects WHERE ${rowOf(key)}`, url);

/** Deletes an object that was never there. */
export const countTooFew = (url, key) =>
  using(openBackend(url), async (backend) => {
    const head = await headOf(backend);
    const batch = batchOf(head, [[key, undefined]], [{ key, revision: 1, bytes: Buffer.from('{}') }]);
    await backend.append(head.revision, () => batch);
  });

export const formatOf = async (url) =>
  isLevel(url)
    ? Number(await inLevel(url, (db) => db.get('format')))
    : Number((await postgres.query('SELECT format FROM apiserver_head', url))[0].format);

/** An API with a backend of its own, `plain:NAME`, that has no reader. */
export function apiWithPlainBackend() {
  const databases = new Map();
  function plain(name, options) {
    if (!databases.has(name)) databases.set(name, memoryDatabase());
    return Promise.resolve(new MemoryBackend(databases.get(name), options));
  }
  return { ...libraryApi, backends: { plain } };
}
