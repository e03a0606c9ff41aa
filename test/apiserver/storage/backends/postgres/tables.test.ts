import { expect } from 'chai';
import { openBackend } from '../../../../../src/apiserver/storage/backends/open-backend.js';
import { commit, headOf } from '../../../../../src/testing/backend-contract/subject.js';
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
    const before = await here.query("UPDATE apiserver_head SET format = 2, lineage = 'other' RETURNING *");
    for (const attempt of [() => running.read(0), () => running.append(1, () => undefined), () => here.backend()]) {
      expect((await failureOf(attempt())).message).to.equal(
        'the store was written by a newer release: its format is version 2, and this release reads 1',
      );
    }
    expect(await here.query('SELECT * FROM apiserver_head')).to.deep.equal(before);
  });

  it('hold format 1 as the manual describes it', async () => {
    const backend = await here.backend();
    await here.query("UPDATE apiserver_head SET commit = 'p'");
    const changes = [{ key: 'k', revision: 2, before: undefined, after: Buffer.from('v') }];
    await backend.append(1, ({ head }) => ({ parent: head, position: { revision: 2, commit: 'q' }, changes }));
    const batch = '0000000000000001 00000001 70 0000000000000002 00000001 71 00000001';
    const change = '00000001 6b 0000000000000002 00000002 00000001 76';
    expect(await here.query('SELECT format, revision, commit, retired FROM apiserver_head')).to.deep.equal([
      { format: '1', revision: '2', commit: 'q', retired: null },
    ]);
    expect(await here.query('SELECT * FROM apiserver_objects')).to.deep.equal([
      { key: Buffer.from('k'), revision: '2', value: Buffer.from('v') },
    ]);
    expect(await here.query("SELECT revision, encode(batch, 'hex') AS batch FROM apiserver_log")).to.deep.equal([
      { revision: '2', batch: (batch + change).replaceAll(' ', '') },
    ]);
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
