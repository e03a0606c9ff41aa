import { expect } from 'chai';
import { openBackend } from '../../../../../src/apiserver/storage/backends/open-backend.js';
import { commit, headOf } from '../../../../../src/testing/backend-contract/subject.js';
import { backendContract, maintenanceContract } from '../../../../../src/testing/backend-contract/suite.js';
import { eventually } from '../../../../../src/testing/control-plane/eventually.js';
import { programs, usePrograms } from '../../../../e2e/support/index.js';
import { startPgbouncer } from '../../../../support/pgbouncer.js';
import { postgres } from '../../../../support/postgres.js';
import { ALL, described, failureOf, NO_POLLING, put, signal, useStores } from '../../support/stores.js';
import { useDatabase } from './support.js';

describe('the PostgreSQL backend, behind pgbouncer in transaction mode', function () {
  this.timeout(240_000);
  usePrograms(programs.pgbouncer);
  const { open } = useStores();
  const here = useDatabase();

  describe('keeps the contract', () => {
    let pooler;
    before(async () => (pooler = await startPgbouncer(here.url, postgres.port)));
    after(() => pooler?.close());
    const createDatabase = () => ({ open: (options) => openBackend(pooler.url, options), destroy: async () => {} });
    backendContract({ describe, it, shared: true, createDatabase });
    maintenanceContract({ describe, it, shared: true, createDatabase });
  });

  for (const [byDefault, atCommit] of [
    ['off', 'on'],
    ['remote_apply', 'remote_apply'],
  ]) {
    it(`commits with synchronous_commit=${atCommit} in every session, where the default is ${byDefault}`, async () => {
      const url = await postgres.createDatabase();
      const name = new URL(url).pathname.slice(1);
      await postgres.query(`ALTER DATABASE ${name} SET synchronous_commit = ${byDefault}`);
      await postgres.query(`ALTER DATABASE ${name} SET default_transaction_isolation = serializable`);
      const pooler = await here.pooler(url);
      const backend = await here.backend(pooler.url);
      await pooler.query(`ALTER TABLE apiserver_log ADD session int DEFAULT pg_backend_pid(), ADD settings text
        DEFAULT current_setting('synchronous_commit') || ', ' || current_setting('transaction_isolation')`);
      await commit(backend, [['k/a', 'one']]);
      // The pooler keeps its clients, and finds them new sessions.
      await postgres.query(`SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '${name}'`);
      await eventually(() => commit(backend, [['k/a', 'two']]));
      const sessions = await pooler.query('SELECT DISTINCT session, settings FROM apiserver_log');
      expect(sessions.map(({ settings }) => settings)).to.deep.equal(Array(2).fill(`${atCommit}, read committed`));
    });
  }

  it("tells watchers of another server's write, and leaves nothing in the sessions that it shares", async () => {
    const pooler = await here.pooler();
    const reader = await open(await here.backend(pooler.url), NO_POLLING);
    const writer = await open(await here.backend(pooler.url));
    const watcher = reader.watch(ALL, writer.revision);
    for (const text of ['one', 'two']) {
      await put(writer, `k/${text}`, text);
      const { revision } = writer;
      expect(described(await watcher.next(signal))).to.deep.equal([`${revision} k/${text}: - > ${text}@${revision}`]);
    }

    const visited = new Set();
    await eventually(async () => {
      const [{ session, ...left }] = await pooler.query(`SELECT pg_backend_pid() AS session,
        array(SELECT name FROM pg_settings WHERE source = 'session' AND name <> 'application_name') AS settings,
        array(SELECT pg_listening_channels()) AS channels`);
      visited.add(JSON.stringify(left)).add(session);
      const all = await here.query("SELECT pid FROM pg_stat_activity WHERE usename = 'apiserver'");
      expect([...visited]).to.include.members(all.map(({ pid }) => pid));
    });
    expect([...visited].filter((each) => typeof each === 'string')).to.deep.equal(['{"settings":[],"channels":[]}']);
  });

  it('notices a failover that the pooler hides: refuses the standby, and starts an epoch once it is promoted', async () => {
    const route = await here.proxy();
    const backend = await here.backend((await here.pooler(here.url, route.port)).url);
    await commit(backend, [['k/a', 'kept']]);
    const standby = await here.ownPostgres({ standbyOf: postgres });
    route.target = standby.port;
    await here.query("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE usename = 'apiserver'");
    await eventually(async () => expect((await failureOf(backend.read(0))).message).to.include('it is a standby'));
    await standby.query('SELECT pg_promote()');
    expect((await headOf(backend)).revision).to.be.above(1.7e15);
  });
});
