import { readFile } from 'node:fs/promises';
import { expect } from 'chai';
import { inCheckout } from '../../../../../hack/checkout.js';
import { countsOf, indexOf, write } from '../../../../../src/testing/backend-contract/records.js';
import { commit, headOf, logOf, stateOf } from '../../../../../src/testing/backend-contract/subject.js';
import { eventually } from '../../../../../src/testing/control-plane/eventually.js';
import { Child } from '../../../../../src/testing/programs/child.js';
import { failureOf } from '../../support/stores.js';
import { useDatabase } from './support.js';

const GROUP = 'restaurant.programming-kubernetes.info';
const COUNTS = [`0 0 ${GROUP}/pizzas/default/: 1`, `0 0 ${GROUP}/toppings/: 2`];
const AS_IT_IS = { upgrade: false };

const objectCounts = async (backend) => (await countsOf(backend)).map((count) => count.replace(/ \d+ 0$/, ''));

describe('a PostgreSQL database of format version 1', function () {
  this.timeout(120_000);
  const here = useDatabase();
  const load = async () =>
    (await here.client()).query(await readFile(inCheckout('test/fixtures/formats/v1/postgres.sql'), 'utf8'));
  beforeEach(load);

  const shape = async () => [
    await here.query('SELECT * FROM apiserver_head'),
    await here.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1"),
  ];
  const untilWaiting = (count) =>
    eventually(async () =>
      expect(await here.query("SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'")).to.have.length(count),
    );

  it('is read as it is by whoever only reads, whose writes are refused', async () => {
    const before = await shape();
    const backend = await here.backend(here.url, AS_IT_IS);
    const seen = [backend.reader, (await stateOf(backend)).objects.length, (await logOf(backend)).length];
    expect(seen).to.deep.equal([undefined, 3, 4]);
    expect((await failureOf(commit(backend, [['k/a', 'one']]))).message).to.include('has format version 1');
    expect(await shape()).to.deep.equal(before);
  });

  it('is upgraded once when eight servers start together, with its objects and its log', async () => {
    const old = await here.backend(here.url, AS_IT_IS);
    const [{ objects }, log] = [await stateOf(old), await logOf(old)];
    const backends = await Promise.all(Array.from({ length: 8 }, () => here.backend()));
    for (const backend of backends) expect(await objectCounts(backend)).to.deep.equal(COUNTS);
    const [backend] = backends;
    expect((await stateOf(backend)).objects).to.deep.equal(objects);
    // A dump is another lineage, so an epoch follows.
    expect((await logOf(backend)).slice(0, -1)).to.deep.equal(log);
    const { at, found } = await backend.reader.summary();
    const bytes = objects.reduce((sum, object) => sum + object.bytes.length, 0);
    expect([found.counters[0].bytes + found.counters[1].bytes, found.epoch]).to.deep.equal([bytes, at.revision]);
  });

  it('counts a write that an old server commits first, and shows version 2 to one that waited behind the upgrade', async () => {
    const [first, second] = [await here.client(), await here.client()];
    await first.query(
      "BEGIN; SELECT FROM apiserver_head FOR UPDATE; INSERT INTO apiserver_objects VALUES ('k/a', 8, 'x')",
    );
    const opening = here.backend(here.url, { limits: { lockTimeoutMs: 100_000, answerTimeoutMs: 100_000 } });
    await untilWaiting(1);
    const waited = second.query(
      'BEGIN; SELECT FROM apiserver_head FOR UPDATE; SELECT format FROM apiserver_head; COMMIT',
    );
    await untilWaiting(2);
    await first.query('COMMIT');
    expect((await waited)[2].rows).to.deep.equal([{ format: '2' }]);
    expect(await objectCounts(await opening)).to.deep.equal(['0 0 k/: 1', ...COUNTS]);
  });

  it('stays as it was when the server is killed in the middle of the upgrade', async () => {
    const before = await shape();
    const unlock = await here.lock('apiserver_objects');
    const script = `
      const { PostgresBackend } = await import(${JSON.stringify(inCheckout('dist/apiserver/storage/backends/postgres/postgres.js'))});
      const { POSTGRES_LIMITS } = await import(${JSON.stringify(inCheckout('dist/apiserver/storage/backends/postgres/limits.js'))});
      await PostgresBackend.open(process.env.STORAGE, {}, { ...POSTGRES_LIMITS, lockTimeoutMs: 100_000, answerTimeoutMs: 100_000 });`;
    const server = new Child([process.execPath, '--input-type=module', '--eval', script], {
      env: { ...process.env, STORAGE: here.url },
    });
    here.afterwards(() => server.stop('SIGKILL'));
    await untilWaiting(1);
    expect((await server.stop('SIGKILL')).code).to.equal('SIGKILL');
    await unlock();
    expect(await shape()).to.deep.equal(before);
    expect(await objectCounts(await here.backend())).to.deep.equal(COUNTS);
  });

  it('is not upgraded once it is retired', async () => {
    const old = await here.backend(here.url, AS_IT_IS);
    await old.retire(await headOf(old), 'it has moved');
    const before = await shape();
    expect((await failureOf(here.backend())).message).to.equal('it has moved');
    expect((await stateOf(await here.backend(here.url, { evenIfRetired: true }))).objects).to.have.length(3);
    expect(await shape()).to.deep.equal(before);
  });

  it('keeps nothing of a newer store that its dump was loaded over', async () => {
    await write(await here.backend(), [['k/a', { terms: ['red'] }]]);
    await here.query('DROP TABLE apiserver_head, apiserver_objects, apiserver_log');
    await load();
    const backend = await here.backend();
    expect([await objectCounts(backend), await indexOf(backend)]).to.deep.equal([COUNTS, []]);
  });
});
