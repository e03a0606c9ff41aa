import { crc32 } from 'node:zlib';
import { expect } from 'chai';
import { openBackend } from '../../../../../src/apiserver/storage/backends/open-backend.js';
import { countsOf, EVERYTHING, indexOf, recordOf, write } from '../../../../../src/testing/backend-contract/records.js';
import { commit, compactThrough, headOf, logOf } from '../../../../../src/testing/backend-contract/subject.js';
import { eventually } from '../../../../../src/testing/control-plane/eventually.js';
import { failureOf } from '../../support/stores.js';
import { useDatabase, withParts } from './support.js';

describe('the tables of the PostgreSQL backend', function () {
  this.timeout(120_000);
  const here = useDatabase();

  it('are made once when eight servers start together', async () => {
    const heads = await Promise.all(Array.from({ length: 8 }, () => here.backend().then(headOf)));
    expect(heads).to.deep.equal(Array(8).fill({ revision: 1, commit: heads[0].commit }));
  });

  it('are not made with create: false', async () => {
    const failure = await failureOf(openBackend(here.url.replace('postgres:', 'postgresql:'), { create: false }));
    expect(failure.message).to.equal('there is no store in the PostgreSQL database');
    expect(await here.query("SELECT FROM pg_tables WHERE schemaname = 'public'")).to.deep.equal([]);
  });

  it('are refused in a newer format, by a running server too, and left as they are', async () => {
    const running = await here.backend();
    const before = await here.query("UPDATE apiserver_head SET format = 3, lineage = 'other' RETURNING *");
    for (const attempt of [() => running.read(0), () => running.append(1, () => undefined), () => here.backend()]) {
      expect((await failureOf(attempt())).message).to.equal(
        'the store was written by a newer release: its format is version 3, and this release reads 2',
      );
    }
    expect(await here.query('SELECT * FROM apiserver_head')).to.deep.equal(before);
  });

  it('hold format 2 as the manual describes it', async () => {
    const backend = await here.backend();
    await here.query("UPDATE apiserver_head SET commit = 'p'");
    const changes = [{ key: 'k', revision: 2, before: undefined, after: Buffer.from('v') }];
    await backend.append(1, ({ head }) => ({ parent: head, position: { revision: 2, commit: 'q' }, changes }));
    const batch = '0000000000000001 00000001 70 0000000000000002 00000001 71 00000001';
    const change = '00000001 6b 0000000000000002 00000002 00000001 76';
    const fields = (batch + change).replaceAll(' ', '');
    expect(await here.query('SELECT format, revision, commit, retired FROM apiserver_head')).to.deep.equal([
      { format: '2', revision: '2', commit: 'q', retired: null },
    ]);
    expect(await here.query('SELECT * FROM apiserver_objects')).to.deep.equal([
      { key: Buffer.from('k'), revision: '2', value: Buffer.from('v') },
    ]);
    expect(await here.query("SELECT revision, encode(batch, 'hex') AS batch FROM apiserver_log")).to.deep.equal([
      { revision: '2', batch: 'b2000000' + crc32(Buffer.from(fields, 'hex')).toString(16).padStart(8, '0') + fields },
    ]);
  });

  it('hold the index, the bodies, the counters and the epoch as the manual describes them', async () => {
    const backend = await here.backend();
    await write(backend, [
      ['k/a', { body: Buffer.from('one') }],
      ['k/a', { body: Buffer.from('two'), terms: ['t'] }],
    ]);
    expect(await here.query('SELECT * FROM apiserver_index')).to.deep.equal([{ entry: Buffer.from('t k/a') }]);
    expect(await here.query('SELECT * FROM apiserver_bodies ORDER BY id')).to.deep.equal([
      { id: '2', piece: '0', bytes: Buffer.from('one'), released: '3' },
      { id: '3', piece: '0', bytes: Buffer.from('two'), released: null },
    ]);
    expect(await here.query('SELECT * FROM apiserver_counters')).to.deep.equal([
      { name: Buffer.from('2 3 k/'), objects: '1', bytes: '81', body_bytes: '3' },
    ]);
    expect(await here.query('SELECT revision FROM apiserver_epoch')).to.deep.equal([{ revision: '1' }]);
  });

  it('keep no row for a body or a folder that is gone, once the log is compacted', async () => {
    const backend = await here.backend();
    const keys = Array.from({ length: 300 }, (_, index) => `k/${index}/a`);
    await write(
      backend,
      keys.map((key) => [key, { body: Buffer.from('x') }]),
    );
    const { position } = await write(
      backend,
      keys.map((key) => [key, undefined]),
    );
    await compactThrough(backend, position.revision);
    expect(await here.query('SELECT FROM apiserver_bodies UNION ALL SELECT FROM apiserver_counters')).to.deep.equal([]);
  });

  it('show a damaged batch as a gap in the log', async () => {
    const backend = await here.backend();
    const batches = [];
    for (const text of ['one', 'two', 'three']) batches.push(await commit(backend, [['k/a', text]]));
    await here.query(
      'UPDATE apiserver_log SET batch = set_bit(batch, 900, 1 - get_bit(batch, 900)) WHERE revision = 3',
    );
    expect(await logOf(backend)).to.deep.equal([batches[0], batches[2]]);
  });

  it('get their counters back at the next start if those are gone', async () => {
    await write(await here.backend(), [['k/a', { terms: ['red'] }]]);
    await here.query('TRUNCATE apiserver_counters, apiserver_index');
    const backend = await here.backend();
    expect([await countsOf(backend), await indexOf(backend)]).to.deep.equal([['2 3 k/: 1 28 0'], ['red k/a']]);
  });

  it('are not locked by a recount that finds nothing wrong', async () => {
    const backend = await here.backend(here.url, { limits: { lockTimeoutMs: 1, lockAttempts: 1 } });
    await write(backend, [['k/a', { terms: ['red'], body: Buffer.from('one') }]]);
    await here.lock('apiserver_head', 'EXCLUSIVE');
    await backend.recount();
    await here.query('DELETE FROM apiserver_index');
    expect((await failureOf(backend.recount())).code).to.equal('55P03');
  });

  it('are read and written through their indexes while they have no statistics', async () => {
    const backend = await here.backend();
    const tables = ['apiserver_objects', 'apiserver_index', 'apiserver_bodies'];
    for (const table of tables) await here.query(`ALTER TABLE ${table} SET (autovacuum_enabled = false)`);
    const state = { terms: ['red'], body: Buffer.from('x') };
    const records = Array.from({ length: 5000 }, (_, index) => recordOf(`k/${index}`, index + 2, state));
    await backend.fill([records], () => ({ revision: 6000, commit: 'filled' }));
    await backend.reader.scan(EVERYTHING, 10);
    await backend.reader.index([EVERYTHING], 10);
    await backend.reader.body(5);
    await write(backend, [['k/7', undefined]]);
    await backend.compact(6001);
    await backend.close();
    // A session reports what it has read when it ends.
    const sessions = "SELECT FROM pg_stat_activity WHERE usename = 'apiserver' AND datname = current_database()";
    await eventually(async () => expect(await here.query(sessions)).to.deep.equal([]));
    const read = await here.query(`SELECT n_tup_ins::int AS inserted, (seq_tup_read + idx_tup_fetch)::int AS rows
      FROM pg_stat_user_tables WHERE relname IN ('${tables.join("', '")}')`);
    expect(read.map(({ inserted, rows }) => [inserted, rows < 50])).to.deep.equal(Array(3).fill([5000, true]));
  });

  it('keep a note that looks like SQL as text', async () => {
    const backend = await here.backend();
    const note = "'; DROP TABLE apiserver_head; -- \\ $1 zoë";
    await backend.retire(await headOf(backend), note);
    expect((await failureOf(backend.read(0))).message).to.equal(note);
  });

  for (const [given, used] of [
    ['off', 'on'],
    ['remote_apply', 'remote_apply'],
  ]) {
    it(`are written with synchronous_commit=${used} where the default is ${given}`, async () => {
      const backend = await here.backend(withParts(here.url, { search: `options=-c synchronous_commit%3D${given}` }));
      await here.query(`ALTER TABLE apiserver_log
        ADD sync text DEFAULT current_setting('synchronous_commit'),
        ADD stall text DEFAULT current_setting('idle_in_transaction_session_timeout')`);
      await commit(backend, [['k/a', 'one']]);
      expect(await here.query('SELECT sync, stall FROM apiserver_log')).to.deep.equal([{ sync: used, stall: '5s' }]);
    });
  }
});
