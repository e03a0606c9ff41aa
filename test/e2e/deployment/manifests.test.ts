import { appendFileSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { expect } from 'chai';
import { dump, loadAll } from 'js-yaml';
import { inCheckout } from '../../../hack/checkout.js';
import { connectToCluster } from '../../../src/apiserver/cluster/connect.js';
import { place } from '../../../src/apiserver/commands/job/place.js';
import { scheme } from '../../../src/restaurant/apis/generated/index.js';
import { servedVersions } from '../../../src/testing/control-plane/api-services.js';
import { Child, runOrThrow } from '../../../src/testing/programs/child.js';
import { eventually, programs, usePrograms } from '../support/index.js';
import { GROUP } from '../support/restaurant.js';
import { useScratchDirs } from '../support/scratch.js';
import { tryObject } from './dry-run.js';
import { NODE } from './installed/installation.js';
import { cluster, useOwnCluster } from './installed/own-cluster.js';
import { removeInstalled } from './installed/removal.js';

const NAME = 'pizza-apiserver';
const CONTROLLER = 'pizza-apiserver-controller';
const CHART = inCheckout('artifacts/chart');
const BACKUP = 'backup.enabled=true,backup.claimName=backups';
const DEPLOYMENT = 'workload=Deployment,storage.type=postgres';
const EVERY_OPTION = [
  BACKUP,
  'certManager.enabled=true,monitoring.enabled=true,monitoring.labels.release=prometheus',
  'image.repository=mine,image.tag=v2,image.pullSecrets={login},nodeSelector.oven=hot,tolerations[0].operator=Exists',
  `image.digest=sha256:${'0'.repeat(64)},podAnnotations.note=a,podLabels.team=b,podSecurityContext.runAsUser=1000730000`,
  'serviceAccount.annotations.role=c,networkPolicy.enabled=true,networkPolicy.from[0].ipBlock.cidr=10.0.0.0/8',
  'affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].key=oven',
  'affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].operator=Exists',
  'topologySpreadConstraints[0].topologyKey=zone,topologySpreadConstraints[0].maxSkew=1,topologySpreadConstraints[0].whenUnsatisfiable=ScheduleAnyway',
  'sidecars[0].name=side,sidecars[0].image=side,sidecars[0].securityContext.allowPrivilegeEscalation=false,sidecars[0].securityContext.capabilities.drop={ALL}',
  'encryption.secretName=secret,tracing.endpoint=collector:4317,backup.url=s3://bucket/a',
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
  const render = async (values) => loadAll(await runOrThrow(template(values), {})).filter(Boolean);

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
    ['backups to what is no bucket', 'backup.url=https://example.com', '/backup/url'],
    ["the kubelet's port on the host", 'hostNetwork.enabled=true,hostNetwork.port=10250', '/hostNetwork/port'],
    ['a port that needs root', 'port=443', '/port'],
    ["handing one of the host's top folders to the server", 'storage.level.hostPath=/var', '/storage/level/hostPath'],
    ['a controller with no pod', 'controller.replicas=0', '/controller/replicas'],
    ['a URL for the collector', 'tracing.endpoint=http://collector:4317', '/tracing/endpoint'],
    ['a misspelt value', 'replica=2', 'replica'],
  ]) {
    it(`refuse ${what}`, async () => {
      const { code, stderr } = await new Child(template(values)).ended;
      expect(code).to.equal(1);
      expect(stderr).to.include('schema').and.include(`'${field}'`);
    });
  }

  it('let the server register each version that it has, and hold no APIService', async () => {
    const objects = await render(DEPLOYMENT);
    const names = servedVersions(scheme).map(({ group, version }) => `${version}.${group}`);
    const { rules } = named(ofKind(objects, 'ClusterRole'), `${NAME}:server`)[0];
    expect(rules.find(({ verbs }) => verbs.includes('create')).resourceNames).to.have.members(names);
    expect(ofKind(objects, 'APIService')).to.deep.equal([]);
  });

  it('put the usual values where they belong', async () => {
    const objects = await render(`${EVERY_OPTION},serviceAccount.name=mine,serviceAccount.create=false`);
    const pods = [...podsOf(objects), workloadOf(objects, 'placement').spec.template];
    for (const { metadata, spec } of pods) {
      expect([metadata.labels.team, metadata.annotations.note, spec.securityContext.runAsUser]).to.deep.equal([
        'b',
        'a',
        1000730000,
      ]);
      expect(spec.containers[0].image).to.equal(`mine@sha256:${'0'.repeat(64)}`);
    }
    const [{ spec }] = pods;
    expect(spec)
      .to.include({ serviceAccountName: 'mine' })
      .and.to.include.keys('affinity', 'topologySpreadConstraints');
    expect(spec.nodeSelector).to.deep.equal({ oven: 'hot', 'pizza-apiserver/store': 'true' });
    expect(spec.containers.map(({ name }) => name)).to.deep.equal(['server', 'side']);
    expect(spec.initContainers[0].args).to.include('1000730000');
    expect(objects.flatMap(({ subjects = [] }) => subjects.map(({ name }) => name)))
      .to.include('mine')
      .and.not.include('server');
    expect(named(ofKind(objects, 'ServiceAccount'), 'mine')).to.deep.equal([]);
  });

  it('name no ID and no token file on OpenShift, and refuse a hostPath there', async () => {
    const onOpenShift = (values) => [...template(values), '--api-versions=security.openshift.io/v1'];
    const text = await runOrThrow(onOpenShift('workload=StatefulSet,monitoring.enabled=true'), {});
    expect(text)
      .to.include('runAsNonRoot')
      .and.not.to.match(/65532|bearerTokenFile/);
    expect((await new Child(onOpenShift('workload=DaemonSet')).ended).stderr).to.include('--set workload=StatefulSet');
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
    const edit = [write, rule(['pizzaquotes'], ['create']), read];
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
    expect(env).to.deep.include({ name: 'NODE_OPTIONS', value: '--max-old-space-size=2048 --max-semi-space-size=16' });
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
      [`${NAMESPACE}/configmaps/backup`]: { data: { newest: 'last' } },
    };

    async function expectKeptBy(reapply) {
      const headers = { 'content-type': 'application/merge-patch+json' };
      const filled = Object.entries(FILLED_BY_SERVERS);
      for (const [path, body] of filled) await plane.client.requestOk(path, { method: 'PATCH', headers, body });
      await reapply();
      const [secret, record, backups] = await Promise.all(filled.map(([path]) => plane.client.requestOk(path)));
      expect([secret.data, record.data, backups.data.newest]).to.deep.equal([
        { 'ca.crt': btoa('bundle') },
        { id: 'recorded' },
        'last',
      ]);
    }

    it('are refused by Helm, with the cure and no change, where the DaemonSet has no control-plane node', async () => {
      const setRole = (role) => kubectl(['label', 'node', NODE, `node-role.kubernetes.io/control-plane${role}`]);
      await setRole('-');
      const failure = await helm('install', NAME, CHART)
        .catch(String)
        .finally(() => setRole('='));
      expect(failure).to.include('no control-plane node').and.include('--set workload=StatefulSet');
      expect((await plane.client.request(NAMESPACE)).status).to.equal(404);
      expect(await helm('list', '--short')).to.equal('');
    });

    it("are refused by Helm with a nodeSelector that leaves out the store's node, and taken on a worker that has the store", async () => {
      await kubectl(['create', 'namespace', 'kept']);
      await kubectl(['-n', 'kept', 'create', 'configmap', 'store', `--from-literal=node=${NODE}`]);
      const tryWith = (values) =>
        helm(
          'template',
          NAME,
          CHART,
          '--dry-run=server',
          '--take-ownership',
          '--set',
          `namespace.name=kept${values}`,
        ).catch(String);
      expect(await tryWith(',nodeSelector.pool=b')).to.include(
        `on the disk of the node ${NODE}, which lacks the label pool=b`,
      );
      const setRole = (role) => kubectl(['label', 'node', NODE, `node-role.kubernetes.io/control-plane${role}`]);
      await setRole('-');
      expect(await tryWith('').finally(() => setRole('='))).to.include('kind: DaemonSet');
    });

    it('go into a namespace that is there already, and let its claim grow', async () => {
      const values = ['--set', 'namespace.name=restricted'];
      expect(await helm('install', 'own', CHART, ...values).catch(String)).to.include('admits only restricted pods');

      await kubectl(['create', 'namespace', 'ready']);
      const sized = (size) => [
        '--set',
        `namespace.name=ready,workload=StatefulSet,storage.level.storageClassName=grows,storage.level.size=${size}`,
      ];
      const body = { metadata: { name: 'grows' }, provisioner: 'example.com/none', allowVolumeExpansion: true };
      await plane.client.requestOk('/apis/storage.k8s.io/v1/storageclasses', { body });
      await helm('install', 'own', CHART, ...sized('3Gi'));
      const claim = ['-n', 'ready', 'pvc', `data-${NAME}-0`];
      await kubectl(['patch', ...claim, '--subresource=status', '-p', '{"status":{"phase":"Bound"}}']);
      await helm('upgrade', 'own', CHART, ...sized('10Gi'));
      await helm('uninstall', 'own');
      expect(await kubectl(['get', ...claim, '-o=jsonpath={.spec.resources.requests.storage}'])).to.equal('10Gi');
    });

    it('keep the APIServices that an earlier release of the chart held, and give them their owner', async () => {
      const earlier = scratch();
      const metadata = { name: `v1beta1.${GROUP}`, labels: { 'app.kubernetes.io/name': NAME } };
      const spec = {
        group: GROUP,
        version: 'v1beta1',
        groupPriorityMinimum: 1000,
        versionPriority: 20,
        service: { namespace: NAME, name: 'api', port: 443 },
      };
      mkdirSync(join(earlier, 'templates'));
      writeFileSync(join(earlier, 'Chart.yaml'), dump({ apiVersion: 'v2', name: NAME, version: '0.1.0' }));
      writeFileSync(
        join(earlier, 'templates/api.yaml'),
        dump({ apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', metadata, spec }),
      );
      const role = {
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind: 'ClusterRole',
        metadata: { name: `${NAME}:server` },
      };
      writeFileSync(join(earlier, 'templates/role.yaml'), dump(role));
      const uid = () => kubectl(['get', 'apiservice', metadata.name, '-o=jsonpath={.metadata.uid}']);
      await helm('install', NAME, earlier);
      const before = await uid();
      for (let upgrades = 0; upgrades < 2; upgrades++) await helm('upgrade', NAME, CHART);
      expect(await uid()).to.equal(before);
      const owners = await kubectl(['get', 'apiservice', metadata.name, '-o=jsonpath={..ownerReferences[*].uid}']);
      expect(owners).to.equal(await kubectl(['get', 'clusterrole', role.metadata.name, '-o=jsonpath={.metadata.uid}']));
      await kubectl(['delete', 'apiservice', metadata.name]);
    });

    it('keep what the servers filled in through a Helm upgrade, refuse one that leaves the store, and keep the record through an uninstall', async () => {
      await expectKeptBy(() => helm('upgrade', NAME, CHART, '--set', 'image.tag=next'));
      const refusals = {
        'storage.type=postgres': 'maintain move-to-postgres',
        'workload=StatefulSet': "the store is on a node's disk, and this upgrade would look for it on a volume claim",
        'namespace.name=other': `would move the server from the namespace ${NAME} to other`,
      };
      for (const [value, why] of Object.entries(refusals))
        expect(await helm('upgrade', NAME, CHART, '--set', value).catch(String)).to.include(why);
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

      it('label one node, and a worker only if told, follow the store, and can change nothing else of a node', async () => {
        const { kubeconfig } = await plane.users.serviceAccount(NAME, 'placement');
        const label = `${NAME}/store`;
        async function placed(tolerate = []) {
          const flags = {
            storeRecord: { namespace: NAME, name: 'store' },
            label,
            nodeName: 'worker',
            onControlPlane: true,
            tolerate,
          };
          const client = await connectToCluster(kubeconfig);
          await place(client, flags, { stdout: new PassThrough() }).finally(() => client.close());
          return kubectl(['get', 'nodes', '-l', label, '-o=jsonpath={..metadata.name}']);
        }
        const record = (node) =>
          kubectl(['-n', NAME, 'patch', 'configmap', 'store', '-p', JSON.stringify({ data: { node } })]);
        const labels = { 'node-role.kubernetes.io/control-plane': 'true' };
        const status = { conditions: [{ type: 'Ready', status: 'True' }] };
        for (const metadata of [{ name: 'worker' }, { name: 'a-down', labels }, { name: 'b-up', labels }]) {
          await plane.client.requestOk('/api/v1/nodes', {
            body: { metadata, status: metadata.name === 'a-down' ? {} : status },
          });
        }
        await kubectl(['taint', 'node', 'b-up', 'node.kubernetes.io/not-ready-']);

        await kubectl(['taint', 'node', 'b-up', 'etcd:NoExecute']);
        expect(await placed().catch(String)).to.include('a-down is not ready, b-up has the taint etcd');
        expect(await placed(['etcd'])).to.equal('b-up');
        await record('a-down');
        expect(await placed()).to.equal('a-down');
        await kubectl(['delete', 'node', 'a-down', 'b-up']);
        const cure = `kubectl label node NAME ${label}=true`;
        expect(await placed().catch(String)).to.include(cure);
        expect(await kubectl(['get', 'nodes', '-l', label, '-o=name'])).to.equal('');
        await kubectl(cure.replace('NAME', 'worker').split(' ').slice(1));
        expect(await placed()).to.equal('worker');
        for (const change of [
          ['label', 'oven=hot'],
          ['annotate', 'a=b'],
          ['taint', 'a=b:NoSchedule'],
        ]) {
          const attempt = () =>
            plane.kubectl([change[0], 'node', 'worker', change[1], '--dry-run=server'], { kubeconfig });
          await eventually(async () =>
            expect((await attempt()).stderr).to.include(`may change only the label ${label}`),
          );
        }
        await kubectl(['delete', 'node', 'worker']);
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
