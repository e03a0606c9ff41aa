import { randomBytes } from 'node:crypto';
import { appendFile, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { inCheckout } from '../../hack/checkout.js';
import { HttpsClient } from '../../src/testing/control-plane/https-client.js';
import { Child, runOrThrow } from '../../src/testing/programs/child.js';
import { limitFileSize } from '../faults/rig/file-size-limit.js';
import { useMountNamespaces } from './deployment/installed/container.js';
import { eventually } from './support/index.js';
import { topping, TOPPINGS } from './support/restaurant.js';
import { useScratchDirs } from './support/scratch.js';

const MAIN = [process.execPath, inCheckout('dist/main.js')];
const DISK_FULL = {
  code: 507,
  reason: 'InsufficientStorage',
  message: "the store's disk is full: delete objects, or give it more space",
};

describe('a server whose disk fills', function () {
  this.timeout(180_000);
  useMountNamespaces();
  const scratch = useScratchDirs();
  const children = [];
  afterEach(() => Promise.all(children.splice(0).map((child) => child.stop('SIGKILL'))));

  function run(command) {
    children.push(new Child(command));
    return children.at(-1);
  }

  /** A tmpfs in the namespaces of one process, so it needs no root and goes with that process. */
  async function smallDisk(size = '48m') {
    const dir = scratch();
    const script = `mount -t tmpfs -o size=${size} disk "$0" && echo mounted && exec sleep infinity`;
    const holder = run(['unshare', '--map-root-user', '--mount', 'sh', '-c', script, dir]);
    await eventually(() => expect(holder.stdout, holder.stderr).to.equal('mounted\n'));
    return `/proc/${holder.pid}/root${dir}`;
  }

  async function fillWithOtherFile(disk) {
    const block = Buffer.alloc(1024 * 1024);
    for (;;) {
      const error = await appendFile(join(disk, 'other'), block).catch((failure) => failure);
      if (error) return expect(error.code).to.equal('ENOSPC');
    }
  }

  async function serve(disk) {
    const flags = ['--standalone', '--secure-port=0', `--cert-dir=${disk}/certs`, `--storage=level:${disk}/store`];
    const child = run([...MAIN, 'serve', ...flags]);
    const { port } = await eventually(() =>
      JSON.parse(/^.*"serving".*$/m.exec(child.stderr)?.[0] ?? child.stderr + '!'),
    );
    const [ca, token] = await Promise.all(
      ['apiserver.crt', 'admin.token'].map((name) => readFile(join(disk, 'certs', name), 'utf8')),
    );
    const client = new HttpsClient({ port, ca, admin: { token } });
    const headers = { 'content-type': 'application/merge-patch+json' };
    return {
      child,
      /** About 100 KB that do not compress. */
      create(name) {
        const annotations = { ballast: randomBytes(75_000).toString('base64') };
        const metadata = { name, annotations, finalizers: ['example.com/keep'] };
        return client.request(TOPPINGS, { body: { ...topping(name, 1), metadata } });
      },
      async remove(name) {
        await client.requestOk(`${TOPPINGS}/${name}`, { method: 'DELETE' });
        const body = { metadata: { finalizers: null } };
        await client.requestOk(`${TOPPINGS}/${name}`, { method: 'PATCH', headers, body });
      },
      names: async () => (await client.requestOk(TOPPINGS)).items.map(({ metadata }) => metadata.name),
    };
  }

  /** Adds to `names` until a create is refused, and gives that answer. */
  async function createUntilRefused(server, names) {
    for (;;) {
      const name = `t${randomBytes(6).toString('hex')}`;
      const { status, body } = await server.create(name);
      if (status !== 201) return body;
      names.push(name);
    }
  }

  async function expectWritesToResume(server, names) {
    await eventually(async () => expect((await server.create('resumed')).status).to.equal(201));
    expect(await server.names()).to.have.members([...names, 'resumed']);
  }

  it('names the cause, restarts, takes deletes, and then writes again', async () => {
    const [disk, names] = [await smallDisk(), []];
    let server = await serve(disk);
    expect(await createUntilRefused(server, names)).to.include(DISK_FULL);
    expect(server.child.stderr).to.include("the store's disk is full; refusing writes that need more space");
    // A restart compacts at once, which frees the space that the history took.
    for (let before = 0; names.length > before;) {
      before = names.length;
      await server.child.stop('SIGKILL');
      server = await serve(disk);
      expect(await createUntilRefused(server, names)).to.include(DISK_FULL);
    }
    expect(names.length).to.be.within(100, 480);

    for (const name of names.splice(10)) await server.remove(name);
    await expectWritesToResume(server, names);
    expect(server.child.stderr).to.include("the store's disk has room again");
    const more = [];
    await createUntilRefused(server, more);
    expect(more.length).to.be.above(50);

    await server.child.stop();
    const verdict = await runOrThrow([...MAIN, 'store', 'verify', `--storage=level:${disk}/store`], {});
    expect(verdict).to.include(`is sound: ${11 + more.length} objects`);
  });

  it('takes a delete as its first write after another program has filled the disk', async () => {
    const disk = await smallDisk();
    const server = await serve(disk);
    for (const name of ['a', 'b']) await server.create(name);
    await fillWithOtherFile(disk);
    await server.remove('a');
    expect((await server.create('c')).body).to.include(DISK_FULL);
    await rm(join(disk, 'other'));
    await expectWritesToResume(server, ['b']);
  });

  it('starts on a disk with no byte free, also when what it set free has been taken too', async () => {
    const disk = await smallDisk();
    let server = await serve(disk);
    for (const name of ['a', 'b', 'c']) await server.create(name);
    for (const name of ['a', 'b']) {
      await server.child.stop('SIGKILL');
      await fillWithOtherFile(disk);
      server = await serve(disk);
      expect((await server.create('d')).body).to.include(DISK_FULL);
      await server.remove(name);
    }
    expect(await server.names()).to.deep.equal(['c']);
  });

  it("names the disk when a limit on a file's size stops every write", async () => {
    const server = await serve(scratch());
    await limitFileSize(server.child.pid, 0);
    const answers = [await server.create('a'), await server.create('b')];
    expect(answers.map(({ body }) => `${body.code} ${body.message}`)).to.deep.equal([
      '504 Timeout: the storage backend failed during the write, and its outcome is unknown: its disk is full, or limits the size of a file',
      '503 the storage backend is unavailable: its disk is full, or limits the size of a file',
    ]);
    await limitFileSize(server.child.pid, 'unlimited');
    await expectWritesToResume(server, []);
  });
});
