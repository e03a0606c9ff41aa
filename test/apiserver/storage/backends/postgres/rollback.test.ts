import { expect } from 'chai';
import { commit, contentOf, headOf } from '../../../../../src/testing/backend-contract/subject.js';
import { eventually } from '../../../../../src/testing/control-plane/eventually.js';
import { runOrThrow } from '../../../../../src/testing/programs/child.js';
import { postgres } from '../../../../support/postgres.js';
import { ALL, failureOf, listed, put, signal, useStores } from '../../support/stores.js';
import { useDatabase, withParts } from './support.js';

describe('a PostgreSQL database that went back in time', function () {
  this.timeout(240_000);
  const { open } = useStores();
  const here = useDatabase();

  async function expectDisowned(store, revision) {
    expect(store.revision).to.be.above(1.7e15);
    expect(() => store.snapshot(revision)).to.throw('too old resource version');
    const watching = async () => store.watch(ALL, revision).next(signal);
    expect((await failureOf(watching())).code).to.equal(410);
  }

  it('is refused as a standby, and once promoted starts one epoch, though no server saw the lost writes', async () => {
    const before = await open(await here.backend());
    await put(before, 'k/a', 'kept');
    const standby = await here.ownPostgres({ standbyOf: postgres });
    const url = withParts(here.url, { port: standby.port });
    expect((await failureOf(here.backend(url))).message).to.include('it is a standby');

    await standby.query("ALTER SYSTEM SET primary_conninfo = ''");
    await standby.stop();
    await standby.start();
    await put(before, 'k/b', 'lost');
    await before.close();
    await standby.query('SELECT pg_promote()');

    const [one, two] = await Promise.all([1, 2].map(async () => open(await here.backend(url))));
    expect(two.revision).to.equal(one.revision);
    expect(await listed(one.snapshot())).to.deep.equal(['kept@2']);
    await put(one, 'k/c', 'new');
    await expectDisowned(one, 3);
    await expectDisowned(two, 2);
    expect((await open(await here.backend(url))).revision).to.equal(one.revision);
    expect(await (await here.backend(url)).identity()).to.deep.equal(await (await here.backend()).identity());
  });

  it('is noticed by a running server when a copy of its data directory is put back', async () => {
    const store = await open(await here.backend());
    await put(store, 'k/a', 'kept');
    const copy = `${postgres.dataDir}.copy`;
    await postgres.stop();
    await runOrThrow(['cp', '-Rp', postgres.dataDir, copy], {});
    await postgres.start();
    await eventually(() => store.refresh(signal));
    await put(store, 'k/b', 'lost');
    const watcher = store.watch(ALL, 3);

    await postgres.stop('immediate');
    await runOrThrow(['mv', postgres.dataDir, `${postgres.dataDir}.lost`], {});
    await runOrThrow(['mv', copy, postgres.dataDir], {});
    await postgres.start();
    await eventually(() => store.refresh(signal));
    expect(await listed(store.snapshot())).to.deep.equal(['kept@2']);
    expect((await failureOf(watcher.next(signal))).code).to.equal(410);
    await expectDisowned(store, 3);
  });

  it('starts an epoch when its lineage is cleared by hand', async () => {
    await (await here.backend()).close();
    await here.query("UPDATE apiserver_head SET lineage = ''");
    await expectDisowned(await open(await here.backend()), 1);
  });

  it('works for a role that may not ask for the timeline, and then starts an epoch when the database restarts', async () => {
    const url = await postgres.createDatabase();
    const kept = 'pg_current_wal_lsn, pg_walfile_name, pg_control_system';
    await postgres.query(`REVOKE EXECUTE ON FUNCTION ${kept} FROM PUBLIC`, url);
    await commit(await here.backend(url), [['k/a', 'kept']]);
    expect((await headOf(await here.backend(url))).revision).to.equal(2);
    await postgres.stop();
    await postgres.start();
    const backend = await here.backend(url);
    expect((await headOf(backend)).revision).to.be.above(1.7e15);
    expect(await contentOf(backend)).to.deep.equal(['k/a@2=kept']);
  });

  it('starts an epoch in a clone of the database', async () => {
    const original = await open(await here.backend());
    await put(original, 'k/a', 'kept');
    await original.close();
    await postgres.query(`CREATE DATABASE clone TEMPLATE ${new URL(here.url).pathname.slice(1)}`);
    const clone = await open(await here.backend(withParts(here.url, { pathname: '/clone' })));
    expect(await listed(clone.snapshot())).to.deep.equal(['kept@2']);
    await expectDisowned(clone, 2);
  });
});
