import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { inCheckout } from '../../hack/checkout.js';
import { HttpsClient } from '../../src/testing/control-plane/https-client.js';
import { Child } from '../../src/testing/programs/child.js';
import { usePostgres } from '../support/postgres.js';
import { eventually, plane, server, useCluster } from './support/index.js';
import { topping, TOPPINGS } from './support/restaurant.js';
import { useScratchDirs } from './support/scratch.js';

describe('the store commands of the built program', function () {
  this.timeout(180_000);
  useCluster();
  const postgres = usePostgres();
  const scratch = useScratchDirs();
  const children = [];
  afterEach(() => Promise.all(children.splice(0).map((child) => child.stop('SIGKILL'))));

  function run(args, env = {}) {
    children.push(new Child([process.execPath, inCheckout('dist/main.js'), ...args], { env }));
    return children.at(-1);
  }

  async function storeOk(args, env = {}) {
    const { code, stdout, stderr } = await run(['store', ...args], env).ended;
    expect(code, stderr).to.equal(0);
    return stdout;
  }

  /** A server of the test's own, so that the shared one keeps its store. */
  async function serve(storage) {
    const certDir = scratch();
    const address = ['--bind-address', '127.0.0.1', '--secure-port', '0'];
    const child = run([
      'serve',
      ...address,
      '--cert-dir',
      certDir,
      '--storage',
      storage,
      '--kubeconfig',
      server.account.kubeconfig,
    ]);
    const { port } = await eventually(() => JSON.parse(/^.*"serving".*$/m.exec(child.stderr)[0]));
    const ca = await readFile(join(certDir, 'apiserver.crt'), 'utf8');
    const client = new HttpsClient({ port, ca, admin: plane.admin });
    await eventually(() => client.requestOk('/readyz'));
    return {
      child,
      client,
      create: (name) => client.requestOk(TOPPINGS, { body: topping(name, 1) }),
      items: async () => (await client.requestOk(TOPPINGS)).items,
    };
  }

  it('backs up a running server, and after a restore sends its watchers 410', async () => {
    const [original, restored, file] = [`level:${scratch()}`, `level:${scratch()}`, join(scratch(), 'backup')];
    const first = await serve(original);
    const kept = await first.create('kept');
    const stdout = await storeOk(['backup', file], { PIZZA_APISERVER_STORAGE: original });
    expect(stdout).to.equal(`Backed up 1 object at revision ${kept.metadata.resourceVersion}.\n`);
    const lost = await first.create('lost');

    const unasked = await run(['store', 'restore', file, '--storage', restored]).ended;
    expect(unasked.code).to.equal(1);
    expect(unasked.stderr).to.match(/garbage collector.*\nerror: there is no terminal .* give --yes to go ahead\n$/);
    await storeOk(['restore', file, '--storage', restored, '--yes']);

    const second = await serve(restored);
    expect(await second.items()).to.deep.equal([kept]);
    const watch = await second.client.stream(`${TOPPINGS}?watch=true&resourceVersion=${lost.metadata.resourceVersion}`);
    expect(await watch.next()).to.nested.include({ type: 'ERROR', 'object.code': 410 });
  });

  it('backs up with the socket of a killed server in the way, and from the server that replaces it', async () => {
    const directory = scratch();
    const backUp = () => storeOk(['backup', join(scratch(), 'backup'), '--storage', `level:${directory}`]);
    const killed = await serve(`level:${directory}`);
    const basil = await killed.create('basil');
    await killed.child.stop('SIGKILL');
    expect(existsSync(join(directory, 'backup.sock'))).to.equal(true);
    expect(await backUp()).to.equal(`Backed up 1 object at revision ${basil.metadata.resourceVersion}.\n`);
    const olive = await (await serve(`level:${directory}`)).create('olive');
    expect(await backUp()).to.equal(`Backed up 2 objects at revision ${olive.metadata.resourceVersion}.\n`);
  });

  it('copies level to PostgreSQL with the same UIDs, once its server has stopped, and for good', async () => {
    const [directory, to] = [scratch(), await postgres().createDatabase()];
    const copy = ['copy', '--from', `level:${directory}`, '--to', to];
    const single = await serve(`level:${directory}`);
    const created = [await single.create('basil'), await single.create('olive')];
    expect(await run(['store', ...copy]).ended).to.deep.equal({
      code: 1,
      stdout: '',
      stderr: `error: cannot open the store in ${directory}: it is locked by another process; a level store can be used by one server at a time\n`,
    });

    await single.child.stop();
    await storeOk(copy);
    expect(await (await serve(to)).items()).to.deep.equal(created);
    const again = run([
      'serve',
      '--storage',
      `level:${directory}`,
      '--cert-dir',
      scratch(),
      '--kubeconfig',
      server.account.kubeconfig,
      '--bind-address',
      '127.0.0.1',
      '--secure-port',
      '0',
    ]);
    const { code, stderr } = await again.ended;
    expect(code).to.equal(1);
    expect(stderr).to.include('it is retired: its objects were copied to postgres://127.0.0.1:');
  });
});
