import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { dump, loadAll } from 'js-yaml';
import { inCheckout } from '../../../hack/checkout.js';
import { doctorCommand } from '../../../src/apiserver/commands/command-line.js';
import { Child, runOrThrow } from '../../../src/testing/programs/child.js';
import { tryObject } from '../deployment/dry-run.js';
import { useMountNamespaces } from '../deployment/installed/container.js';
import { runToEnd } from '../deployment/installed/kubelet.js';
import { prepareRelease } from '../deployment/installed/release.js';
import { complaintsOf } from '../deployment/installed/smoke.js';
import { eventually, plane, programs, useControlPlane, usePrograms } from '../support/index.js';
import { useScratchDirs } from '../support/scratch.js';

const CHART = inCheckout('artifacts/chart');
const API_SERVICES = '/apis/apiregistration.k8s.io/v1/apiservices';
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const MERGE_PATCH = { method: 'PATCH', headers: { 'content-type': 'application/merge-patch+json' } };

/** `fields` become strings, each with a description of about a kilobyte. */
function crdOf(plural, group, { versions = ['v1'], fields = ['colour'] } = {}) {
  const described = (name) => ({ type: 'string', description: `The “${name}” of it: <é>, \\ and "ü". `.repeat(24) });
  const properties = Object.fromEntries(fields.map((name) => [name, described(name)]));
  const schema = { openAPIV3Schema: { type: 'object', nullable: false, properties } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Cluster',
      names: { plural, kind: plural[0].toUpperCase() + plural.slice(1, -1) },
      versions: versions.map((name, index) => ({ name, served: true, storage: index === 0, schema })),
    },
  };
}
const manyFields = (count) => Array.from({ length: count }, (_, index) => `field${index}`);

describe('the chart for CRDs', function () {
  this.timeout(240_000);
  const paths = usePrograms(programs.helm);
  const scratch = useScratchDirs();
  function fileOf(text) {
    const file = join(scratch(), 'crds.yaml');
    writeFileSync(file, text);
    return file;
  }
  const KITES = crdOf('kites', 'chart.example.com');
  const template = (release, ...args) => [paths.helm, 'template', release, CHART, ...args];
  const render = async (...args) => loadAll(await runOrThrow(template(...args), {})).filter(Boolean);
  const given = (text) => ['--set-file', `crds.files.mine=${fileOf(text)}`];

  it('takes the CRDs out of a file as projects ship it', async () => {
    const [yoyos, tops] = [crdOf('yoyos', 'chart.example.com'), crdOf('tops', 'other.example.com')];
    const list = JSON.stringify({ kind: 'List', items: [{ ...yoyos, status: { storedVersions: ['v1'] } }, tops] });
    const text = `# a comment\n---\nkind: Namespace\n--- # kites\n${dump(KITES).replaceAll('\n', '\r\n')}---\r\n${list}\n---\n`;
    const copies = (await render('toys', ...given(text))).filter(
      ({ metadata }) => metadata.labels['app.kubernetes.io/component'] === 'crd',
    );
    expect(copies.map(({ data }) => JSON.parse(Object.values(data)[0]))).to.have.deep.members([KITES, yoyos, tops]);
  });

  for (const [what, args, message] of [
    ['a file with no CRD', () => given('kind: Namespace'), 'crds.files.mine holds no CRD'],
    ["a file's name in place of its text", () => ['--set', 'crds.files.mine=crds.yaml'], 'crds.files.mine: '],
    ['a file that is not YAML', () => given('a: [b'), 'crds.files.mine: error converting YAML'],
    ['a CRD twice', () => given(`${dump(KITES)}---\n${dump(KITES)}`), 'kites.chart.example.com is given twice'],
    ['a name that it cannot look up', () => ['--set', 'crds.names={a.b.c}'], 'the CRD a.b.c is neither in the cluster'],
    ['a group that it cannot look up', () => ['--set', 'crds.groups={b.c}'], 'a CRD of b.c is neither in the cluster'],
  ]) {
    it(`refuses ${what}`, async () => {
      const { code, stderr } = await new Child(template('toys', ...args())).ended;
      expect(stderr).to.include(message);
      expect(code).to.equal(1);
    });
  }

  it('shares no object, folder or label with the restaurant or another release, and has nothing of the restaurant', async () => {
    const options = [
      '--set',
      'backup.enabled=true,backup.claimName=b,monitoring.enabled=true,certManager.enabled=true',
    ];
    const [restaurant, toys, games] = await Promise.all([
      render('pizza-apiserver', ...options),
      ...['toys', 'games'].map((release) => render(release, ...options, ...given(dump(KITES)))),
    ]);
    const names = [...restaurant, ...toys, ...games].map(({ kind, metadata }) =>
      [kind, metadata.namespace, metadata.name].join(),
    );
    expect(new Set(names).size).to.equal(names.length);
    const text = JSON.stringify(toys);
    expect(text).to.include('"hostPath":{"path":"/var/lib/crd-apiserver-toys"');
    expect(text).to.include('job=\\"crd-apiserver\\",namespace=\\"crd-apiserver-toys\\"');
    expect(text).not.to.match(/restaurant|controller|"kind":"APIService","metadata"|name":"pizza-apiserver/);
  });

  describe('in a cluster', () => {
    useMountNamespaces();
    useControlPlane();
    const NAMESPACE = 'crd-apiserver-toys';
    const [NEW, LIVE] = ['new.chart.example.com', 'live.chart.example.com'];
    const YOYOS = crdOf('yoyos', LIVE);
    let release, local;

    const put = (name, ...crds) =>
      writeFileSync(join(release.dir, name), crds.map((crd) => dump(crd, { noRefs: true })).join('---\n'));
    const helm = (verb, args, options = {}) => release.run(`helm ${verb} toys artifacts/chart --wait ${args}`, options);
    const upgrade = (args = '') => helm('upgrade', `--reset-then-reuse-values ${args}`);
    const applyCrd = (crd) => plane.kubectl(['apply', '-f-'], { input: JSON.stringify(crd) });
    const apiService = (name) => plane.client.requestOk(`${API_SERVICES}/${name}`);
    async function doctor({ fails = false } = {}) {
      let output = '';
      const program = { name: 'pizza-apiserver', version: '0.0.0', resources: [] };
      const command = doctorCommand(program, { stdout: { write: (text) => (output += text) } });
      const running = command.parseAsync(['--kubeconfig', plane.admin.kubeconfig, '-n', NAMESPACE], { from: 'user' });
      expect(await running.then(() => false, Boolean), output).to.equal(fails);
      return output;
    }
    const ca = async () =>
      (await plane.client.requestOk(`/api/v1/namespaces/${NAMESPACE}/secrets/serving-certificate`)).data['ca.crt'];
    const served = (path) => eventually(() => plane.client.requestOk(path), { timeoutMs: 75_000 });

    before('install it from a file, a ConfigMap and a group', async () => {
      release = await prepareRelease(plane, paths.helm, NAMESPACE);
      await applyCrd(YOYOS);
      await eventually(() =>
        plane.client.requestOk(`/apis/${LIVE}/v1/yoyos`, {
          body: { apiVersion: `${LIVE}/v1`, kind: 'Yoyo', metadata: { name: 'red' } },
        }),
      );
      local = await eventually(async () => {
        const found = await apiService(`v1.${LIVE}`);
        expect(found.status.conditions).to.have.length(1);
        return found;
      });
      put('new.yaml', crdOf('kites', NEW, { versions: ['v1', 'v1beta1'] }));
      put('maps.yaml', crdOf('maps', NEW));
      await plane.kubectlOk(['create', 'namespace', NAMESPACE]);
      await plane.kubectlOk(['-n', NAMESPACE, 'create', 'configmap', 'maps', `--from-file=${release.dir}/maps.yaml`]);
      await helm(
        'install',
        `--set workload=StatefulSet,namespace.create=false --set-file crds.files.new=${release.dir}/new.yaml ` +
          `--set 'crds.configMaps={maps},crds.groups={${LIVE}}' --set backup.enabled=true,backup.claimName=backups`,
      );
    });
    after(async () => {
      if (!release) return;
      await release.close();
      await plane.client.request(`${CRDS}/${YOYOS.metadata.name}`, { method: 'DELETE' });
      await plane.client.request(`${API_SERVICES}?labelSelector=app.kubernetes.io/instance%3Dtoys`, {
        method: 'DELETE',
      });
    });

    it('serves a group that has no CRD at once', async () => {
      await served(`/apis/${NEW}/v1/maps`);
      await served(`/apis/${NEW}/v1beta1/kites`);
      const body = { apiVersion: `${NEW}/v1`, kind: 'Map', metadata: { name: 'world' } };
      await plane.client.requestOk(`/apis/${NEW}/v1/maps`, { body });
      expect(complaintsOf(release.node.pod)).to.deep.equal([]);
    });

    it('leaves a live group in etcd, which doctor says', async () => {
      expect(await apiService(`v1.${LIVE}`)).to.deep.equal(local);
      expect((await plane.client.requestOk(`/apis/${LIVE}/v1/yoyos`)).items).to.have.length(1);
      expect(await doctor())
        .to.include(`ok      groups: ${NEW} is served here`)
        .and.include(
          `ok      groups: ${LIVE} is in etcd, and waits to be moved\n        next: pizza-apiserver crd move-in ${LIVE}`,
        );
    });

    it("lets the server write its own APIServices and nobody else's", async () => {
      const as = await plane.users.serviceAccount(NAMESPACE, 'server');
      const patch = (name) =>
        plane.client.request(`${API_SERVICES}/${name}?dryRun=All`, { ...MERGE_PATCH, as, body: {} });
      expect([(await patch(`v1.${NEW}`)).status, (await patch('v1.apps')).status]).to.deep.equal([200, 403]);
    });

    it('has doctor name a move that was stopped', async () => {
      const command = [process.execPath, inCheckout('dist/main.js'), 'crd', 'move-in', LIVE, '--yes'];
      // It cannot get far without the server.
      release.service.freeze();
      const move = new Child([...command, `--kubeconfig=${plane.admin.kubeconfig}`]);
      await eventually(() => apiService(`v1.move.${LIVE}`));
      await move.stop('SIGKILL');
      await release.service.resume();
      expect(await doctor({ fails: true })).to.include(`FAULT   moves: a move of ${LIVE} is under way, or was stopped`);
    });

    it('keeps the caBundle fresh on the APIServices that a move has switched', async () => {
      await release.run(`pizza-apiserver crd move-in ${LIVE} --yes`);
      await plane.client.requestOk(`${API_SERVICES}/v1.${LIVE}`, {
        ...MERGE_PATCH,
        body: { spec: { caBundle: null } },
      });
      await eventually(async () => expect((await apiService(`v1.${LIVE}`)).spec.caBundle).to.equal(await ca()));
    });

    it('keeps the group when its CRD is applied again, and doctor names one that is newer', async () => {
      expect((await applyCrd(crdOf('yoyos', LIVE, { fields: ['colour', 'weight'] }))).code).to.equal(0);
      expect(await doctor({ fails: true })).to.match(
        /FAULT +groups: the cluster's CRD yoyos\S+ differs.* lacks \.weight\n.*helm upgrade toys/,
      );
      await served(`/apis/${LIVE}/v1/yoyos/red`);
      expect(await plane.kubectlOk(['api-resources', '-o=name', `--api-group=${LIVE}`])).to.equal(`yoyos.${LIVE}`);
      expect(await plane.kubectlOk(['explain', 'yoyos.colour'])).to.include('FIELD: colour <string>');
      expect((await plane.client.requestOk('/openapi/v2')).paths).to.include.keys(
        `/apis/${LIVE}/v1/yoyos`,
        '/api/v1/pods',
      );
    });

    it('refuses a CRD with a version that the server lacks, and doctor names one that gets past', async () => {
      const newer = crdOf('yoyos', LIVE, { versions: ['v1', 'v2'], fields: ['colour', 'weight'] });
      const tryIt = () => plane.kubectl(['apply', '--dry-run=server', '-f-'], { input: JSON.stringify(newer) });
      await eventually(async () =>
        expect((await tryIt()).stderr).to.include(`${LIVE} has moved out of etcd to a server that does not have v2`),
      );

      await plane.kubectlOk(['delete', 'validatingadmissionpolicybinding', NAMESPACE]);
      await eventually(async () => expect((await applyCrd(newer)).code).to.equal(0));
      await eventually(() => apiService(`v2.${LIVE}`));
      expect(await doctor({ fails: true })).to.match(
        /FAULT +moves: .* has brought back v2\.live.*\n.*crd move-in live/,
      );
    });

    it('restarts the pod with newer CRDs, and adds and removes APIServices to match', async () => {
      put('new.yaml', crdOf('kites', NEW, { versions: ['v1', 'v2'] }));
      const { uid } = (await apiService(`v1.${LIVE}`)).metadata;
      await upgrade(`--set-file crds.files.new=${release.dir}/new.yaml`);
      expect(release.node.starts).to.equal(2);
      await served(`/apis/${NEW}/v2/kites`);
      await eventually(async () =>
        expect((await plane.client.request(`${API_SERVICES}/v1beta1.${NEW}`)).status).to.equal(404),
      );
      expect((await apiService(`v1.${LIVE}`)).metadata.uid).to.equal(uid);
    });

    it("serves the version that had got past, by doctor's cure", async () => {
      await release.run(`pizza-apiserver crd move-in ${LIVE} --yes`);
      await served(`/apis/${LIVE}/v2/yoyos/red`);
      expect(await doctor()).to.include(`ok      groups: ${LIVE} is served here`);
    });

    it('keeps the definition through an upgrade once the CRD is deleted', async () => {
      await plane.kubectlOk(['delete', 'crd', YOYOS.metadata.name]);
      await upgrade();
      expect(release.node.starts, 'the same CRDs restart nothing').to.equal(2);
    });

    it('backs up the objects of every group', async () => {
      const cronJob = await plane.client.requestOk(`/apis/batch/v1/namespaces/${NAMESPACE}/cronjobs/backup`);
      const { metadata, spec } = cronJob.spec.jobTemplate.spec.template;
      const body = { metadata: { ...metadata, name: 'backup-1-aaaaa' }, spec };
      const pod = await plane.client.requestOk(`/api/v1/namespaces/${NAMESPACE}/pods`, { body });
      expect(await runToEnd(plane.client, pod, release.dir)).to.include('2 objects');
    });

    it('has doctor name a CRD that the server lacks, and one that it would refuse', async () => {
      const tops = crdOf('tops', LIVE);
      await applyCrd(tops);
      expect(await doctor({ fails: true })).to.include(`FAULT   groups: the server lacks the CRD tops.${LIVE}`);
      await plane.kubectlOk(['delete', 'crd', tops.metadata.name]);

      const path = `/api/v1/namespaces/${NAMESPACE}/configmaps/maps`;
      const setBad = (text) => plane.client.requestOk(path, { ...MERGE_PATCH, body: { data: { 'bad.yaml': text } } });
      await setBad(dump({ ...tops, spec: { ...tops.spec, scope: 'Everywhere' } }));
      expect(await doctor({ fails: true })).to.match(/FAULT +crds: bad\.yaml: .*spec\.scope.*\n.*helm rollback/);
      await setBad(null);
    });

    // Near the end, since every start of the program would pay for them.
    it('serves CRDs that are larger than a ConfigMap, and still the one that was deleted', async () => {
      const huge = crdOf('globes', NEW, { fields: manyFields(1100) });
      expect(Buffer.byteLength(JSON.stringify(huge))).to.be.above(1.1 * 2 ** 20);
      put('huge.yaml', huge);
      const data = { 'charts.yaml': dump(crdOf('charts', NEW, { fields: manyFields(650) })) };
      await plane.client.requestOk(`/api/v1/namespaces/${NAMESPACE}/configmaps/maps`, {
        ...MERGE_PATCH,
        body: { data },
      });
      await upgrade(`--set-file crds.files.huge=${release.dir}/huge.yaml`);
      expect(release.node.starts).to.equal(3);

      await served(`/apis/${NEW}/v1/charts`);
      await served(`/apis/${LIVE}/v2/yoyos/red`);
      const fields = { field0: 'a', field1099: 'z' };
      const body = { apiVersion: `${NEW}/v1`, kind: 'Globe', metadata: { name: 'earth' }, ...fields };
      expect(await plane.client.requestOk(`/apis/${NEW}/v1/globes`, { body })).to.include(fields);
      const weighed = { ...MERGE_PATCH, body: { weight: 'light' } };
      expect(await plane.client.requestOk(`/apis/${LIVE}/v2/yoyos/red`, weighed)).to.include({ weight: 'light' });

      const values = `'workload=StatefulSet,crds.names={globes.${NEW}}'`;
      const byName = `--dry-run=server --set ${values} --show-only templates/crds/definitions.yaml`;
      const halves = loadAll(await release.run(`helm template toys artifacts/chart ${byName}`));
      expect(JSON.parse(halves.flatMap(({ data }) => Object.values(data)).join(''))).to.deep.equal(huge);
    });

    it('refuses an upgrade that has forgotten the CRDs', async () => {
      expect(await helm('upgrade', '', { fails: true })).to.include(`would replace ${NAMESPACE} with pizza-apiserver`);
    });

    it("passes the Service's order to cert-manager on to the APIServices", async () => {
      const [service] = (await render('toys', '--set', 'certManager.enabled=true', ...given(dump(KITES)))).filter(
        ({ kind }) => kind === 'Service',
      );
      const key = 'cert-manager.io/inject-ca-from';
      const annotations = { [key]: service.metadata.annotations[key] };
      await plane.client.requestOk(`/api/v1/namespaces/${NAMESPACE}/services/api`, {
        ...MERGE_PATCH,
        body: { metadata: { annotations } },
      });
      // An upgrade to cert-manager would start a new pod. Any change to an APIService has this one look again.
      await plane.kubectlOk(['annotate', 'apiservice', `v1.${NEW}`, 'touched=yes']);
      await eventually(async () =>
        expect((await apiService(`v1.${LIVE}`)).metadata.annotations).to.include({
          [key]: `${NAMESPACE}/serving-certificate`,
        }),
      );
    });

    it('passes a dry run on PostgreSQL, with backups and a conversion Secret', async () => {
      const values = `workload=Deployment,storage.type=postgres,backup.enabled=true,backup.claimName=b,crds.conversionSecrets={default/hook}`;
      for (const object of await render('toys', '--set', `${values},namespace.create=false`, ...given(dump(KITES)))) {
        if (object.kind !== 'Service') await tryObject(plane.client, object);
      }
    });

    it("leaves no APIService when it is uninstalled, but keeps a group's for as long as a CRD would bring it back empty", async () => {
      await applyCrd(crdOf('yoyos', LIVE, { versions: ['v1', 'v2'], fields: ['colour', 'weight'] }));
      // The server looks each minute, and at any change to an APIService.
      await plane.kubectlOk(['annotate', '--overwrite', 'apiservice', `v1.${NEW}`, 'touched=again']);
      const ownersOf = async (name) => (await apiService(name)).metadata.ownerReferences.map(({ kind }) => kind);
      await eventually(async () =>
        expect(await ownersOf(`v1.${LIVE}`)).to.deep.equal(['ClusterRole', 'CustomResourceDefinition']),
      );
      const collector = await plane.startControllerManager();
      await release.run('helm uninstall toys --wait');
      await eventually(async () => {
        expect((await plane.client.request(`${API_SERVICES}/v1.${NEW}`)).status).to.equal(404);
        expect(await ownersOf(`v1.${LIVE}`)).to.deep.equal(['CustomResourceDefinition']);
        expect(await doctor({ fails: true })).to.include(`v1.${LIVE} has outlived its server`);
      });
      await plane.kubectlOk(['delete', 'crd', YOYOS.metadata.name]);
      await eventually(async () =>
        expect((await plane.client.request(`${API_SERVICES}/v1.${LIVE}`)).status).to.equal(404),
      );
      await eventually(async () =>
        expect((await plane.client.request(`${API_SERVICES}/v2.${LIVE}`)).status).to.equal(404),
      );
      await collector.kill();
      const { items } = await plane.client.requestOk(API_SERVICES);
      expect(items.filter(({ spec }) => [NEW, LIVE].includes(spec.group))).to.deep.equal([]);
      await plane.client.requestOk(`/api/v1/namespaces/${NAMESPACE}/configmaps/${YOYOS.metadata.name}`);
    });
  });
});
