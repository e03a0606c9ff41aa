import { expect } from 'chai';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { inCheckout } from '../../../hack/checkout.js';
import { HttpsClient } from '../../../src/testing/control-plane/https-client.js';
import { createServerIdentity } from '../../../src/testing/control-plane/server-identity.js';
import { Child, runOrThrow } from '../../../src/testing/programs/child.js';
import { eventually, freshNamespace, plane, programs, useControlPlane, usePrograms } from '../support/index.js';
import { useScratchDirs } from '../support/scratch.js';
import { carryOutDockerfile } from './dockerfile.js';

const TOPPINGS = '/apis/restaurant.programming-kubernetes.info/v1alpha1/toppings';
/** For two installs and a build on a busy machine, and for deleting them. */
const BUILD_TIMEOUT_MS = 600_000;

describe('the image', function () {
  this.timeout(BUILD_TIMEOUT_MS);
  useControlPlane();
  const paths = usePrograms(programs.imageNode);
  const scratchDir = useScratchDirs();
  let image;
  let server;

  before('carry out the Dockerfile', async () => {
    const PATH = [dirname(paths.node), process.env.PATH].join(delimiter);
    // The checkout's own install has filled npm's cache.
    const npm = { npm_config_prefer_offline: 'true', npm_config_update_notifier: 'false' };
    image = await carryOutDockerfile({ scratchDir, env: { ...process.env, ...npm, PATH } });
  });
  after(() => server?.stop('SIGKILL'));

  const inImage = (...names) => join(image.root, ...names);
  const snapshot = () =>
    readdirSync(image.root, { recursive: true }).map((file) => `${file} ${statSync(inImage(file)).mtimeMs}`);

  it('is based on the Node version that these tests run it with', async () => {
    expect(image.base).to.equal('node:24-bookworm-slim');
    expect(await runOrThrow(['node', '--version'], { env: image.env })).to.match(/^v24\./);
  });

  it('runs the server itself, as a numbered user who is not root', () => {
    expect(image).to.deep.include({ user: '65532:65532', entrypoint: ['node', '/app/dist/main.js'], cmd: ['serve'] });
  });

  it('holds every production package, and no dev package, source or tool', () => {
    const { packages } = JSON.parse(readFileSync(inCheckout('package-lock.json'), 'utf8'));
    const misplaced = Object.keys(packages).filter(
      (path) => existsSync(inImage('app', path, 'package.json')) === (packages[path].dev ?? false),
    );
    expect(misplaced).to.deep.equal([]);
    expect(readdirSync(inImage('app/node_modules')))
      .not.to.include('typescript')
      .and.not.to.include('prettier');
    expect(readdirSync(inImage('app'))).to.have.members(['LICENSE', 'dist', 'node_modules', 'package.json']);
    const forDevelopers = ['codegen', 'examples', 'scaffold', 'testing'];
    expect(readdirSync(inImage('app/dist')).filter((name) => forDevelopers.includes(name))).to.deep.equal([]);
  });

  it('needs nothing from the processor that built it', () => {
    const { packages } = JSON.parse(readFileSync(inImage('app/node_modules/.package-lock.json'), 'utf8'));
    const native = Object.keys(packages).filter((path) => packages[path].cpu || packages[path].hasInstallScript);
    // The script of protobufjs builds nothing: it warns of a version range.
    expect(native).to.deep.equal(['node_modules/classic-level', 'node_modules/protobufjs']);
    expect(readdirSync(inImage('app', native[0], 'prebuilds'))).to.include.members(['linux-x64', 'linux-arm64']);
  });

  it('serves from its entry point, writes only to its volume, and exits with 0 on SIGTERM', async () => {
    const account = await createServerIdentity(plane.client, plane.users, await freshNamespace('image'));
    const volume = scratchDir();
    const before = snapshot();
    const entrypoint = image.entrypoint.map((word) => (word.startsWith('/') ? inImage(word) : word));
    server = new Child([...entrypoint, ...image.cmd], {
      cwd: inImage(image.workdir),
      env: {
        ...image.env,
        HOME: image.root,
        TMPDIR: image.root,
        PIZZA_APISERVER_BIND_ADDRESS: '127.0.0.1',
        PIZZA_APISERVER_SECURE_PORT: '0',
        PIZZA_APISERVER_KUBECONFIG: account.kubeconfig,
        PIZZA_APISERVER_STORAGE: `level:${join(volume, 'store')}`,
        PIZZA_APISERVER_CERT_DIR: volume,
      },
    });
    await eventually(() => expect(server.stderr).to.contain('"serving"'), { timeoutMs: 60_000 });
    const port = Number(/"port":(\d+)/.exec(server.stderr)[1]);
    const ca = readFileSync(join(volume, 'apiserver.crt'), 'utf8');
    const client = new HttpsClient({ port, ca, admin: plane.admin });
    await eventually(() => client.requestOk('/readyz'));

    await client.requestOk(TOPPINGS, { body: { metadata: { name: 'basil' }, spec: { cost: 0.5 } } });
    expect((await client.requestOk(`${TOPPINGS}/basil`)).spec).to.deep.equal({ cost: 0.5 });
    expect((await server.stop('SIGTERM')).code).to.equal(0);
    expect(snapshot()).to.deep.equal(before);
  });
});

describe("the image's workflow", () => {
  const paths = usePrograms(programs.actionlint);

  it('passes actionlint', async () => {
    const outcome = await new Child([paths.actionlint, inCheckout('.github/workflows/image.yaml')]).ended;
    expect(outcome).to.deep.equal({ code: 0, stdout: '', stderr: '' });
  });
});
