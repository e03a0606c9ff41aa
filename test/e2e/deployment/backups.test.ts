import { randomBytes } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, readFileSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'chai';
import { loadAll } from 'js-yaml';
import { inCheckout } from '../../../hack/checkout.js';
import { compile } from '../../../hack/compile.js';
import { backupFile } from '../../../src/apiserver/storage/backup/backup-file.js';
import { inspect } from '../../../src/apiserver/storage/backup/contents.js';
import { s3Archive } from '../../../src/apiserver/storage/backup/s3-archive.js';
import { apply } from '../../../src/testing/control-plane/apply.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { HttpsClient } from '../../../src/testing/control-plane/https-client.js';
import { programs } from '../../../src/testing/programs/catalog.js';
import { Child, runOrThrow } from '../../../src/testing/programs/child.js';
import { startMinio } from '../../support/minio.js';
import { postgres, usePostgres } from '../../support/postgres.js';
import { freshNamespace, plane, useControlPlane } from '../support/cluster.js';
import { progress, usePrograms } from '../support/programs.js';
import { useScratchDirs } from '../support/scratch.js';

const OLD_BACKUP = inCheckout('test/fixtures/formats/v1/store.backup');
const KEYS = `--encryption-provider-config=${inCheckout('test/fixtures/encryption.yaml')}`;
const MAIN = [process.execPath, inCheckout('dist/main.js')];

describe('the backup job', function () {
  this.timeout(120_000);
  useControlPlane();
  const paths = usePrograms(programs.helm, programs.minio);
  // Before its folder is removed.
  after(() => minio?.stop());
  const scratch = useScratchDirs();
  let namespace, account, server, certDir, minio;

  before('build, and start S3', async () => {
    await compile(progress);
    minio = await startMinio(scratch());
  });

  const render = async (values) => {
    const command = [paths.helm, 'template', 'it', inCheckout('artifacts/chart'), '--show-only=templates/backup.yaml'];
    return loadAll(await runOrThrow([...command, '--set', `namespace.name=${namespace},${values}`], {}));
  };
  const dataOf = async (name) =>
    (
      await plane.client.requestOk(`/api/v1/namespaces/${namespace}/configmaps/${name}`, {
        as: name === 'store' ? account : undefined,
      })
    ).data;

  /** A server that records its store in a new namespace, where the job has the rights that the chart gives it. */
  async function serveRecorded(storage) {
    namespace = await freshNamespace();
    account = await plane.users.serviceAccount(namespace, 'backup');
    const record = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name: 'store' } };
    for (const object of [record, ...(await render('port=8443'))]) await apply(plane.client, object);
    await startServer(storage);
    await eventually(async () => expect(await dataOf('store')).to.have.property('id'));
  }

  async function startServer(storage) {
    certDir = scratch();
    const args = [`--storage=${storage}`, `--store-record=${namespace}/store`, `--backup-record=${namespace}/backup`];
    args.push(
      '--bind-address=127.0.0.1',
      '--secure-port=0',
      `--cert-dir=${certDir}`,
      `--kubeconfig=${plane.admin.kubeconfig}`,
    );
    server = new Child([...MAIN, 'serve', ...args, KEYS]);
    await eventually(() => expect(server.stderr).to.include('"serving"'));
  }

  /** Those that the server's metrics show. */
  async function problems() {
    const [port, ca] = [
      Number(/"port":(\d+)/.exec(server.stderr)[1]),
      readFileSync(join(certDir, 'apiserver.crt'), 'utf8'),
    ];
    const { text } = await new HttpsClient({ port, ca, admin: plane.admin }).request('/metrics');
    expect(text).to.include('apiserver_backup_problem{');
    return text.match(/(?<=^apiserver_backup_problem\{problem=")\w+(?="\} 1)/gm) ?? [];
  }

  /** Runs the CronJob's container. `places` maps the pod's paths, `url` is the database's, and `secret` is the job's own. */
  async function runJob({ values, places, url, secret, args, input }) {
    const [container] = (await render(values)).at(-1).spec.jobTemplate.spec.template.spec.containers;
    const local = (text) => Object.entries(places).reduce((all, [from, to]) => all.replace(from, to), text);
    const variables = container.env.map(({ name, value }) => [name, value === undefined ? url : local(value)]);
    const env = { ...secret, ...Object.fromEntries(variables), PIZZA_APISERVER_KUBECONFIG: account.kubeconfig };
    const { code, stdout, stderr } = await new Child([...MAIN, ...(args ?? container.args)], { env, input }).ended;
    return { code, output: stdout + stderr };
  }
  async function expectJob(job) {
    const { code, output } = await runJob(job);
    expect(code, output).to.equal(0);
    return output;
  }

  describe('on level', () => {
    let volume, backups, places;
    const names = () => readdirSync(backups).sort();
    before('serve', async () => {
      volume = scratch();
      [backups, places] = [join(volume, 'backups'), { '/var/lib/pizza-apiserver': volume }];
      await runOrThrow([...MAIN, 'store', 'restore', OLD_BACKUP, '--yes', `--storage=level:${volume}/store`], {});
      await serveRecorded(`level:${volume}/store`);
      mkdirSync(backups);
    });
    after(() => server?.stop('SIGKILL'));

    it('keeps the newest backups beside the store, gives up old ones for room, and says that they share its disk', async () => {
      ['notes.txt', 'backup-1-aaaaa.backup', 'backup-2-bbbbb.backup', 'backup-3-ccccc.backup'].forEach(
        (name, seconds) => {
          cpSync(OLD_BACKUP, join(backups, name));
          // A hole, which takes no real room.
          if (seconds === 1) truncateSync(join(backups, name), 2 ** 43);
          utimesSync(join(backups, name), seconds, seconds);
        },
      );
      expect(await expectJob({ values: 'backup.keep=2', places })).to.include('Backed up 3 objects');
      const { newest } = await dataOf('backup');
      expect(names()).to.deep.equal([newest, 'backup-3-ccccc.backup', 'notes.txt']);
      expect(await problems()).to.deep.equal(['shares_disk']);
    });

    it('fails before it crowds the disk, keeps the last backup, and reports that', async () => {
      writeFileSync(join(backups, 'theirs.backup'), 'not ours');
      truncateSync(join(backups, 'theirs.backup'), 2 ** 43);
      const { code, output } = await runJob({ values: 'backup.keep=2', places });
      expect(output).to.include('would take over half of the room');
      expect(code).to.equal(1);
      expect(names()).to.deep.equal([(await dataOf('backup')).newest, 'notes.txt', 'theirs.backup']);
      expect(await problems()).to.deep.equal(['failed', 'shares_disk']);
    });

    it('goes to S3 with one value, and keeps the newest there', async () => {
      const job = { values: 'backup.url=s3://backups/ours,backup.keep=1', places, secret: minio.settings() };
      for (let runs = 0; runs < 2; runs++) await expectJob(job);
      const { newest, archive } = await dataOf('backup');
      const keys = await minio.client
        .listObjectsV2('backups', '', true)
        .map(({ name }) => name)
        .toArray();
      expect([archive, keys]).to.deep.equal(['s3://backups/ours/', [`ours/${newest}`, `ours/${newest}.json`]]);
      expect(await problems()).to.deep.equal([]);
    });

    it('is stale once the newest is older than its maxAge', async () => {
      await apply(
        plane.client,
        (await render('backup.maxAge=0s')).find(({ kind }) => kind === 'ConfigMap'),
      );
      expect(await problems()).to.deep.equal(['stale']);
    });

    it('finds a backup on the disk by its name while the bucket cannot be used', async () => {
      const [name] = names();
      const job = { values: 'backup.url=s3://backups/ours', places, args: ['job', 'inspect', KEYS, name] };
      expect(JSON.parse(await expectJob(job))).to.include({ location: join(backups, name), objects: 3 });
    });

    it("puts the newest backup in a stopped server's place, and keeps the store that was there", async () => {
      const job = { values: 'backup.url=s3://backups/ours', places, secret: minio.settings() };
      const inspected = JSON.parse(
        await expectJob({ ...job, args: ['job', 'inspect', KEYS, '--input-bytes=7'], input: 'no-such' }),
      );
      const location = `s3://backups/ours/${(await dataOf('backup')).newest}`;
      expect(inspected).to.deep.equal({ location, objects: 3, missing: ['no-such'], unreadable: 0 });
      expect((await runJob({ ...job, args: ['job', 'restore', location] })).output).to.include('a server is running');
      await server.stop();
      const { replaced } = JSON.parse(await expectJob({ ...job, args: ['job', 'restore', location] }));
      expect(readdirSync(volume)).to.have.members(['backups', 'store', basename(replaced)]);
      expect(await runOrThrow([...MAIN, 'store', 'verify', KEYS, `--storage=level:${volume}/store`], {})).to.include(
        '3 objects',
      );
    });
  });

  describe('on PostgreSQL', () => {
    usePostgres();
    after(() => server?.stop('SIGKILL'));

    it("takes the Secret's URL and password, and touches no backup once the database is lost", async () => {
      const [backups, secret, database] = [scratch(), scratch(), await postgres.createDatabase()];
      await runOrThrow([...MAIN, 'store', 'restore', OLD_BACKUP, '--yes', `--storage=${database}`], {});
      await serveRecorded(database);
      writeFileSync(join(secret, 'password'), postgres.password);
      const url = Object.assign(new URL(database), { password: '' }).href;
      const job = {
        values: 'storage.type=postgres,backup.claimName=b,backup.keep=1',
        places: { '/backups': backups, '/etc/database': secret },
        url,
      };
      await expectJob(job);
      const { newest } = await dataOf('backup');

      await server.stop();
      const name = new URL(database).pathname.slice(1);
      await postgres.query(`DROP DATABASE "${name}" WITH (FORCE)`);
      await postgres.query(`CREATE DATABASE "${name}" OWNER ${new URL(database).username}`);
      await startServer(database);
      expect((await runJob(job)).output).to.include('is another store, or one that was emptied');
      expect(readdirSync(backups)).to.deep.equal([newest]);
      expect(await problems()).to.deep.equal(['failed']);
      expect(JSON.parse(await expectJob({ ...job, args: ['job', 'restore', newest] }))).to.have.keys('id');
    });
  });

  describe('in a bucket', () => {
    const archiveWith = (settings = {}) => s3Archive('s3://backups/direct/', { ...minio.settings(), ...settings });
    const large = (failure = undefined) => ({
      async snapshot(visit) {
        for (let index = 0; index < 9; index++)
          await visit([{ key: `g/p/n/${index}`, revision: 2, bytes: randomBytes(2 ** 22) }]);
        if (failure) throw failure;
        return { revision: 2, commit: 'c' };
      },
    });

    it('reads back a backup of several parts', async () => {
      await archiveWith().write('large.backup', large());
      expect(await inspect(archiveWith().read('large.backup'))).to.include({ objects: 9 });
    });

    it('leaves nothing of one that fails midway', async () => {
      expect(
        await archiveWith()
          .write('cut.backup', large(new Error('it stopped')))
          .catch(String),
      ).to.equal('Error: it stopped');
      expect(await archiveWith().list(/cut/)).to.deep.equal([]);
      expect(await minio.client.listIncompleteUploads('backups', 'direct/cut.backup', true).toArray()).to.deep.equal(
        [],
      );
    });

    it('names a wrong key, and takes one that ends in a newline', async () => {
      const write = (key) => archiveWith({ AWS_SECRET_ACCESS_KEY: key }).write('a.backup', backupFile(OLD_BACKUP));
      expect(await write('wrong').catch(String)).to.match(/cannot write s3:\/\/backups\/direct\/a.backup: .*signature/);
      expect(await write(`${minio.settings().AWS_SECRET_ACCESS_KEY}\n`)).to.include({ objects: 3 });
    });
  });
});
