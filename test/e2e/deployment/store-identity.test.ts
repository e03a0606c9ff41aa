import { existsSync } from 'node:fs';
import { cp, readFile, rm, writeFile } from 'node:fs/promises';
import { expect } from 'chai';
import { connectToCluster } from '../../../src/apiserver/cluster/connect.js';
import { setAsideKeyOf } from '../../../src/apiserver/registry/stored/keys.js';
import { openBackend } from '../../../src/apiserver/storage/backends/open-backend.js';
import { serveBackups } from '../../../src/apiserver/storage/backup/backup-socket.js';
import { isEmpty } from '../../../src/apiserver/storage/backup/object-source.js';
import { guardStore } from '../../../src/apiserver/store-identity/guard.js';
import { parseStoreRecord } from '../../../src/apiserver/store-identity/record.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { commit } from '../../../src/testing/backend-contract/subject.js';
import { apply } from '../../../src/testing/control-plane/apply.js';
import {
  directoryOf,
  shelf,
  shelfKey,
  stock,
  store,
  storeOk,
  usePlaces,
  using,
} from '../../apiserver/commands/store/support.js';
import { usePostgres } from '../../support/postgres.js';
import { startForwarder } from '../resilience/forwarder.js';
import { eventually, freshNamespace, plane, useControlPlane } from '../support/index.js';

const RBAC = 'rbac.authorization.k8s.io';
const HOUR_MS = 3_600_000;
const QUICK = { intervalMs: 100, claimAfterMs: 0, emptyClaimAfterMs: 0, retryMs: 50 };

describe('the split-brain guard', function () {
  this.timeout(120_000);
  useControlPlane();
  const postgres = usePostgres();
  const { level, path } = usePlaces();
  const running = new Set();
  let namespace, account, recordPath;

  const shipRecord = () =>
    apply(plane.client, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name: 'store' } });
  const deleteRecord = () => plane.client.requestOk(recordPath, { method: 'DELETE' });
  const wipeRecord = () => plane.client.requestOk(recordPath, { method: 'PUT', body: { metadata: { name: 'store' } } });
  const recorded = async () => parseStoreRecord(await plane.client.requestOk(recordPath));

  before('grant the record, by name', async () => {
    namespace = await freshNamespace();
    account = await plane.users.serviceAccount(namespace, 'server');
    const [apiVersion, metadata] = [`${RBAC}/v1`, { namespace, name: 'store' }];
    const verbs = ['get', 'list', 'watch', 'update'];
    const rules = [{ apiGroups: [''], resources: ['configmaps'], resourceNames: ['store'], verbs }];
    const subjects = [{ kind: 'ServiceAccount', namespace, name: 'server' }];
    const roleRef = { apiGroup: RBAC, kind: 'Role', name: 'store' };
    await apply(plane.client, { apiVersion, kind: 'Role', metadata, rules });
    await apply(plane.client, { apiVersion, kind: 'RoleBinding', metadata, roleRef, subjects });
    recordPath = await shipRecord();
    await eventually(() => plane.client.requestOk(recordPath, { as: account }));
  });
  beforeEach(() => shipRecord().then(wipeRecord));
  afterEach(() => Promise.all([...running].map((server) => server.stop())));

  /** The parts of a server that the guard and `store take-over` meet. */
  async function start(
    storage,
    { nodeName = undefined, timing = {}, kubeconfig = account.kubeconfig, name = 'store' } = {},
  ) {
    const [client, backend, warnings] = [await connectToCluster(kubeconfig), await openBackend(storage), []];
    const backups = await serveBackups(storage, backend, silentLogger);
    const cluster = { client, log: { ...silentLogger, warn: (_fields, message) => warnings.push(message) } };
    const options = { cluster, record: { namespace, name }, backend, storage, nodeName, program: 'shelves' };
    const startEpoch = async () => void server.epochs++;
    const holdsObjects = async () => !(await isEmpty(backend));
    const guard = guardStore({ ...options, startEpoch, holdsObjects, timing: { ...QUICK, ...timing } });
    const server = {
      backend,
      warnings,
      epochs: 0,
      problem: () => guard.problem(),
      needsLog: () => guard.needsLog(),
      serves: () => eventually(() => expect(guard.problem()).to.equal(undefined)).then(() => server),
      refuses: (why) => eventually(() => expect(guard.problem()).to.include(why)).then(() => server),
      async stop() {
        running.delete(server);
        await guard.close();
        client.close();
        await backups.close();
        await backend.close();
      },
    };
    running.add(server);
    return server;
  }
  const serving = async (storage, options = {}) => (await start(storage, options)).serves();
  const refusing = async (storage, why, options = {}) => (await start(storage, options)).refuses(why);
  const servedOnce = async (storage, options = {}) => (await serving(storage, options)).stop();

  async function cloneOf(url) {
    const clone = level();
    await cp(directoryOf(url), directoryOf(clone), { recursive: true, filter: (file) => !file.endsWith('.sock') });
    return clone;
  }

  it('records the first store, and tells a server on another what to do', async () => {
    const [first, second] = [level(), level()];
    const server = await start(first, { nodeName: 'one' });
    expect(server.problem()).to.include('not checked yet');
    await server.serves();
    const other = await refusing(second, 'another store', { nodeName: 'two' });
    const [ours, theirs] = [await server.backend.identity(), await other.backend.identity()];
    expect(other.problem().slice(0, -36)).to.equal(
      `this cluster is served from store ${ours.id} (${first} on node one), and this server's store ${theirs.id} ` +
        `(${second} on node two) is another store, or one that was emptied. Run the server on the recorded store; ` +
        'servers on several nodes need PostgreSQL. To give that store up for this one, run: ' +
        `shelves store take-over --store-record ${namespace}/store --identity `,
    );
    expect(server.problem()).to.equal(undefined);
  });

  for (const [rivals, urlsOf] of Object.entries({
    stores: () => [level(), level(), level(), level()],
    async 'clones with no node name'() {
      const url = level();
      await servedOnce(url);
      return [url, await cloneOf(url), await cloneOf(url), await cloneOf(url)];
    },
  })) {
    it(`leaves exactly one of four racing ${rivals} serving`, async () => {
      const servers = await Promise.all((await urlsOf()).map((url) => start(url)));
      const verdict = (server) => server.problem()?.replace(/^this cluster is served.*/, 'refuses') ?? 'serves';
      await eventually(() =>
        expect(servers.map(verdict).sort()).to.deep.equal(['refuses', 'refuses', 'refuses', 'serves']),
      );
    });
  }

  it('starts an epoch when it claims the record, and not when it only restarts', async () => {
    const storage = level();
    const first = await serving(storage);
    await first.stop();
    expect([first.epochs, (await serving(storage)).epochs]).to.deep.equal([1, 0]);
  });

  it('keeps a refused store out of backups, until it is served', async () => {
    const [url, file] = [level(), path('refused.backup')];
    await servedOnce(level());
    const refused = await refusing(url, 'another store');
    expect((await store(['backup', file, '--storage', url])).error).to.include('pass --even-if-refused');
    await storeOk(['backup', file, '--storage', url, '--even-if-refused']);
    await refused.stop();

    await wipeRecord();
    await serving(url);
    await storeOk(['backup', path('served.backup'), '--storage', url]);
  });

  it('passes a restart, and refuses a clone on another node and an emptied directory', async () => {
    const url = level();
    await servedOnce(url, { nodeName: 'one' });
    await refusing(await cloneOf(url), 'is a copy of it in another place', { nodeName: 'two' });
    await servedOnce(url, { nodeName: 'one' });
    await rm(directoryOf(url), { recursive: true });
    await refusing(url, 'one that was emptied', { nodeName: 'one' });
  });

  it('refuses a clone with no node name once the original has been written to', async () => {
    const url = level();
    const server = await serving(url);
    const [clone, { turn }] = [await cloneOf(url), await recorded()];
    await commit(server.backend, [['k/a', 'one']]);
    await eventually(async () => expect((await recorded()).turn).to.equal(turn + 1));
    await refusing(clone, 'left behind');
    expect(server.problem()).to.equal(undefined);
  });

  it('passes a store whose record was restored to an older one', async () => {
    const url = level();
    await servedOnce(url);
    const { data } = await plane.client.requestOk(recordPath);
    await servedOnce(url);
    await plane.client.requestOk(recordPath, { method: 'PUT', body: { metadata: { name: 'store' }, data } });
    await serving(url);
  });

  it('goes on serving when the record is wiped or deleted, and puts it back', async () => {
    const server = await serving(level(), { timing: { claimAfterMs: HOUR_MS, emptyClaimAfterMs: 1 } });
    const before = await recorded();
    await wipeRecord();
    await eventually(async () => expect(await recorded()).to.deep.equal(before));
    await deleteRecord();
    await eventually(() => expect(server.warnings).to.include('the record of the store is gone'));
    expect(server.problem()).to.equal(undefined);
    const empty = await refusing(level(), 'is missing', { timing: { emptyClaimAfterMs: HOUR_MS } });
    await shipRecord();
    await empty.refuses('another store');
    expect(await recorded()).to.deep.equal(before);
  });

  it('keeps a refused server from claiming a wiped record', async () => {
    await servedOnce(level());
    const other = await refusing(level(), 'another store');
    await wipeRecord();
    await other.refuses('has been emptied');
    expect(await recorded()).to.equal(undefined);
  });

  it('gives a reinstalled record to the store that holds objects, though an empty one came first', async () => {
    const [url, timing] = [level(), { emptyClaimAfterMs: HOUR_MS }];
    await stock(url, ['a']);
    await servedOnce(url);
    await deleteRecord().then(shipRecord);
    const empty = await start(level(), { timing });
    await serving(url, { timing });
    await empty.refuses('another store');
  });

  it('names the permissions that it lacks', async () => {
    await refusing(level(), 'grant the server get, list, watch and update', { name: 'not-granted' });
  });

  it('serves through an outage of kube-apiserver, and then follows the record again', async () => {
    const forwarder = await startForwarder(Number(new URL(plane.client.url).port));
    try {
      const kubeconfig = path('kubeconfig');
      const text = await readFile(account.kubeconfig, 'utf8');
      await writeFile(kubeconfig, text.replace(plane.client.url, `https://127.0.0.1:${forwarder.port}`));
      const server = await serving(level(), { kubeconfig });
      forwarder.stop();
      await commit(server.backend, [['k/a', 'one']]);
      await eventually(() => expect(server.warnings).to.have.length.above(2));
      expect(server.problem()).to.equal(undefined);
      await plane.client.requestOk(recordPath, {
        method: 'PUT',
        body: { metadata: { name: 'store' }, data: { id: 'x' } },
      });
      await forwarder.resume();
      await server.refuses('served from store x,');
    } finally {
      forwarder.close();
    }
  });

  it('follows a copy from one node to many, and refuses what was left on the node', async () => {
    const [url, database] = [level(), await postgres().createDatabase()];
    await stock(url, ['a']);
    await servedOnce(url, { nodeName: 'one' });
    const clone = await cloneOf(url);
    await storeOk(['copy', '--from', url, '--to', database]);
    await Promise.all(['one', 'two', 'three'].map((nodeName) => serving(database, { nodeName })));
    const { storage, node } = await recorded();
    const { protocol, host, pathname } = new URL(database);
    expect({ storage, node }).to.deep.equal({ storage: `${protocol}//${host}${pathname}`, node: undefined });
    await refusing(clone, 'left behind', { nodeName: 'one' });
    await refusing(await postgres().createDatabase(), 'another store');
  });

  /** As a dump that is loaded elsewhere would be. No server may be connected. */
  async function cloneOfDatabase(url) {
    const clone = new URL(url);
    clone.pathname += '_clone';
    await postgres().query(`CREATE DATABASE "${clone.pathname.slice(1)}" TEMPLATE "${new URL(url).pathname.slice(1)}"`);
    return clone.href;
  }

  it('refuses a clone of a database that lacks a write, and passes the database under another address', async () => {
    const url = await postgres().createDatabase();
    await servedOnce(url);
    const clone = await cloneOfDatabase(url);
    const server = await serving(url, { timing: { intervalMs: HOUR_MS } });
    await commit(server.backend, [['k/a', 'one']]);
    await server.stop();
    await refusing(clone, 'may be a clone');
    await serving(url.replace('postgres:', 'postgresql:'));
  });

  it("needs an exact clone's log until it has recorded the clone's address", async () => {
    const url = await postgres().createDatabase();
    await servedOnce(url);
    const clone = await cloneOfDatabase(url);
    const unrecorded = await serving(clone, { timing: { intervalMs: 24 * HOUR_MS } });
    expect(unrecorded.needsLog()).to.equal(true);
    await serving(clone);
    await eventually(() => expect(unrecorded.needsLog()).to.equal(false));
    expect((await recorded()).storage).to.match(/_clone$/);
  });

  it('refuses a copy of a directory that lacks the last write before a stop', async () => {
    const url = level();
    const server = await serving(url, { timing: { intervalMs: HOUR_MS } });
    const clone = await cloneOf(url);
    await commit(server.backend, [['k/a', 'one']]);
    await server.stop();
    await refusing(clone, 'left behind');
  });

  describe('store backup --store-record', () => {
    async function backUp(url, ...args) {
      const record = ['--store-record', `${namespace}/store`, '--kubeconfig', account.kubeconfig];
      const file = path();
      const { error, stdout } = await store(['backup', file, '--storage', url, ...record, ...args]);
      expect(existsSync(file)).to.equal(error === undefined);
      return error ?? stdout;
    }

    for (const [name, newStore] of Object.entries({ level, PostgreSQL: () => postgres().createDatabase() })) {
      it(`takes only the recorded store on ${name}, with a server or without`, async () => {
        const [url, other] = [await newStore(), await newStore()];
        await Promise.all([stock(url, ['a']), stock(other, [])]);
        expect(await backUp(url)).to.include('records no store');
        const server = await serving(url);
        expect(await backUp(url)).to.include('Backed up 1 object');
        await server.stop();
        expect(await backUp(url)).to.include('Backed up 1 object');
        expect(await backUp(other)).to.include('is another store, or one that was emptied');
        expect(await backUp(other, '--even-if-refused')).to.include('Backed up 0 objects');
      });
    }

    it('refuses a level store whose server has not noticed that it is the wrong one', async () => {
      const url = level();
      await servedOnce(level());
      await start(url, { name: 'not-granted' });
      expect(await backUp(url)).to.include('is another store');
    });

    it('refuses a database whose tables were emptied, and takes one whose objects were deleted', async () => {
      const url = await postgres().createDatabase();
      await stock(url, ['a']);
      const server = await serving(url);
      await commit(server.backend, [[shelfKey('a'), undefined]]);
      await eventually(async () => expect(await backUp(url)).to.include('Backed up 0 objects'));
      await stock(url, ['b']);
      await server.stop();
      await postgres().query('TRUNCATE apiserver_objects, apiserver_log', url);
      expect(await backUp(url)).to.include('has been emptied');
    });

    it('refuses a clone of the database that lacks a write', async () => {
      const url = await postgres().createDatabase();
      await stock(url, ['a']);
      const clone = await cloneOfDatabase(url);
      await stock(url, ['b']);
      await servedOnce(url);
      expect(await backUp(clone)).to.include('may be a clone');
    });
  });

  describe('store take-over', () => {
    const takeOver = (args, { as = plane.admin, typed = undefined } = {}) =>
      store(['take-over', '--store-record', `${namespace}/store`, '--kubeconfig', as.kubeconfig, ...args], { typed });
    const offerOf = (server) => server.problem().slice(-36);
    const losses = (stdout) => stdout.split('\n').filter((line) => line.includes('lose its owner'));

    before('make dependents', async () => {
      // The garbage collector leaves them alone, since nothing serves their owners' kinds.
      for (const [name, group] of [
        ['kept', 'library'],
        ['lost', 'library'],
        ['foreign', 'other'],
      ]) {
        const ownerReferences = [{ apiVersion: `${group}.example.com/v1`, kind: 'Shelf', name, uid: `uid-${name}` }];
        await apply(plane.client, { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name, ownerReferences } });
      }
    });
    after(() => plane.client.requestOk(`/api/v1/namespaces/${namespace}/secrets`, { method: 'DELETE' }));

    it('lists what would lose its owner, asks, and moves to a store that a refusing server has locked', async () => {
      const [old, url] = [await serving(level()), level()];
      await stock(url, ['kept']);
      const next = await refusing(url, 'another store');
      const before = await recorded();
      const declined = await takeOver(['--storage', url], { typed: 'no\n' });
      expect(losses(declined.stdout)).to.deep.equal([`  secrets ${namespace}/lost would lose its owner, Shelf "lost"`]);
      expect(declined.error).to.equal('not confirmed; nothing was changed');
      expect(await recorded()).to.deep.equal(before);

      const { error, stdout } = await takeOver(['--storage', url, '--yes'], { as: account });
      expect(error).to.equal(undefined);
      expect(stdout).to.match(/could not be read:\n[^]* {2}secrets: the cluster answered 403/);
      await old.refuses('another store');
      await (await next.serves()).stop();
      expect(next.epochs).to.equal(1);
      await serving(url);
    });

    it('moves to a clone by the identity that it printed, and the original does not come back', async () => {
      const url = level();
      await servedOnce(url);
      const clone = await cloneOf(url);
      await servedOnce(url);
      const original = await serving(url);
      const next = await refusing(clone, 'left behind');
      const { stdout } = await takeOver(['--identity', offerOf(next), '--yes']);
      expect(losses(stdout)).to.deep.equal(
        ['kept', 'lost'].map((name) => `  secrets ${namespace}/${name} may lose its owner, Shelf "${name}"`),
      );
      await next.serves();
      await (await original.refuses('another store')).stop();
      await refusing(url, 'another store');
    });

    it('is needed after a restore, and brings in every server of a database', async () => {
      const [url, file, database] = [level(), path(), await postgres().createDatabase()];
      await stock(url, ['kept', 'lost']);
      await servedOnce(url);
      await storeOk(['backup', file, '--storage', url]);
      await storeOk(['restore', file, '--storage', database, '--yes']);
      const servers = [await refusing(database, 'another store'), await refusing(database, 'another store')];
      const { stdout } = await takeOver(['--identity', offerOf(servers[0]), '--backup', file, '--yes']);
      expect(stdout).to.include('0 objects would lose an owner');
      for (const server of servers) await server.serves();
    });

    it('moves to a store that no server has open', async () => {
      const [old, url] = [await serving(level()), level()];
      await stock(url, ['kept']);
      expect((await takeOver(['--storage', url, '--yes'], { as: account })).error).to.equal(undefined);
      await old.refuses('another store');
      await serving(url, { nodeName: 'two' });
      expect((await recorded()).node).to.equal('two');
    });

    it('does not count on an owner that is set aside', async () => {
      const url = level();
      await stock(url, ['kept']);
      const lost = [setAsideKeyOf(shelfKey('lost'), 'gone'), JSON.stringify(shelf('lost'))] as const;
      await using(openBackend(url), (backend) => commit(backend, [lost]));
      const { stdout } = await takeOver(['--storage', url]);
      expect(losses(stdout)).to.deep.equal([`  secrets ${namespace}/lost would lose its owner, Shelf "lost"`]);
    });

    it('refuses what is no identity', async () => {
      expect((await takeOver(['--identity', 'abc', '--yes'])).error).to.include('"abc" is not an identity');
      expect(await recorded()).to.equal(undefined);
    });
  });
});
