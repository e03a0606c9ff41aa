import { expect } from 'chai';
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { inCheckout } from '../../../hack/checkout.js';
import { startControlPlane } from '../../../src/testing/index.js';
import { scheme } from '../../../src/restaurant/apis/generated/index.js';
import { acquireOrSkip, CONTROL_PLANE_PROGRAMS } from '../support/programs.js';
import { SOURCES } from './sources.js';
import { openTerminal } from './terminal.js';
import { followPage } from './tutorial.js';

/** npm builds the package anew for each install from git, so by default only the tarball is taken the whole way. */
const goesAllTheWay = (source) => source === 'tarball' || process.env.PACKAGE_TEST === 'all';

for (const [source, publish] of Object.entries(SOURCES)) {
  describe(`a new user with the ${source}`, function () {
    this.timeout(420_000);
    let dir, plane, terminal, program;

    before(async function () {
      await acquireOrSkip(this, CONTROL_PLANE_PROGRAMS);
      dir = realpathSync(mkdtempSync(join(tmpdir(), 'new-user-')));
      plane = await startControlPlane({ dir: join(dir, 'plane') });
      const paths = process.env.PATH.split(delimiter).filter((path) => !path.startsWith(inCheckout()));
      terminal = openTerminal(dir, {
        LIBRARY: publish(dir),
        PATH: [dirname(plane.kubectlPath), ...paths].join(delimiter),
        XDG_STATE_HOME: join(dir, 'state'),
        KUBECACHEDIR: join(dir, 'kubectl-cache'),
        LAMPS_SECURE_PORT: '0',
      });
      const found = await terminal.run(
        `npx --yes --package "$LIBRARY" -c 'command -v pizza-apiserver' 2>npx.log || cat npx.log`,
      );
      expect(found).to.match(/^\S+\/_npx\/\w+\/node_modules\/.bin\/pizza-apiserver\n$/);
      program = found.trim();
    });
    after(async () => {
      await terminal?.interrupt();
      await plane?.stop();
      for (const path of [dir, program && join(program, '../../..')]) if (path) rmSync(path, { recursive: true });
    });

    it('gets pizzas from the installed program, through the aggregator', async () => {
      await plane.startServer({ name: 'pizza-apiserver', scheme, command: [program] });
      await plane.kubectlOk(['apply', '--server-side', '-f', join(program, '../../pizza-apiserver/artifacts/example')]);
      expect(await plane.kubectlOk(['get', 'pizzas'])).to.match(/^margherita /m);
    });

    it('gets a project that depends on the library by where it came from', async () => {
      await terminal.run(`${program} init observatory --group sky.example.org --kind Survey`);
      const { dependencies } = JSON.parse(readFileSync(join(dir, 'observatory/package.json'), 'utf8'));
      expect(dependencies['pizza-apiserver']).to.match(
        source === 'tarball' ? /^file:vendor\/pizza-apiserver-[\d.]+\.tgz$/ : /^git\+file:\/\/.*library\.git#\w{40}$/,
      );
    });

    if (!goesAllTheWay(source)) return;

    it('follows the tutorial', () => followPage('docs/tutorial.md', terminal));

    it("starts the tutorial's project behind a control plane, which takes its manifests", async () => {
      const output = await terminal.keepRunning('npm start', 'Press Ctrl-C');
      expect(output).to.match(/^NAME +WATTS +AGE\nexample +3 /m);
      const applied = await terminal.run(
        `${/export KUBECONFIG.*/.exec(output)[0]}\nkubectl apply --server-side --force-conflicts -k deployment`,
      );
      expect(applied).to.contain('statefulset.apps/server').and.contain('/v1beta1.lamps.example.com');
      expect(applied).not.to.contain('Warning');
      // No pod can run here, so it has faults to report.
      const report = await terminal.run('node dist/src/main.js doctor || true');
      expect(report)
        .to.match(/^ok +rbac/m)
        .and.not.contain('no workload');
      const listed = await terminal.run('kubectl get apiservice -l app.kubernetes.io/name=lamps -o name');
      expect(listed).to.contain('/v1alpha1.lamps.example.com').and.contain('/v1beta1.lamps.example.com');
      await terminal.interrupt();
    });

    it('serves an API of their own from a backend of their own, which passes the contract', async () => {
      const project = join(dir, 'observatory');
      cpSync(inCheckout('test/fixtures/observatory'), project, { recursive: true });
      renameSync(join(project, 'test/backend.ts'), join(project, 'test/backend.test.ts'));
      // One is about the fields that init wrote, and this test goes on to do what the other does.
      for (const name of ['api', 'e2e']) rmSync(join(project, `test/${name}.test.ts`));
      const tested = await terminal.run(`cd ${project}; npm install; npm run generate; npm test`);
      expect(tested).to.contain('a sync that fails after the rename').and.contain('Survey/v1alpha1/lossless');

      const { server } = await import(join(project, 'dist/hack/server.js'));
      const running = await plane.startServer(server);
      const onFile = [`--storage=file:${join(dir, 'surveys')}`];
      await running.restart(onFile);
      await plane.kubectlOk(['apply', '--server-side', '-f', join(project, 'examples')]);
      await running.restart(onFile);

      expect(readFileSync(join(dir, 'surveys'), 'latin1')).to.contain('vega');
      expect(JSON.parse(await plane.kubectlOk(['get', 'survey', 'example', '-o', 'jsonpath={.spec}']))).to.deep.equal({
        target: { name: 'vega', position: { ascension: 279.23, declination: 38.78 } },
        band: 'visible',
        filters: { red: { exposureSeconds: 30 } },
        notBefore: '2030-01-02T03:04:05Z',
        storage: '20Gi',
        photons: 9007199254740991,
        instrumentSettings: { cooling: [true, { kelvin: 4 }] },
      });
    });

    it('gets no compiler and no formatter in a production install, and is told what the generator needs', async () => {
      const project = join(dir, 'observatory');
      await terminal.run(`cd ${project}; npm ci --omit=dev`);
      expect(readdirSync(join(project, 'node_modules')))
        .to.include('pizza-apiserver')
        .but.not.include('typescript')
        .and.not.include('prettier');
      expect(await terminal.run('node dist/src/main.js --version')).to.equal('0.1.0\n');
      expect(await terminal.run('npm run -s generate', { fails: true })).to.equal(
        'error: the generator needs typescript, which is not installed: run "npm install --save-dev typescript@6" in the project\n',
      );
    });

    it('upgrades a project that an earlier init wrote, which passes its tests once it has generated again', async () => {
      const project = join(dir, 'earlier');
      cpSync(inCheckout('test/fixtures/project-0.1'), project, { recursive: true });
      const tested = await terminal.run(
        `cd ${project}; npm install "pizza-apiserver@$LIBRARY"; npm run generate; npm test`,
      );
      expect(tested).to.contain('Lamp/v1alpha1/lossless').and.contain('through a real kube-apiserver');
    });
  });
}
