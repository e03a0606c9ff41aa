import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { POSTGRES_LIMITS } from '../../../../../src/apiserver/storage/backends/postgres/limits.js';
import { Pool } from '../../../../../src/apiserver/storage/backends/postgres/pool.js';
import { TABLES } from '../../../../../src/apiserver/storage/backends/postgres/tables.js';
import { batchOf, commit, contentOf, headOf } from '../../../../../src/testing/backend-contract/subject.js';
import { eventually } from '../../../../../src/testing/control-plane/eventually.js';
import { Child } from '../../../../../src/testing/programs/child.js';
import { postgres } from '../../../../support/postgres.js';
import { ALL, described, failureOf, listed, NO_POLLING, put, signal, useStores } from '../../support/stores.js';
import { useDatabase } from './support.js';

const NEVER_MS = 3_600_000;
const write = (backend, key) => backend.append(Number.MAX_SAFE_INTEGER, ({ head }) => batchOf(head, [[key, 'x']]));

describe('the PostgreSQL backend, under faults', function () {
  this.timeout(120_000);
  const { open } = useStores();
  const here = useDatabase();

  describe('with the lock held by a server that', () => {
    const limits = { stallTimeoutMs: 1000, answerTimeoutMs: NEVER_MS };

    it('is frozen, lets another write, and refuses the frozen write', async () => {
      const other = await here.backend();
      const script = fileURLToPath(new URL('freezing-writer.ts', import.meta.url));
      const frozen = new Child([process.execPath, '--import=tsx', script], {
        env: { ...process.env, STORAGE: here.url },
      });
      here.afterwards(() => frozen.stop('SIGKILL'));
      await eventually(() => expect(frozen.stdout).to.equal('locked\n'), { timeoutMs: 100_000 });
      await write(other, 'k/other');
      await eventually(() => {
        frozen.signal('SIGCONT');
        expect(frozen.stdout).to.equal('locked\nrejected\n');
      });
      expect(await contentOf(other)).to.deep.equal(['k/other@2=x']);
    });

    for (const [how, bytesSent] of [
      ['is black-holed', () => 0],
      ['stops in the middle of sending its batch', () => 40],
      ['stops between a statement and its parameters', (chunk) => 1 + chunk.readUInt32BE(1)],
    ]) {
      it(`${how}, lets another write`, async () => {
        const [other, proxy] = [await here.backend(), await here.proxy()];
        const stuck = proxy.at('COMMIT', (link, chunk) => {
          link.database.write(chunk.subarray(0, bytesSent(chunk)));
          link.blackHole();
        });
        const backend = await here.backend(proxy.url, { limits });
        // On a busy machine, a try may be cut off before it gets that far.
        await eventually(() => Promise.race([stuck, write(backend, 'k/stuck')]));
        await write(other, 'k/other');
        expect(await contentOf(other)).to.deep.equal(['k/other@2=x']);
      });
    }

    it('does not read what the database is writing to it, lets another write', async () => {
      const [other, proxy] = [await here.backend(), await here.proxy()];
      // More than the sockets' buffers hold.
      await here.query(`INSERT INTO apiserver_log VALUES (1, convert_to(repeat('x', 16000000), 'UTF8'))`);
      const deaf = await here.backend(proxy.url, { limits });
      void proxy.at('FOR UPDATE', (link, chunk) => {
        link.blackHole();
        link.database.write(chunk);
      });
      void failureOf(deaf.append(0, () => undefined));
      const blocked = "SELECT FROM pg_stat_activity WHERE wait_event = 'ClientWrite' AND backend_xid IS NOT NULL";
      await eventually(async () => expect(await here.query(blocked)).to.have.length(1));
      await write(other, 'k/other');
      expect(await contentOf(other)).to.deep.equal(['k/other@2=x']);
    });
  });

  describe('with the connection cut at COMMIT', () => {
    async function putThrough(fault) {
      const proxy = await here.proxy();
      const store = await open(await here.backend(proxy.url));
      const watcher = store.watch(ALL, 1);
      void proxy.at('INSERT INTO apiserver_log', fault);
      expect((await failureOf(put(store, 'k/a', 'unknown'))).message).to.include('its outcome is unknown');
      await put(store, 'k/b', 'next');
      return { objects: await listed(store.snapshot()), events: described(await watcher.next(signal)) };
    }

    it('reports an unknown outcome, and then shows the write if it landed', async () => {
      const seen = await putThrough((link, chunk) => {
        link.database.removeAllListeners('data').once('data', () => link.client.destroy());
        link.database.write(chunk);
      });
      expect(seen).to.deep.equal({
        objects: ['unknown@2', 'next@3'],
        events: ['2 k/a: - > unknown@2', '3 k/b: - > next@3'],
      });
    });

    it('reports an unknown outcome, and leaves no gap if it did not', async () => {
      const seen = await putThrough((link) => link.client.destroy());
      expect(seen).to.deep.equal({ objects: ['next@2'], events: ['2 k/b: - > next@2'] });
    });
  });

  it("keeps objects out of the database's log when a statement fails", async () => {
    const url = await postgres.createDatabase();
    await postgres.query(`ALTER DATABASE ${new URL(url).pathname.slice(1)} SET log_min_error_statement = error`);
    const backend = await here.backend(url);
    await postgres.query('REVOKE INSERT ON apiserver_objects FROM apiserver', url);
    await failureOf(commit(backend, [['k/a', 'confidential']]));
    expect(postgres.log()).to.include('STATEMENT:  WITH step0 AS (');
    for (const encoding of ['utf8', 'hex', 'base64']) {
      expect(postgres.log()).not.to.include(Buffer.from('confidential').toString(encoding));
    }
  });

  it('commits a batch with more objects than a statement has parameters', async () => {
    const backend = await here.backend();
    const writes = Array.from({ length: 33_000 }, (_, index) => [`k/${index}`, 'x']);
    await backend.append(1, ({ head }) => batchOf(head, writes));
    expect(await contentOf(backend)).to.have.length(writes.length);
  });

  it('gives up on a frozen database, whether connected or connecting, and goes on when it thaws', async () => {
    const backend = await eventually(() => here.backend(here.url, { limits: { answerTimeoutMs: 700 } }));
    await postgres.pause();
    try {
      expect((await failureOf(backend.read(0))).message).to.equal('PostgreSQL did not answer within 700 ms');
      expect((await failureOf(backend.read(0))).message).to.match(/^cannot connect .* did not answer within 700 ms$/);
    } finally {
      await postgres.resume();
    }
    expect((await eventually(() => headOf(backend))).revision).to.equal(1);
  });

  it('gives up on a lock that is never released, without calling the builder', async () => {
    const waiter = await here.backend(here.url, { limits: { lockTimeoutMs: 50, lockAttempts: 2 } });
    async function* whileLocked() {
      const failure = await failureOf(waiter.append(1, () => expect.fail('it was called')));
      expect(failure.code).to.equal('55P03');
      yield [];
    }
    await (await here.backend()).fill(whileLocked(), (head) => head);
  });

  it('lets a snapshot and a fill pause for longer than a commit may', async () => {
    const backend = await here.backend(here.url, { limits: { stallTimeoutMs: 300 } });
    const paused = `SELECT FROM pg_stat_activity WHERE state = 'idle in transaction' AND now() - state_change > '0.5 s'`;
    const pause = () => eventually(async () => expect(await here.query(paused)).to.have.length(1));
    async function* slowChunks() {
      await pause();
      yield [{ key: 'k/a', revision: 2, bytes: Buffer.from('one') }];
    }
    await backend.fill(slowChunks(), () => ({ revision: 5, commit: 'filled' }));
    expect(await backend.snapshot(pause)).to.deep.equal({ revision: 5, commit: 'filled' });
  });

  it('answers 503 while the database is killed, then reconnects with its writes, watches and notifications', async () => {
    const [writer, reader] = [await open(await here.backend()), await open(await here.backend(), NO_POLLING)];
    await put(writer, 'k/a', 'one');
    const watcher = reader.watch(ALL, 2);
    await postgres.kill();
    try {
      expect((await failureOf(reader.refresh(signal))).code).to.equal(503);
      expect((await failureOf(put(writer, 'k/lost', 'refused'))).code).to.equal(503);
    } finally {
      await postgres.start();
    }
    await put(writer, 'k/b', 'two');
    expect(described(await watcher.next(signal))).to.deep.equal(['3 k/b: - > two@3']);
    expect(await listed(reader.snapshot())).to.deep.equal(['one@2', 'two@3']);
  });

  it('keeps reads fresh and watches complete with every notification lost', async () => {
    const proxy = await here.proxy();
    const deafened = proxy.at('LISTEN', (link) => link.blackHole());
    const backend = await here.backend(proxy.url, { limits: { answerTimeoutMs: NEVER_MS } });
    const [reader, writer] = [await open(backend, { pollIntervalMs: 50 }), await open(await here.backend())];
    await deafened;
    await put(writer, 'k/a', 'one');
    await reader.refresh(signal);
    expect(await listed(reader.snapshot())).to.deep.equal(['one@2']);
    const watcher = reader.watch(ALL, 2);
    await put(writer, 'k/b', 'two');
    expect(described(await watcher.next(signal))).to.deep.equal(['3 k/b: - > two@3']);
  });

  it('queues reads for their ten connections, refuses them past the bound, and appends meanwhile', async () => {
    const backend = await here.backend(here.url, { limits: { maxWaitingCalls: 5, answerTimeoutMs: NEVER_MS } });
    const unlock = await here.lock('apiserver_bodies');
    const reads = Array.from({ length: 15 }, () => backend.reader.body(2));
    expect((await failureOf(backend.reader.body(2))).message).to.equal(
      '5 calls are waiting for a connection to PostgreSQL already',
    );
    const waiting = "SELECT FROM pg_locks WHERE relation = 'apiserver_bodies'::regclass AND NOT granted";
    await eventually(async () => expect(await here.query(waiting)).to.have.length(10));
    await write(backend, 'k/a');
    await unlock();
    expect(await Promise.all(reads)).to.deep.equal(Array(15).fill(undefined));
  });

  it('gives up on a call that finds no free connection in time', async () => {
    const pool = new Pool(async () => ({ isOpen: true }), { ...POSTGRES_LIMITS, answerTimeoutMs: 1 });
    for (let count = 0; count < 2; count++) void pool.use('snapshot', () => new Promise(() => undefined));
    const { message } = await failureOf(pool.use('snapshot', () => expect.fail('it was called')));
    expect(message).to.equal('no connection to PostgreSQL was free for 1 ms');
  });

  it('takes tables that vanish for an outage, and does not make empty ones', async () => {
    const backend = await here.backend();
    await commit(backend, [['k/a', 'one']]);
    await here.query(`DROP TABLE ${TABLES.join()}`);
    expect((await failureOf(backend.read(0))).message).to.equal('relation "apiserver_head" does not exist');
    expect((await failureOf(backend.read(0))).message).to.equal('there is no store in the PostgreSQL database');
  });
});
