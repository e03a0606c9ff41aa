import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { dump } from 'js-yaml';
import { inCheckout } from '../../hack/checkout.js';
import { Authority } from '../../src/testing/control-plane/authority.js';
import { eventually } from '../../src/testing/control-plane/eventually.js';
import { acquireProgram } from '../../src/testing/programs/acquire.js';
import { programs } from '../../src/testing/programs/catalog.js';
import { progress } from '../e2e/support/programs.js';
import { GROUP, pizza, pizzasIn } from '../e2e/support/restaurant.js';
import { startMinio } from '../support/minio.js';
import { startScratchPostgres } from '../support/postgres.js';
import { CONTROL_PLANE, SLOWLY, startRealCluster } from './rig/cluster.js';
import { EARLIER_CHECKOUT } from './rig/disk.js';
import { HOST_ADDRESS } from './rig/machine.js';

const NAME = 'pizza-apiserver';
const PIZZAS = pizzasIn('default');
const PODS = `/api/v1/namespaces/${NAME}/pods`;
const EXAMPLES = ['diavola', 'extra-cheese', 'house', 'margherita'];
const MEBIBYTE = 2 ** 20;

// One story, told in order, since each start of a program in the emulated machine takes many seconds.
describe('under a real kubelet', function () {
  this.timeout(3_600_000);
  let cluster, client, kubectl, machine, minio, database, earlierBackup;

  const program = (...args) => cluster.run([process.execPath, inCheckout('dist/main.js'), ...args]);
  const helm = async (...args) => cluster.run([await acquireProgram(programs.helm), ...args]);
  const inNamespace = (...args) => kubectl('-n', NAME, ...args);
  const secret = (name, stringData) =>
    client.requestOk(`/api/v1/namespaces/${NAME}/secrets`, { body: { metadata: { name }, stringData } });
  const pods = async (component) =>
    (await client.requestOk(`${PODS}?labelSelector=app.kubernetes.io/component%3D${component}`)).items;
  const stored = async () =>
    (await client.requestOk(PIZZAS)).items.map(({ metadata: { name, uid } }) => ({ name, uid }));
  const names = async () => (await stored()).map(({ name }) => name);
  const registered = () => kubectl('get', 'apiservice', '-o=name', '-l', `app.kubernetes.io/name=${NAME}`);
  const inServer = async (script) =>
    inNamespace('exec', (await pods('server'))[0].metadata.name, '-c', 'server', '--', 'node', '-p', script);
  const untilServing = (image) =>
    eventually(async () => {
      const ready = (await pods('server')).filter(({ status }) => status.containerStatuses?.[0].ready);
      expect(ready.map(({ spec }) => spec.containers[0].image)).to.deep.equal([image]);
      await client.requestOk(PIZZAS);
    }, SLOWLY);
  const IMAGE = `${NAME}:${JSON.parse(readFileSync(inCheckout('package.json'), 'utf8')).version}`;

  /** No kubelet is left to say that its pods have stopped. */
  async function removeNodes(...nodes) {
    await kubectl('delete', 'node', ...nodes);
    for (const node of nodes)
      await client.requestOk(`${PODS}?fieldSelector=spec.nodeName%3D${node}&gracePeriodSeconds=0`, {
        method: 'DELETE',
      });
  }

  before('boot a node', async () => {
    cluster = await startRealCluster(process.env.REAL_NODE_DIR);
    ({ client, kubectl } = cluster);
    machine = await cluster.addNode('first');
  });
  after(() => Promise.all([minio?.stop(), database?.remove(), cluster?.stop()]));

  describe('the default install, on a cluster with no control-plane node', () => {
    const [ROLE] = Object.keys(CONTROL_PLANE);
    before(() => kubectl('label', 'node', 'first', `${ROLE}-`));
    after(() => kubectl('label', 'node', 'first', `${ROLE}=`));

    it('starts no server and registers nothing, and doctor gives the cure', async () => {
      await kubectl('apply', '-k', inCheckout('artifacts/deployment'));
      await eventually(async () => {
        const [{ state, lastState }] = (await pods('placement'))[0].status.initContainerStatuses;
        expect((state.terminated ?? lastState.terminated).exitCode).to.equal(1);
      }, SLOWLY);
      const { output } = await cluster.tryRun([process.execPath, inCheckout('dist/main.js'), 'doctor']);
      expect(output, output).to.match(/FAULT +\w+: the server has no node\n.*no control-plane node.*statefulset-level/);
      expect(await pods('server')).to.deep.equal([]);
      expect(await registered()).to.equal('');
      expect(await kubectl('get', 'node', '-o=name', '-l', `${NAME}/store`)).to.equal('');
    });

    it('keeps no namespace from being deleted, its own included', async () => {
      await kubectl('create', 'namespace', 'passing');
      await kubectl('delete', 'namespace', 'passing', '--timeout=2m');
      await kubectl('delete', '-k', inCheckout('artifacts/deployment'), '--timeout=10m');
      expect(await kubectl('get', 'namespace', '-o=name')).not.to.include(NAME);
    });
  });

  describe('the default install', () => {
    let pizzas;

    it('starts as release 0.1.0, on three control-plane nodes of which two never run their pod', async () => {
      for (const name of ['second', 'third']) {
        await client.requestOk('/api/v1/nodes', {
          body: { metadata: { name, labels: CONTROL_PLANE }, spec: { unschedulable: true } },
        });
      }
      await kubectl('apply', '-k', join(EARLIER_CHECKOUT, 'artifacts/deployment'));
      await untilServing(`${NAME}:0.1.0`);
      expect(await pods('server')).to.have.length(3);
      await eventually(() => kubectl('apply', '-f', inCheckout('artifacts/example')), SLOWLY);
      pizzas = await stored();
      expect(await names()).to.deep.equal(EXAMPLES);

      earlierBackup = join(cluster.dir, 'earlier.backup');
      const { name } = (await pods('server')).find(({ spec }) => spec.nodeName === 'first').metadata;
      const command = [
        cluster.plane.kubectlPath,
        '-n',
        NAME,
        'exec',
        name,
        '-c',
        'server',
        '--',
        'node',
        '/app/dist/main.js',
        'store',
        'backup',
        '-',
      ];
      await cluster.run(['sh', '-c', '"$@" >"$0"', earlierBackup, ...command]);
    });

    it('upgrades in place, to one pod with the same objects', async () => {
      await kubectl('apply', '-k', inCheckout('artifacts/deployment'));
      await untilServing(IMAGE);
      expect(await stored()).to.deep.equal(pizzas);
      expect(await inNamespace('get', 'daemonset', NAME, '-o=jsonpath={.status.desiredNumberScheduled}')).to.equal('1');
      await removeNodes('second', 'third');
    });

    it('runs as PID 1 and not as root, on a read-only image that has no tool for developers', async () => {
      const script = `JSON.stringify({
        node: process.version.split('.')[0], uid: process.getuid(), first: fs.readFileSync('/proc/1/cmdline', 'utf8').split('\\0').slice(0, 3),
        root: /^\\S+ \\/ \\S+ (r.)/m.exec(fs.readFileSync('/proc/mounts', 'utf8'))[1], app: fs.readdirSync('/app'),
        tools: ['node_modules/typescript', 'node_modules/prettier', 'dist/codegen', 'dist/scaffold', 'dist/testing'].filter((path) => fs.existsSync('/app/' + path)),
      })`;
      expect(JSON.parse(await inServer(script))).to.deep.equal({
        node: 'v24',
        uid: 65532,
        first: ['node', '/app/dist/main.js', 'serve'],
        root: 'ro',
        app: ['LICENSE', 'dist', 'node_modules', 'package.json'],
        tools: [],
      });
    });

    it('has the controller bake an order', async () => {
      await kubectl('apply', '-f', inCheckout('artifacts/example/orders'));
      await kubectl('wait', '--for=condition=Ready', 'order/table-one', '--timeout=10m');
      await inNamespace('rollout', 'status', `deployment/${NAME}-controller`, '--timeout=10m');
      pizzas = await stored();
    });

    it("takes a backup by its CronJob, and doctor warns that it shares the store's disk", async () => {
      await inNamespace('create', 'job', 'tonight', '--from=cronjob/backup');
      await inNamespace('wait', '--for=condition=Complete', 'job/tonight', '--timeout=10m');
      expect(await program('doctor'))
        .to.include("WARNING backups: backups share the store's disk")
        .and.include('ok      backups: the newest is');
    });

    it('restores that backup with one command, which names what the garbage collector then takes', async () => {
      const later = await client.requestOk(PIZZAS, { body: pizza('later') });
      for (const [name, owner] of [
        ['lost', later.metadata],
        ['safe', pizzas[0]],
      ]) {
        const ownerReferences = [{ apiVersion: `${GROUP}/v1beta1`, kind: 'Pizza', name: owner.name, uid: owner.uid }];
        await client.requestOk('/api/v1/namespaces/default/configmaps', {
          body: { metadata: { name, ownerReferences } },
        });
      }
      await kubectl('delete', 'pizza', 'house');
      const output = await program('maintain', 'restore', '--yes');
      expect(output)
        .to.include('configmaps default/lost would lose its owner')
        .and.include('1 object would lose an owner');
      expect(await stored()).to.deep.equal(pizzas);
    });

    it("loses no acknowledged write when the node's power is cut", async () => {
      const acknowledged = [];
      const cut = new AbortController();
      async function write(writer) {
        for (let index = 0; !cut.signal.aborted; index++) {
          const name = `cut-${writer}-${index}`;
          const reply = await client.request(PIZZAS, { body: pizza(name), signal: cut.signal }).catch(() => undefined);
          if (reply?.status === 201) acknowledged.push(name);
        }
      }
      const writers = Promise.all([0, 1, 2, 3].map(write));
      await eventually(() => expect(acknowledged.length).to.be.above(100), SLOWLY);
      await machine.cutPower();
      cut.abort();
      await writers;
      machine.powerOn();
      await eventually(() => client.requestOk(PIZZAS, { signal: AbortSignal.timeout(20_000) }), SLOWLY);
      expect(await names()).to.include.members(acknowledged);
    });

    it('sends backups off the node, and is restored from there when the node is replaced', async () => {
      minio = await startMinio(mkdtempSync(join(cluster.dir, 's3-')));
      cluster.offer(minio.port);
      await secret('backup', { ...minio.settings(HOST_ADDRESS), BACKUP_URL: 's3://backups/pizzas' });
      expect(await program('maintain', 'backup')).to.include('to s3://backups/pizzas/backup-');
      pizzas = await stored();

      await machine.cutPower();
      await removeNodes('first');
      machine = await cluster.addNode('replacement');
      await eventually(async () => {
        const { output } = await cluster.tryRun([process.execPath, inCheckout('dist/main.js'), 'doctor']);
        expect(output).to.match(/FAULT +store: .* is on node replacement\n.*maintain restore/);
        expect((await pods('server'))[0].status.containerStatuses[0].started).to.equal(true);
      }, SLOWLY);
      await program('maintain', 'restore', '--yes');
      expect(await stored()).to.deep.equal(pizzas);
      expect(await program('doctor')).not.to.include('WARNING');
    });

    it('leaves no APIService when only its namespace is deleted, while no server runs', async () => {
      const nowhere = { spec: { template: { spec: { nodeSelector: { nowhere: 'true' } } } } };
      await inNamespace('patch', 'daemonset', NAME, '-p', JSON.stringify(nowhere));
      await eventually(async () => expect(await pods('server')).to.deep.equal([]), SLOWLY);
      expect(await registered()).to.include(GROUP);
      await kubectl('delete', 'namespace', NAME, '--timeout=10m');
      expect(await registered()).to.equal('');
      await kubectl('delete', '-k', inCheckout('artifacts/deployment'), '--ignore-not-found');
    });
  });

  describe('the chart, as a StatefulSet under an arbitrary UID and with encryption', () => {
    const UID = 1_000_730_000;
    const values = [
      'workload=StatefulSet,controller.enabled=false,encryption.secretName=keys',
      `podSecurityContext.runAsUser=${UID},podSecurityContext.runAsGroup=0,podSecurityContext.fsGroup=${UID}`,
    ].join();
    let pizzas;

    it('goes into a namespace that holds its Secret, and serves once Helm has waited', async () => {
      await kubectl('create', 'namespace', NAME);
      await kubectl('label', 'namespace', NAME, 'pod-security.kubernetes.io/enforce=restricted');
      const providers = [
        { aesgcm: { keys: [{ name: 'first', secret: randomBytes(32).toString('base64') }] } },
        { identity: {} },
      ];
      const config = {
        apiVersion: 'apiserver.config.k8s.io/v1',
        kind: 'EncryptionConfiguration',
        resources: [{ resources: ['*.*'], providers }],
      };
      await secret('keys', { 'config.yaml': dump(config) });
      const nodeSelectorTerms = [
        { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [machine.name] }] },
      ];
      const spec = {
        capacity: { storage: '10Gi' },
        accessModes: ['ReadWriteOnce'],
        local: { path: '/var/volume' },
        nodeAffinity: { required: { nodeSelectorTerms } },
      };
      await client.requestOk('/api/v1/persistentvolumes', { body: { metadata: { name: 'volume' }, spec } });

      await helm('install', NAME, inCheckout('artifacts/chart'), '--wait', '--timeout=10m', '--set', values);
      expect(await registered()).to.include(`v1beta1.${GROUP}`);
      expect(await eventually(names)).to.deep.equal([]);
      expect(await inServer('String(process.getuid())')).to.equal(`${UID}\n`);
    });

    it("restores a file of release 0.1.0 from the user's machine", async () => {
      await program('maintain', 'restore', `--file=${earlierBackup}`, '--yes');
      expect(await names()).to.deep.equal(EXAMPLES);
      pizzas = await stored();
    });

    it('rotates its key with no restart, and leaves nothing for a migration to rewrite', async () => {
      const instance = async () => (await pods('server')).map(({ status }) => status.containerStatuses[0].containerID);
      const before = await instance();
      expect(await program('maintain', 'rotate-key')).to.include('Every server encrypts with key-');
      expect(await instance()).to.deep.equal(before);
      expect(await program('maintain', 'migrate', '--yes')).to.match(/^Rewrote 0 of \d+ objects/m);
      expect(await stored()).to.deep.equal(pizzas);
    });

    it('is filled past its memory limit, and no container is killed', async () => {
      const limitBytes = Number(await inServer("fs.readFileSync('/sys/fs/cgroup/memory.max', 'utf8')"));
      expect(limitBytes).to.equal(1024 * MEBIBYTE);
      await kubectl('create', 'namespace', 'full');
      let count = 0;
      async function fill() {
        while (count * 250_000 < 1.05 * limitBytes) {
          const annotations = { note: randomBytes(187_500).toString('base64') };
          const headers = { accept: 'application/json;as=Table;g=meta.k8s.io;v=v1' };
          await client.requestOk(`${pizzasIn('full')}?includeObject=None`, {
            body: pizza(`p${10_000 + count++}`, {}, { annotations }),
            headers,
          });
        }
      }
      await Promise.all([0, 1, 2, 3].map(fill));
      expect((await client.requestOk(`${pizzasIn('full')}/p10000`)).metadata.annotations.note).to.have.length(250_000);

      const script = `JSON.stringify({
        bytes: fs.readdirSync('/var/lib/pizza-apiserver/store').reduce((sum, name) => sum + (fs.statSync('/var/lib/pizza-apiserver/store/' + name, { throwIfNoEntry: false })?.size ?? 0), 0),
        events: fs.readFileSync('/sys/fs/cgroup/memory.events', 'utf8'), anonymous: /RssAnon:\\s*(\\d+)/.exec(fs.readFileSync('/proc/1/status', 'utf8'))[1],
      })`;
      const { bytes, events, anonymous } = JSON.parse(await inServer(script));
      progress(
        `${count} objects take ${Math.round(bytes / MEBIBYTE)} MiB on disk, and the server ${Math.round(anonymous / 1024)} MiB of memory`,
      );
      expect(bytes).to.be.above(limitBytes);
      expect(events).to.match(/^oom_kill 0$/m);
      expect((await pods('server'))[0].status.containerStatuses[0].restartCount).to.equal(0);
    });

    it('moves to PostgreSQL under verify-full, after a wrong CA has cost no outage', async () => {
      // Copying the filled store would take as long as filling it did.
      await program('maintain', 'restore', `--file=${earlierBackup}`, '--yes');
      const [authority, other] = await Promise.all(['right', 'other'].map((name) => Authority.create(name)));
      database = await startScratchPostgres({
        tls: await authority.issue({ commonName: 'database', hosts: [HOST_ADDRESS] }),
      });
      const { username, password, pathname, port } = new URL(await database.instance.createDatabase());
      cluster.offer(Number(port));
      const url = `postgres://${username}@${HOST_ADDRESS}:${port}${pathname}?sslmode=verify-full&sslrootcert=/etc/database/ca.crt`;
      await secret('wrong', { url, password, 'ca.crt': other.cert });
      await secret('database', { url, password, 'ca.crt': authority.cert });

      const [{ metadata: before }] = await pods('server');
      const move = [process.execPath, inCheckout('dist/main.js'), 'maintain', 'move-to-postgres', '--yes'];
      expect((await cluster.tryRun([...move, '--secret=wrong'])).output).to.match(/^error: .*certificate/m);
      expect((await pods('server'))[0].metadata.uid).to.equal(before.uid);
      await cluster.run(move);
      expect(await stored()).to.deep.equal(pizzas);

      const onDatabase = ['--reset-then-reuse-values', '--set', 'workload=Deployment,storage.type=postgres'];
      await helm('upgrade', NAME, inCheckout('artifacts/chart'), '--wait', '--timeout=10m', ...onDatabase);
      await eventually(async () => expect(await stored()).to.deep.equal(pizzas), SLOWLY);
    });

    it('rotates its key on two servers, with no restart', async () => {
      await eventually(async () => expect(await pods('server')).to.have.length(2), SLOWLY);
      expect(await program('maintain', 'rotate-key')).to.match(/can decrypt with key-\d+\.\nEvery server encrypts/);
      expect((await pods('server')).map(({ status }) => status.containerStatuses[0].restartCount)).to.deep.equal([
        0, 0,
      ]);
      expect(await stored()).to.deep.equal(pizzas);
    });

    it('leaves no APIService when Helm uninstalls it', async () => {
      await helm('uninstall', NAME);
      await eventually(async () => expect(await registered()).to.equal(''), SLOWLY);
      await kubectl('delete', 'namespace', 'full', '--timeout=10m');
    });
  });
});
