import { expect } from 'chai';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { inCheckout } from '../../../hack/checkout.js';
import { eventually, plane, server as shared, useControlPlane } from '../support/index.js';
import { familyOf, stillRunning } from '../support/processes.js';
import { SOURCES } from './sources.js';
import { openTerminal } from './terminal.js';
import { followPage } from './tutorial.js';
import { programs as catalog } from '../support/index.js';
import { usePrograms } from '../support/programs.js';

const MAX_HAND_WRITTEN_LINES = 120;

// One story, told in order. Installing and building are slow, so the later projects borrow the tutorial's packages.
describe('a new user', function () {
  this.timeout(420_000);
  useControlPlane();
  const paths = usePrograms(catalog.helm);
  let dir, terminal;
  const programs = {};
  const read = (path) => fs.readFileSync(join(dir, path), 'utf8');
  const dependencyOf = (project) => JSON.parse(read(`${project}/package.json`)).dependencies['pizza-apiserver'];
  const borrowPackages = (project) =>
    fs.symlinkSync(join(dir, 'apps/node_modules'), join(dir, project, 'node_modules'));

  async function install(source, library) {
    const found = await terminal.run(
      `cd ${dir}; npx --yes --package "${library}" -c 'command -v pizza-apiserver' 2>npx.log || cat npx.log`,
    );
    expect(found).to.match(/^\S+\/_npx\/\w+\/node_modules\/.bin\/pizza-apiserver\n$/);
    programs[source] = found.trim();
  }

  async function expectPizzasFrom(source) {
    const program = programs[source];
    const server = await plane.startServer({ name: `from-${source}`, command: [program] });
    try {
      await plane.kubectlOk(['apply', '--server-side', '-f', join(program, '../../pizza-apiserver/artifacts/example')]);
      expect(await plane.kubectlOk(['get', 'pizzas'])).to.match(/^margherita /m);
    } finally {
      await server.remove();
      // It had the same APIServices.
      await shared?.restart();
    }
  }

  before(async () => {
    dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'new-user-')));
    const inherited = process.env.PATH.split(delimiter).filter((path) => !path.startsWith(inCheckout()));
    terminal = openTerminal(dir, {
      LIBRARY: SOURCES.tarball(dir),
      PATH: [dirname(plane.kubectlPath), dirname(paths.helm), ...inherited].join(delimiter),
      XDG_STATE_HOME: join(dir, 'state'),
      KUBECACHEDIR: join(dir, 'kubectl-cache'),
    });
    await install('tarball', '$LIBRARY');
  });
  after(async () => {
    await terminal?.interrupt();
    const installs = Object.values(programs).map((program) => join(program, '../../..'));
    for (const path of [dir, ...installs]) if (path) fs.rmSync(path, { recursive: true });
  });

  describe('with the tarball', () => {
    it('gets pizzas from the installed program, through the aggregator', () => expectPizzasFrom('tarball'));

    it('follows the tutorial to an App that owns a Deployment', () => followPage('docs/tutorial.md', terminal));

    it(`has written fewer than ${MAX_HAND_WRITTEN_LINES} lines for it, tests aside`, async () => {
      const files = await terminal.run(`find src examples -type f -not -path '*/generated/*'`);
      const texts = files
        .trim()
        .split('\n')
        .map((path) => read(`apps/${path}`));
      expect(texts).to.have.length(5);
      expect(texts.join('').split('\n').length).to.be.below(MAX_HAND_WRITTEN_LINES);
    });

    it('has a project of the usual mode, which holds the tarball', () => {
      fs.mkdirSync(join(dir, 'usual'));
      expect(fs.statSync(join(dir, 'apps')).mode).to.equal(fs.statSync(join(dir, 'usual')).mode);
      expect(dependencyOf('apps')).to.match(/^file:vendor\/pizza-apiserver-[\d.]+\.tgz$/);
    });

    it('has a controller that may do no more than its definition says', async () => {
      const canI = (what) =>
        terminal.run(`kubectl auth can-i ${what} --as system:serviceaccount:apps:controller || true`);
      for (const what of ['get secrets', 'create apps.apps.example.com']) expect(await canI(what)).to.equal('no\n');
    });

    it('is shown a crash of the code, which the next save cures', async () => {
      await terminal.save(`cp src/main.ts ..; sed '1i\\\nthrow new Error("no fuse");' ../main.ts >src/main.ts`);
      expect(await terminal.untilPrinted('Waiting for a save'))
        .to.contain('no fuse')
        .and.contain('apps did not start');
      await terminal.save('cp ../main.ts src');
      await terminal.untilPrinted('Ready after');
    });

    it('adds a version, and reads the stored App in it', () => followPage('docs/versions.md', terminal));

    it('is installed by the chart, with no APIService until a server is ready', async () => {
      // No pod can run here, and the loop has made some of the same objects.
      const installed = await terminal.run(
        'npm run -s deploy -- --wait=hookOnly --take-ownership --force-conflicts --set namespace.name=deployed',
      );
      expect(installed).to.contain('apps doctor -n deployed');
      const made = await terminal.run('kubectl -n deployed get statefulset,deployment,cronjob -o name');
      expect(made).to.equal('statefulset.apps/apps\ndeployment.apps/apps-controller\ncronjob.batch/backup\n');
      const report = await terminal.run('node dist/src/main.js doctor -n deployed || true');
      expect(report)
        .to.match(/^ok +rbac/m)
        .and.contain('statefulset/apps has no pods');
      expect(await terminal.run('kubectl get apiservice -l app.kubernetes.io/name=apps -o name')).to.equal('');
    });

    it('has roles that let an editor scale an App, and a viewer only look', async () => {
      await terminal.run(`
        kubectl create rolebinding ed --clusterrole apps:view --user ed --user vi
        kubectl create rolebinding edit --clusterrole apps:edit --user ed`);
      await eventually(() => terminal.run('kubectl scale app example --replicas 2 --as ed'));
      expect(await terminal.run('kubectl scale app example --replicas 1 --as vi', { fails: true })).to.contain(
        'cannot patch resource "apps/scale"',
      );
    });

    it('is left with no process after Ctrl-C', async () => {
      const family = familyOf(terminal.pid);
      expect(family.length).to.be.at.least(6, 'npm, the loop, etcd, kube-apiserver, the server and the controller');
      await terminal.interrupt();
      await eventually(() => expect(stillRunning(family)).to.eql([]));
    });

    it('upgrades a project that an earlier init wrote, which passes its tests once it has generated again', async () => {
      fs.cpSync(inCheckout('test/fixtures/project-0.1'), join(dir, 'earlier'), { recursive: true });
      borrowPackages('earlier');
      const tested = await terminal.run(
        `cd ${dir}/earlier; npm run generate; npm run build; node --test dist/test/*.js`,
      );
      expect(tested).to.contain('Lamp/v1alpha1/lossless').and.contain('through a real kube-apiserver');
      expect(read('earlier/deployment/generated/api.yaml')).to.contain('name: v1alpha1.lamps.example.com');
    });
  });

  describe('with the git URL', () => {
    const project = () => join(dir, 'observatory');
    before(() => install('git', SOURCES['git URL'](dir)));

    it('gets pizzas from the installed program, through the aggregator', () => expectPizzasFrom('git'));

    it('gets a project that depends on that commit', async () => {
      await terminal.run(`${programs.git} init observatory --group lamps.example.com --kind Lamp`);
      expect(dependencyOf('observatory')).to.match(/^git\+file:\/\/.*library\.git#\w{40}$/);
    });

    it('adds a group and a backend of their own, and passes their tests and those that init wrote', async () => {
      borrowPackages('observatory');
      fs.renameSync(join(project(), 'src/api.ts'), join(project(), 'src/scaffolded.ts'));
      fs.cpSync(inCheckout('test/fixtures/observatory'), project(), { recursive: true });
      // No script names the new group, and the standalone server is the first to be asked for it.
      terminal.keepRunning(`cd ${project()}; OBSERVATORY_SECURE_PORT=0 npm run standalone`);
      await terminal.untilPrinted("wrote the admin's kubeconfig");
      const kubeconfig = join(project(), 'apiserver.local.config/certificates/admin.kubeconfig');
      expect(await plane.kubectlOk(['api-versions'], { kubeconfig })).to.contain('sky.example.org/v1alpha1');
      await terminal.interrupt();

      const tested = await terminal.run(`cd ${project()}; node --test dist/test/{api.test,controller.test,sky}.js`);
      for (const name of ['default size', 'reports the phase', 'after the rename', 'Survey/v1alpha1/lossless']) {
        expect(tested).to.contain(name);
      }
    });

    it('serves both groups from that backend, through the aggregator', async () => {
      const command = [process.execPath, join(project(), 'dist/src/main.js')];
      const server = await plane.startServer({ name: 'observatory', command, startsLater: true });
      try {
        const onFile = [`--storage=file:${join(dir, 'surveys')}`];
        await server.restart(onFile);
        await plane.kubectlOk(['apply', '--server-side', '-f', join(project(), 'examples')]);
        await server.restart(onFile);

        expect(read('surveys')).to.contain('vega').and.contain('lamps.example.com');
        expect(JSON.parse(await plane.kubectlOk(['get', 'survey', 'example', '-o', 'jsonpath={.spec}']))).to.deep.equal(
          {
            target: { name: 'vega', position: { ascension: 279.23, declination: 38.78 } },
            band: 'visible',
            filters: { red: { exposureSeconds: 30 } },
            notBefore: '2030-01-02T03:04:05Z',
            storage: '20Gi',
            photons: 9007199254740991,
            instrumentSettings: { cooling: [true, { kelvin: 4 }] },
          },
        );
      } finally {
        await server.remove();
      }
    });
  });

  describe('with a production install', () => {
    it('gets no compiler and no formatter, and is told what the generator needs', async () => {
      // As the Dockerfile does.
      await terminal.run(`cd ${dir}/apps; npm ci --dry-run; npm prune --omit=dev`);
      expect(fs.readdirSync(join(dir, 'apps/node_modules')))
        .to.include('pizza-apiserver')
        .but.not.include('typescript')
        .and.not.include('prettier');
      expect(await terminal.run('node dist/src/main.js --version')).to.equal('0.1.0\n');
      expect(await terminal.run('npm run -s generate', { fails: true })).to.equal(
        'error: the generator needs typescript, which is not installed: run "npm install --save-dev typescript@6" in the project\n',
      );
    });
  });
});
