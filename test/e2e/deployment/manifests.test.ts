import { appendFileSync, cpSync, readdirSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { loadAll } from 'js-yaml';
import { inCheckout } from '../../../hack/checkout.js';
import { scheme } from '../../../src/restaurant/apis/generated/index.js';
import { servedVersions } from '../../../src/testing/control-plane/api-services.js';
import { apply } from '../../../src/testing/control-plane/apply.js';
import { Child, runOrThrow } from '../../../src/testing/programs/child.js';
import { postgres, usePostgres } from '../../support/postgres.js';
import {
  eventually,
  freshNamespace,
  plane as sharedPlane,
  programs,
  server,
  useCluster,
  usePrograms,
} from '../support/index.js';
import { GROUP } from '../support/restaurant.js';
import { useScratchDirs } from '../support/scratch.js';
import { tryObject } from './dry-run.js';
import { cluster, useOwnCluster } from './installed/own-cluster.js';
import { removeInstalled } from './installed/removal.js';

const NAME = 'pizza-apiserver';
const CONTROLLER = 'pizza-apiserver-controller';
const CHART = inCheckout('artifacts/chart');
const BACKUP = 'backup.enabled=true,backup.claimName=backups';
const OLD_BACKUP = inCheckout('test/fixtures/formats/v1/store.backup');
const KEYS = `--encryption-provider-config=${inCheckout('test/fixtures/encryption.yaml')}`;
const DEPLOYMENT = 'workload=Deployment,storage.type=postgres';
const EVERY_OPTION = [
  BACKUP,
  'certManager.enabled=true,monitoring.enabled=true,monitoring.labels.release=prometheus',
  'image.repository=mine,image.tag=v2,image.pullSecrets={login},nodeSelector.oven=hot,tolerations[0].operator=Exists',
  'controller.replicas=2,controller.extraArgs={--bake-time=1m}',
  'extraArgs={--v=2},extraEnv[0].name=TZ,extraEnv[0].value=UTC,extraVolumes[0].name=keys',
  'extraVolumes[0].secret.secretName=keys,extraVolumeMounts[0].name=keys,extraVolumeMounts[0].mountPath=/etc/keys',
].join();

// `level` is the strictest Pod Security level that admits the pods.
const VARIANTS = [
  { folder: 'deployment', values: 'workload=DaemonSet', level: 'privileged' },
  { folder: 'variants/daemonset-postgres', values: 'storage.type=postgres', level: 'restricted' },
  { folder: 'variants/statefulset-level', values: 'workload=StatefulSet', level: 'restricted' },
  { folder: 'variants/deployment-postgres', values: DEPLOYMENT, level: 'restricted' },
];

const ofKind = (objects, kind) => objects.filter((object) => object.kind === kind);
const named = (objects, name) => objects.filter(({ metadata }) => metadata.name === name);
const workloadOf = (objects, name = NAME) => named(objects, name).find(({ apiVersion }) => apiVersion === 'apps/v1');
const backupPodOf = (objects) => ofKind(objects, 'CronJob')[0]?.spec.jobTemplate.spec.template;

/** The pods that the workloads would make: the server's, the controller's and, if there is one, the backup's. */
function podsOf(objects) {
  const { template, volumeClaimTemplates = [] } = workloadOf(objects).spec;
  const claims = volumeClaimTemplates.map(({ metadata: { name } }) => ({
    name,
    persistentVolumeClaim: { claimName: `${name}-${NAME}-0` },
  }));
  const serverPod = { ...template, spec: { ...template.spec, volumes: [...claims, ...(template.spec.volumes ?? [])] } };
  return [serverPod, workloadOf(objects, CONTROLLER).spec.template, backupPodOf(objects)]
    .filter(Boolean)
    .map(({ metadata, spec }) => ({ metadata: { ...metadata, name: 'pod' }, spec }));
}

describe('the manifests', function () {
  this.timeout(120_000);
  const paths = usePrograms(programs.helm);
  const scratch = useScratchDirs();
  const template = (values) => [paths.helm, 'template', NAME, CHART, '--set', values];
  const render = async (values) => loadAll(await runOrThrow(template(values), {}));

  it('pass helm lint', async () => {
    const lint = [paths.helm, 'lint', '--strict', CHART, '--set', EVERY_OPTION];
    expect(await runOrThrow(lint, {})).to.include('0 chart(s) failed');
  });

  it('are what the chart renders', () => runOrThrow([inCheckout('hack/verify-manifests')], {}));

  it('are stale when a file is edited, missing or left over', async () => {
    const copy = scratch();
    cpSync(inCheckout('artifacts'), copy, { recursive: true });
    const files = ['deployment/service.yaml', 'deployment/old.yaml', 'variants/statefulset-level/workload.yaml'];
    const [edited, leftOver, missing] = files.map((file) => join(copy, file));
    for (const file of [edited, leftOver]) appendFileSync(file, '# edited\n');
    rmSync(missing);
    const { code, stderr } = await new Child([inCheckout('hack/verify-manifests'), copy]).ended;
    expect(code).to.equal(1);
    expect(stderr.match(/^.*(?= is stale)/gm)).to.have.members([edited, leftOver, missing]);
  });

  for (const [what, values, field] of [
    ['level with several replicas', 'workload=StatefulSet,replicas=2', '/replicas'],
    ['replicas of a DaemonSet', 'storage.type=postgres,replicas=2', '/replicas'],
    ['a Deployment on level', 'workload=Deployment', '/storage/type'],
    ['a StatefulSet on PostgreSQL', 'workload=StatefulSet,storage.type=postgres', '/storage/type'],
    ['backups with nowhere to go', 'backup.enabled=true', '/backup/claimName'],
    ["the kubelet's port on the host", 'hostNetwork.enabled=true,hostNetwork.port=10250', '/hostNetwork/port'],
    ['a port that needs root', 'port=443', '/port'],
    ["handing one of the host's top folders to the server", 'storage.level.hostPath=/var', '/storage/level/hostPath'],
    ['a controller with no pod', 'controller.replicas=0', '/controller/replicas'],
    ['a misspelt value', 'replica=2', 'replica'],
  ]) {
    it(`refuse ${what}`, async () => {
      const { code, stderr } = await new Child(template(values)).ended;
      expect(code).to.equal(1);
      expect(stderr).to.include('schema').and.include(`'${field}'`);
    });
  }

  it('register each version that the server has, and never skip TLS verification', async () => {
    const service = { namespace: NAME, name: 'api', port: 443 };
    expect(ofKind(await render(DEPLOYMENT), 'APIService').map(({ spec }) => spec)).to.have.deep.members(
      servedVersions(scheme).map(({ group, version, priority }) => {
        return { group, version, versionPriority: priority, groupPriorityMinimum: 1000, service };
      }),
    );
  });

  it('let viewers read, and editors and admins write orders and pizzas too', async () => {
    const roles = ofKind(await render(DEPLOYMENT), 'ClusterRole');
    const rulesOf = (role) =>
      roles
        .filter(({ metadata }) => metadata.labels[`rbac.authorization.k8s.io/aggregate-to-${role}`] === 'true')
        .flatMap(({ rules }) => rules);
    const rule = (resources, verbs) => ({ apiGroups: [GROUP], resources, verbs });
    const read = rule(
      ['orders', 'orders/log', 'orders/status', 'pizzas', 'pizzas/status', 'toppings', 'toppings/status'],
      ['get', 'list', 'watch'],
    );
    const write = rule(['orders', 'pizzas'], ['create', 'update', 'patch', 'delete', 'deletecollection']);
    const edit = [read, write, rule(['pizzaquotes'], ['create'])];
    expect(['view', 'edit', 'admin'].map(rulesOf)).to.deep.equal([[read], edit, edit]);
  });

  it('grant the controller what it needs, and no more', async () => {
    const objects = await render(DEPLOYMENT);
    const grants = objects
      .filter(({ subjects }) => subjects?.some(({ name }) => name === 'controller'))
      .flatMap(({ kind, roleRef }) =>
        named(ofKind(objects, roleRef.kind), roleRef.name)[0].rules.map(
          ({ apiGroups, resources, resourceNames = ['*'], verbs }) =>
            `${kind}: ${verbs} ${resources} ${resourceNames} in "${apiGroups}"`,
        ),
      );
    expect(grants).to.have.members([
      `ClusterRoleBinding: get,list,watch orders,pizzas,toppings * in "${GROUP}"`,
      `ClusterRoleBinding: update,patch orders/status,pizzas/status * in "${GROUP}"`,
      `ClusterRoleBinding: delete orders * in "${GROUP}"`,
      'ClusterRoleBinding: create,patch events * in ""',
      'RoleBinding: create leases * in "coordination.k8s.io"',
      `RoleBinding: get,update leases ${CONTROLLER} in "coordination.k8s.io"`,
    ]);
  });

  it("keep other pods out of the server's Service, budget and workload, and the server's out of the controller's", async () => {
    const objects = await render(`${DEPLOYMENT},${BACKUP}`);
    const selected = ({ spec: { selector } }) =>
      podsOf(objects)
        .map(({ metadata }) => metadata.labels)
        .filter((labels) => Object.entries(selector.matchLabels ?? selector).every(([key, is]) => labels[key] === is))
        .map((labels) => labels['app.kubernetes.io/component']);
    const ofServer = [...ofKind(objects, 'Service'), ...ofKind(objects, 'PodDisruptionBudget'), workloadOf(objects)];
    expect(ofServer.map(selected)).to.deep.equal([['server'], ['server'], ['server']]);
    expect(selected(workloadOf(objects, CONTROLLER))).to.deep.equal(['controller']);
  });

  it('leave the controller and its permissions out when asked', async () => {
    const [usual, without] = await Promise.all(['true', 'false'].map((is) => render(`controller.enabled=${is}`)));
    expect(without).to.deep.equal(usual.filter(({ metadata }) => !metadata.name.endsWith('controller')));
    expect(usual.length - without.length).to.equal(6);
  });

  it("start the new pod first, unless the old one holds the store's lock or the host's port", async () => {
    const surgeOf = async (values) => workloadOf(await render(values)).spec.updateStrategy.rollingUpdate.maxSurge;
    const cases = ['storage.type=postgres', 'storage.type=level', 'storage.type=postgres,hostNetwork.enabled=true'];
    expect(await Promise.all(cases.map(surgeOf))).to.deep.equal([1, 0, 0]);
  });

  it('give the heap half of the memory limit', async () => {
    const [{ env, resources }] = podsOf(await render('resources.memoryLimitMiB=4096'))[0].spec.containers;
    expect(resources.limits).to.deep.equal({ memory: '4096Mi' });
    expect(env).to.deep.include({ name: 'NODE_OPTIONS', value: '--max-old-space-size=2048' });
  });

  describe('beside a running server', () => {
    useCluster();
    usePostgres();
    const main = (args, env = {}) =>
      runOrThrow([process.execPath, inCheckout('dist/main.js'), ...args], { env: { ...process.env, ...env } });

    let namespace, jobAccount, own;
    const renderJob = (values) => render(`${BACKUP},namespace.name=${namespace},${values}`);

    /** A server that records its store in a new namespace, where the job has the rights that the chart gives it. */
    async function serveRecorded(storage) {
      namespace = await freshNamespace();
      jobAccount = await sharedPlane.users.serviceAccount(namespace, 'backup');
      const objects = await renderJob(DEPLOYMENT);
      const rights = named(objects, 'backup').filter(({ kind }) => kind.startsWith('Role'));
      for (const object of [...rights, ...named(ofKind(objects, 'ConfigMap'), 'store')]) {
        await apply(sharedPlane.client, object);
      }
      await startOwn(storage);
      await eventually(async () => expect(await recordOf()).to.have.property('id'));
    }
    const recordOf = async () =>
      (await sharedPlane.client.requestOk(`/api/v1/namespaces/${namespace}/configmaps/store`, { as: jobAccount })).data;

    async function startOwn(storage) {
      const args = [`--storage=${storage}`, `--store-record=${namespace}/store`, `--cert-dir=${scratch()}`];
      args.push('--bind-address=127.0.0.1', '--secure-port=0', `--kubeconfig=${sharedPlane.admin.kubeconfig}`);
      args.push(KEYS);
      own = new Child([process.execPath, inCheckout('dist/main.js'), 'serve', ...args]);
      await eventually(() => expect(own.stderr).to.include('"serving"'));
    }
    afterEach(() => own?.stop('SIGKILL'));

    /** Runs the job's containers in turn. `places` maps the pod's paths, and `url` is the Secret's. */
    async function runBackupJob(values, places, url?) {
      const { initContainers, containers } = backupPodOf(await renderJob(values)).spec;
      const podName = 'backup-3-ccccc';
      const local = (text) =>
        Object.entries({ ...places, '$(POD_NAME)': podName }).reduce((all, [from, to]) => all.replace(from, to), text);
      for (const { args, env = [] } of [...initContainers, ...containers]) {
        const variables = env.map(({ name, value, valueFrom }) => [
          name,
          valueFrom?.secretKeyRef ? url : local(value ?? podName),
        ]);
        const asAccount = { PIZZA_APISERVER_KUBECONFIG: jobAccount.kubeconfig };
        await main(args.map(local), { ...Object.fromEntries(variables), ...asAccount });
      }
      return join(places['/backups'], `${podName}.backup`);
    }

    it('alert only on metrics that it has', async () => {
      const [{ spec }] = ofKind(await render('monitoring.enabled=true'), 'PrometheusRule');
      const used = spec.groups.flatMap(({ rules }) => rules.flatMap(({ expr }) => expr.match(/\w+(?={)/g)));
      const served = (await server.client.request('/metrics')).text.match(/(?<=^# TYPE )\w+/gm);
      // Prometheus makes `up` itself.
      expect(used.filter((name) => !served.includes(name))).to.deep.equal(['up']);
      expect(used).to.include('apiserver_serving_certificate_expiration_timestamp_seconds');
    });

    it('back up the level store that it has locked, and keep only the newest backups', async () => {
      const backups = scratch();
      ['notes.txt', 'backup-1-aaaaa.backup', 'backup-2-bbbbb.backup'].forEach((name, seconds) => {
        cpSync(OLD_BACKUP, join(backups, name));
        utimesSync(join(backups, name), seconds, seconds);
      });
      const store = scratch();
      await serveRecorded(`level:${store}`);
      const places = { '/backups': backups, '/var/lib/pizza-apiserver/store': store };
      await main(['store', 'verify', await runBackupJob('backup.keep=2', places)]);
      expect(readdirSync(backups)).to.have.members(['notes.txt', 'backup-2-bbbbb.backup', 'backup-3-ccccc.backup']);
    });

    it("back up PostgreSQL with the Secret's URL and password, and touch no backup once it is lost", async () => {
      const [backups, secret, database] = [scratch(), scratch(), await postgres.createDatabase()];
      await main(['store', 'restore', OLD_BACKUP, '--yes', `--storage=${database}`]);
      await serveRecorded(database);
      expect(await recordOf()).to.include({ holdsObjects: 'true' });
      writeFileSync(join(secret, 'password'), postgres.password);
      const url = Object.assign(new URL(database), { password: '' }).href;
      const runJob = () =>
        runBackupJob(`${DEPLOYMENT},backup.keep=1`, { '/backups': backups, '/etc/database': secret }, url);
      const good = join(backups, 'backup-1-aaaaa.backup');
      renameSync(await runJob(), good);

      await own.stop();
      const name = new URL(database).pathname.slice(1);
      await postgres.query(`DROP DATABASE "${name}" WITH (FORCE)`);
      await postgres.query(`CREATE DATABASE "${name}" OWNER ${new URL(database).username}`);
      await startOwn(database);
      expect(await runJob().catch(({ message }) => message)).to.include('is another store, or one that was emptied');
      expect(readdirSync(backups)).to.deep.equal(['backup-1-aaaaa.backup']);
      expect(await main(['store', 'verify', good, KEYS])).to.include('is sound: 3 objects');
    });
  });

  describe('on a control plane', () => {
    useOwnCluster();
    let plane, cache;

    async function kubectl(args) {
      const { code, stdout, stderr } = await plane.kubectl(args);
      expect(code, stderr).to.equal(0);
      return stdout;
    }
    const helm = (...args) =>
      runOrThrow([paths.helm, ...args], {
        env: { ...process.env, KUBECONFIG: plane.admin.kubeconfig, KUBECACHEDIR: cache },
      });
    const dryRun = (objects) => Promise.all(objects.map((object) => tryObject(plane.client, object)));
    const tryPod = (pod, level) => plane.client.request(`/api/v1/namespaces/${level}/pods?dryRun=All`, { body: pod });

    async function expectStrictestLevel(objects, level) {
      expect(ofKind(objects, 'Namespace')[0].metadata.labels['pod-security.kubernetes.io/enforce']).to.equal(level);
      const pods = podsOf(objects);
      for (const { status, text } of await Promise.all(pods.map((pod) => tryPod(pod, level)))) {
        expect(status, text).to.equal(201);
      }
      if (level === 'restricted') return;
      expect((await tryPod(pods[0], 'baseline')).body.message).to.match(
        /violates PodSecurity "baseline:latest": (hostPath volumes|host namespaces)/,
      );
    }

    /** The operators are not here. These stand-ins let their kinds through, and check only the metadata. */
    function standIn([group, kind]) {
      const plural = `${kind.toLowerCase()}s`;
      const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
      const versions = [{ name: 'v1', served: true, storage: true, schema }];
      const spec = { group, scope: 'Namespaced', names: { kind, plural }, versions };
      const body = { metadata: { name: `${plural}.${group}` }, spec };
      return plane.client.requestOk('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', { body });
    }

    before('add the stand-ins, and a namespace for each level', async () => {
      [plane, cache] = [cluster.plane, scratch()];
      await Promise.all(['Certificate', 'Issuer'].map((kind) => standIn(['cert-manager.io', kind])));
      await Promise.all(
        ['ServiceMonitor', 'PodMonitor', 'PrometheusRule'].map((kind) => standIn(['monitoring.coreos.com', kind])),
      );
      for (const name of ['privileged', 'baseline', 'restricted']) {
        const labels = { 'pod-security.kubernetes.io/enforce': name };
        await plane.client.requestOk('/api/v1/namespaces', { body: { metadata: { name, labels } } });
        for (const account of ['server', 'controller', 'backup', 'default']) {
          const body = { metadata: { name: account } };
          await plane.client.requestOk(`/api/v1/namespaces/${name}/serviceaccounts`, { body });
        }
      }
    });
    after(() => plane && removeInstalled(cluster));

    const NAMESPACE = `/api/v1/namespaces/${NAME}`;
    const FILLED_BY_SERVERS = {
      [`${NAMESPACE}/secrets/serving-certificate`]: { data: { 'ca.crt': btoa('bundle') } },
      [`${NAMESPACE}/configmaps/store`]: { data: { id: 'recorded' } },
      [`/apis/apiregistration.k8s.io/v1/apiservices/v1beta1.${GROUP}`]: { spec: { caBundle: btoa('bundle') } },
    };

    async function expectKeptBy(reapply) {
      const headers = { 'content-type': 'application/merge-patch+json' };
      const filled = Object.entries(FILLED_BY_SERVERS);
      for (const [path, body] of filled) await plane.client.requestOk(path, { method: 'PATCH', headers, body });
      await reapply();
      const [secret, record, apiService] = await Promise.all(filled.map(([path]) => plane.client.requestOk(path)));
      expect([secret.data, record.data, apiService.spec.caBundle]).to.deep.equal([
        { 'ca.crt': btoa('bundle') },
        { id: 'recorded' },
        btoa('bundle'),
      ]);
    }

    it('keep what the servers filled in through a Helm upgrade, and the record through an uninstall', async () => {
      await helm('install', NAME, CHART);
      await expectKeptBy(() => helm('upgrade', NAME, CHART, '--set', 'storage.type=postgres'));
      await helm('uninstall', NAME);
      expect((await plane.client.requestOk(NAMESPACE)).status.phase).to.equal('Active');
      expect((await plane.client.requestOk(`${NAMESPACE}/configmaps/store`)).data).to.deep.equal({ id: 'recorded' });
    });

    describe('once applied with kubectl', () => {
      const apply = () => kubectl(['apply', '-k', inCheckout('artifacts/deployment')]);
      before('apply the default', async () => {
        await apply();
        // Admission learns of the priority class a moment later.
        const [pod] = podsOf(await render('workload=DaemonSet'));
        await eventually(async () => expect((await tryPod(pod, 'privileged')).status).to.equal(201));
      });

      it('keep what the servers filled in when they are applied again', () => expectKeptBy(apply));

      it("let the server write its own Secret, ConfigMap and APIServices and nobody else's, and read params", async () => {
        async function may([verb, resource, name, group = '']) {
          const resourceAttributes = { verb, resource, name, group, namespace: group ? undefined : NAME };
          const body = { spec: { user: `system:serviceaccount:${NAME}:server`, resourceAttributes } };
          const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
          return (await plane.client.requestOk(path, { body })).status.allowed;
        }
        const cases = [
          [true, 'update', 'secrets', 'serving-certificate'],
          [true, 'update', 'configmaps', 'store'],
          [true, 'patch', 'apiservices', `v1beta1.${GROUP}`, 'apiregistration.k8s.io'],
          [true, 'watch', 'configmaps', 'params'],
          [false, 'get', 'secrets', 'database'],
          [false, 'list', 'secrets'],
          [false, 'create', 'secrets'],
          [false, 'update', 'configmaps', 'other'],
          [false, 'patch', 'apiservices', 'v1.apps', 'apiregistration.k8s.io'],
        ];
        for (const [allowed, ...request] of cases) expect(await may(request), request.join(' ')).to.equal(allowed);
      });

      it('let kubectl move them from one node to many', () =>
        kubectl(['apply', '--dry-run=server', '-k', inCheckout('artifacts/variants/daemonset-postgres')]));

      for (const { folder, values, level } of VARIANTS) {
        it(`pass a dry run of ${folder}, whose pods are ${level}`, async () => {
          const objects = loadAll(await kubectl(['kustomize', inCheckout(`artifacts/${folder}`)]));
          await dryRun(objects);
          await expectStrictestLevel(objects, level);
        });

        it(`pass a dry run of ${folder} with every option, whose pods are ${level}`, async () => {
          const objects = await render(`${values},${EVERY_OPTION}`);
          await dryRun(objects);
          await expectStrictestLevel(objects, level);
        });
      }

      it("pass a dry run on the host's network with the user's own issuer and class, which is privileged", async () => {
        const own = 'certManager.enabled=true,certManager.issuerRef.name=ca,priorityClassName=system-cluster-critical';
        const objects = await render(`${DEPLOYMENT},hostNetwork.enabled=true,${own}`);
        expect([...ofKind(objects, 'Issuer'), ...ofKind(objects, 'PriorityClass')]).to.deep.equal([]);
        await dryRun(objects);
        await expectStrictestLevel(objects, 'privileged');
      });
    });
  });
});
