import { expect } from 'chai';
import { execFileSync, spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load, loadAll, YAML11_SCHEMA } from 'js-yaml';
import { inCheckout } from '../../hack/checkout.js';
import { projectNames } from '../../src/scaffold/project-names.js';
import { programs } from '../../src/testing/programs/catalog.js';
import { runOrThrow } from '../../src/testing/programs/child.js';
import { usePrograms } from '../e2e/support/programs.js';

const GOOD = { name: 'lamps', group: 'lamps.example.com', version: 'v1', kind: 'Lamp' };

describe("a project's names", () => {
  it('give the plural', () => {
    expect(projectNames({ ...GOOD, kind: 'PowerSupply' }).plural).to.equal('powersupplies');
  });

  for (const [bad, complaint] of [
    [{ name: 'My Lamps' }, 'choose another with --name'],
    [{ name: 'a'.repeat(53) }, '52 characters at most'],
    [{ name: '3d' }, 'must start with a letter'],
    [{ name: 'kube-system' }, "the cluster's"],
    [{ name: 'pizza-apiserver' }, "the library's own"],
    [{ group: 'lamps' }, 'must hold a dot'],
    [{ group: 'a.b */ x' }, '--group "a.b */ x" cannot be used'],
    [{ group: 'networking.k8s.io' }, 'kube-apiserver serves itself'],
    [{ version: '../v1' }, "is not a version's name"],
    [{ kind: 'lamp' }, 'must be a capital'],
    [{ kind: 'Lamp;' }, 'must be a capital'],
    [{ kind: 'HubObject' }, 'a type of the library'],
    [{ kind: 'List' }, 'kubectl takes for its own'],
  ]) {
    it(`cannot be ${JSON.stringify(bad)}`, () => {
      expect(() => projectNames({ ...GOOD, ...bad })).to.throw(complaint);
    });
  }
});

describe('a project made from a checkout', function () {
  this.timeout(120_000);
  let dir, project;
  const run = (cwd, ...args) =>
    spawnSync(process.execPath, [inCheckout('dist/main.js'), ...args], { cwd, encoding: 'utf8' });
  const init = (folder) =>
    run(dir, 'init', folder, '--group=custom.metrics.k8s.io', '--api-version=v1beta2', '--kind=Lamp', '--name=on');
  const valuesOf = () => load(readFileSync(join(project, 'deployment/api.yaml'), 'utf8')).api;

  before(() => {
    dir = mkdtempSync(join(tmpdir(), 'init-'));
    project = join(dir, "Ann's lamps");
    mkdirSync(join(project, '.git'), { recursive: true });
    expect(init(project)).to.include({ status: 0, stderr: '' });
  });
  after(() => rmSync(dir, { recursive: true }));

  it('holds the built library as a tarball, and no link to the checkout', () => {
    const { dependencies } = JSON.parse(readFileSync(join(project, 'package.json'), 'utf8'));
    const tarball = join(project, dependencies['pizza-apiserver'].replace('file:', ''));
    expect(execFileSync('tar', ['tzf', tarball], { encoding: 'utf8' })).to.contain('package/dist/apiserver/index.d.ts');
    expect(existsSync(join(project, 'node_modules'))).to.equal(false);
  });

  it('may serve a group under k8s.io that is meant for aggregated servers, in the version that it needs', () => {
    expect(valuesOf().apiServices).to.deep.equal(['v1beta2.custom.metrics.k8s.io']);
    expect(readdirSync(join(project, 'src/apis'))).to.deep.equal(['generated', 'v1beta2']);
  });

  it('does not take the place of a file', () => {
    writeFileSync(join(dir, 'note'), '');
    expect(init('note').stderr).to.equal('error: note is a file, not a folder\n');
  });

  it('is not written over', () => {
    expect(init(project).stderr).to.match(/^error: .* is not empty: it holds /);
  });

  describe('with Helm', () => {
    const paths = usePrograms(programs.helm);

    it('gets all that the restaurant does from the chart, under its own names', async () => {
      const render = async (...args) => {
        const every = ['--set', 'monitoring.enabled=true,certManager.enabled=true,networkPolicy.enabled=true'];
        const text = await runOrThrow(
          [paths.helm, 'template', 'it', inCheckout('artifacts/chart'), ...every, ...args],
          {},
        );
        return loadAll(text, { schema: YAML11_SCHEMA }).filter(Boolean);
      };
      const names = (objects) => objects.map(({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`);
      for (const workload of ['DaemonSet', 'StatefulSet']) {
        const variant = ['--set', `workload=${workload}`];
        const own = await render(
          ...['api', 'values'].flatMap((file) => ['-f', join(project, `deployment/${file}.yaml`)]),
          ...variant,
        );
        const expected = names(await render(...variant)).filter((name) => !name.endsWith(':everyone'));
        expect(names(own)).to.have.members(expected.map((name) => name.replaceAll('pizza-apiserver', 'on')));
        const text = JSON.stringify(own);
        expect(text).to.include('"image":"on:0.1.0"').and.include('"name":"ON_STORAGE"').and.include('"lamps/status"');
        expect(text.replaceAll('/var/lib/pizza-apiserver', '')).not.to.match(/pizza|restaurant/i);
      }
    });
  });

  it('is told the file and line of a mistake in its types, and keeps what was generated', () => {
    mkdirSync(join(project, 'node_modules'));
    symlinkSync(inCheckout(), join(project, 'node_modules/pizza-apiserver'));
    const types = join(project, 'src/apis/v1beta2/types.ts');
    writeFileSync(types, readFileSync(types, 'utf8').replace('@minimum', '@minimun'));

    const { status, stderr } = run(project, 'generate');
    expect(status).to.equal(1);
    expect(stderr).to.match(/^src\/apis\/v1beta2\/types\.ts:\d+.*minimun/);
    expect(readdirSync(join(project, 'src/apis/generated'))).to.include('index.ts');
  });

  it('is told what to install when its compiler is of another major version', () => {
    const compiler = join(project, 'node_modules/typescript');
    mkdirSync(compiler, { recursive: true });
    writeFileSync(join(compiler, 'index.js'), "exports.version = '7.0.1';");
    const { status, stderr } = run(project, 'generate');
    rmSync(compiler, { recursive: true });
    expect({ status, stderr }).to.deep.equal({
      status: 1,
      stderr:
        'error: the generator needs typescript 6, and found 7.0.1: run "npm install --save-dev typescript@6" in the project\n',
    });
  });
});
