import { expect } from 'chai';
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { inCheckout } from '../../hack/checkout.js';
import { restaurant } from '../../src/restaurant/index.js';
import { startInProcessServer } from '../../src/testing/index.js';
import { programs } from './support/index.js';
import { acquireOrSkip } from './support/programs.js';
import { pizza, pizzasIn } from './support/restaurant.js';

const run = promisify(execFile);

describe('a standalone server', () => {
  let dir, server, kubectlPath;
  const kubectl = (...args) =>
    run(kubectlPath, [`--kubeconfig=${server.kubeconfig}`, `--cache-dir=${dir}`, ...args]).catch((failure) => failure);

  before(async function () {
    this.timeout(600_000);
    [kubectlPath] = await acquireOrSkip(this, [programs.kubectl]);
    dir = mkdtempSync(join(tmpdir(), 'standalone-'));
    server = await startInProcessServer({ name: 'pizza-apiserver', version: '1.0.0', ...restaurant });
  });
  after(async () => {
    await server?.stop();
    if (dir) rmSync(dir, { recursive: true });
  });

  it('lets kubectl apply, get, explain and delete, with no complaint', async () => {
    for (const [args, expected] of [
      [['apply', '--server-side', '-f', inCheckout('artifacts/example')], 'margherita serverside-applied'],
      [['get', 'pizzas', '-A'], 'margherita'],
      [['describe', 'pizza', 'margherita'], 'mozzarella'],
      [['explain', 'pizza.spec'], 'toppings'],
      [['api-resources'], 'pizzas'],
      [['delete', 'pizza', 'margherita'], 'deleted'],
    ]) {
      const { stdout, stderr } = await kubectl(...args);
      expect(stderr, args[0]).to.equal('');
      expect(stdout).to.contain(expected);
    }
  });

  it('names the object that is missing, in any namespace', async () => {
    expect((await kubectl('get', 'pizza', 'none', '-n', 'new')).stderr).to.contain('"none" not found');
  });

  it("runs the API's own admission", async () => {
    const { status } = await server.client.request(pizzasIn('a'), { body: pizza('odd', { gravel: 1 }) });
    expect(status).to.equal(403);
  });

  it('answers nobody without the token, whatever their headers claim', async () => {
    const headers = { 'x-remote-user': 'admin', 'x-remote-group': 'system:masters' };
    for (const as of [{}, { token: 'guess' }]) {
      for (const path of ['/readyz', '/version', '/api', pizzasIn('a')]) {
        expect((await server.client.request(path, { as, headers })).status, path).to.equal(401);
      }
    }
  });

  it('keeps the token from other users of the machine', () => {
    expect(readFileSync(server.kubeconfig, 'utf8')).to.contain('token');
    expect(statSync(server.kubeconfig).mode & 0o777).to.equal(0o600);
  });

  for (const [flag, complaint] of [
    ['--bind-address=0.0.0.0', '--standalone serves on loopback only'],
    ['--kubeconfig=any', '--kubeconfig cannot be given with --standalone'],
    ['--admission-control-config-file=any', '--admission-control-config-file cannot be given with --standalone'],
  ]) {
    it(`refuses ${flag}`, async () => {
      const args = [inCheckout('dist/main.js'), 'serve', '--standalone', '--secure-port=0', flag];
      const { code, stderr } = await run(process.execPath, args, { cwd: dir, timeout: 20_000 }).catch((error) => error);
      expect(stderr).to.contain(complaint);
      expect(code).to.equal(1);
    });
  }
});
