import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'chai';
import { loadAll } from 'js-yaml';
import { inCheckout } from '../../../hack/checkout.js';
import { base64 } from '../../../src/apiserver/cluster/kubeconfig-text.js';
import { doctorCommand } from '../../../src/apiserver/commands/command-line.js';
import { findKubeconfig } from '../../../src/apiserver/commands/doctor/find-kubeconfig.js';
import { secretFlag } from '../../../src/apiserver/index.js';
import { apply } from '../../../src/testing/control-plane/apply.js';
import { runOrThrow } from '../../../src/testing/programs/child.js';
import { certifyCa, inDays } from '../../support/certificates.js';
import { eventually, plane, useControlPlane } from '../support/index.js';
import { useScratchDirs } from '../support/scratch.js';
import { api, GROUP, Shelf } from './doctor/api.js';
import { withPodAnswering } from './doctor/pod-proxy.js';

const API_SERVICE = `/apis/apiregistration.k8s.io/v1/apiservices/v1.${GROUP}`;
const WORKLOAD = '/apis/apps/v1/namespaces/patient/daemonsets/patient';
const PODS = '/api/v1/namespaces/patient/pods';
const SECRET = '/api/v1/namespaces/patient/secrets/serving-certificate';
const RECORD = '/api/v1/namespaces/patient/configmaps/store';
const BACKUPS = '/api/v1/namespaces/patient/configmaps/backup';
const NOW = new Date().toISOString();
const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const RECORDED = 'the cluster records store s1 (level:/data on node one)';

async function doctor(args = [], kubeconfig = plane.admin.kubeconfig) {
  let output = '';
  // It needs neither a dependency nor its flags.
  const dependencies = [{ name: 'database', flags: [secretFlag('--url', 'its address')], start: () => expect.fail() }];
  const command = doctorCommand({ ...api, dependencies }, { stdout: { write: (text) => (output += text) } });
  const failure = await command.parseAsync(['--kubeconfig', kubeconfig, ...args], { from: 'user' }).then(
    () => undefined,
    (error) => error.message,
  );
  return { output, failure };
}

/** The cluster takes a moment to act on a change. Gives the line after the fault's. */
const cureFor = (fault, kubeconfig) =>
  eventually(async () => {
    const { output, failure } = await doctor([], kubeconfig);
    expect(output).to.contain(`FAULT   ${fault}`);
    expect(failure).to.match(/^[1-9]\d* faults? found/);
    const cure = output.split(`FAULT   ${fault}`)[1].split('\n')[1];
    expect(cure).to.match(/^ {8}cure: \S/);
    return cure;
  });

const untilHealthy = () =>
  eventually(async () => {
    const { output, failure } = await doctor();
    expect(failure, output).to.equal(undefined);
    return output;
  });

const patch = (path, body) =>
  plane.client.requestOk(path, { method: 'PATCH', headers: { 'content-type': 'application/merge-patch+json' }, body });
const remove = (path) => plane.client.request(`${path}?gracePeriodSeconds=0`, { method: 'DELETE' });

describe('doctor', () => {
  useControlPlane();
  const scratchDir = useScratchDirs();
  let undo = [];
  afterEach(async () => {
    for (const step of undo.reverse()) await step();
    undo = [];
  });

  describe('before an install', () => {
    const role = (value) => ({ 'node-role.kubernetes.io/control-plane': value });
    const cases = [
      ['one kubeadm node', [role(''), {}], '1 control-plane node: a DaemonSet with level', 'artifacts/deployment'],
      ['one k3s node', [role('true')], '1 control-plane node: a DaemonSet with level', 'artifacts/deployment'],
      [
        'three',
        [role(''), role(''), role('')],
        '3 control-plane nodes: a DaemonSet with PostgreSQL',
        'artifacts/variants/daemonset-postgres',
      ],
      ['a managed cluster', [{}, {}], 'no control-plane nodes', 'artifacts/variants/statefulset-level'],
    ];
    for (const [title, nodes, row, folder] of cases) {
      it(`names ${folder} for ${title}`, async () => {
        for (const [index, labels] of nodes.entries()) {
          const metadata = { name: `doctor-${index}`, labels };
          const path = await apply(plane.client, { apiVersion: 'v1', kind: 'Node', metadata });
          undo.push(() => remove(path));
        }
        const { output, failure } = await doctor();
        expect(output).to.contain(`patient is not installed in the namespace patient.\nok      fit: ${row}`);
        expect(output).to.contain(`kubectl apply -k ${folder}`);
        expect(failure).to.equal(undefined);
      });
    }

    it('names a cluster with no nodes', () => cureFor('fit: the cluster has no nodes'));

    for (const version of ['v1', 'v0']) {
      it(`names all that would go with a CRD of the same group in ${version}, and a way to keep it`, async () => {
        const schema = { openAPIV3Schema: { type: 'object' } };
        const crd = await apply(plane.client, {
          apiVersion: 'apiextensions.k8s.io/v1',
          kind: 'CustomResourceDefinition',
          metadata: { name: `racks.${GROUP}` },
          spec: {
            group: GROUP,
            scope: 'Namespaced',
            names: { plural: 'racks', kind: 'Rack' },
            versions: [{ name: version, served: true, storage: true, schema }],
          },
        });
        const labels = '/api/v1/namespaces/default/configmaps/labels';
        undo.push(async () => {
          for (const path of [crd, labels]) await remove(path);
          await eventually(async () => expect((await doctor()).output).not.to.contain('CRD'));
        });
        const body = { apiVersion: `${GROUP}/${version}`, kind: 'Rack', metadata: { name: 'tall' } };
        const rack = await eventually(() =>
          plane.client.requestOk(`/apis/${GROUP}/${version}/namespaces/default/racks`, { body }),
        );
        const owner = { apiVersion: body.apiVersion, kind: 'Rack', name: 'tall', uid: rack.metadata.uid };
        await plane.client.requestOk(dirname(labels), {
          body: { metadata: { name: 'labels', ownerReferences: [owner] } },
        });

        const cure = await cureFor(
          `fit: the CRD racks.${GROUP} has this API's group. Deleting it, or installing over it, loses its 1 object ` +
            '(default/tall), and the garbage collector then deletes the 1 object (configmaps default/labels)',
        );
        expect(cure).to.contain(`"kubectl delete racks.${version}.${GROUP} -A --all --cascade=orphan"`);
      });
    }
  });

  describe('after an install', () => {
    let server;
    const condition = (type, status, message) => ({ conditions: [{ type, status, message }] });
    const container = (state, lastState) => ({
      ...condition('Ready', 'False'),
      containerStatuses: [{ name: 'server', image: 'patient:1', state, lastState }],
    });
    const waiting = (reason) => ({ waiting: { reason } });

    async function createPod(name, nodeName, status) {
      const labels = { 'app.kubernetes.io/name': 'patient', 'app.kubernetes.io/component': 'server' };
      const spec = { nodeName, serviceAccountName: 'server', containers: [{ name: 'server', image: 'patient:1' }] };
      await remove(`${PODS}/${name}`);
      await plane.client.requestOk(PODS, { body: { metadata: { name, labels }, spec } });
      await patch(`${PODS}/${name}/status`, { status });
    }
    const createReadyPod = () => createPod('first', 'one', condition('Ready', 'True'));
    function replacePod(nodeName, status) {
      undo.push(createReadyPod);
      return createPod('first', nodeName, status);
    }

    /** Edits an object or, with no edit, deletes it, until the test ends. */
    async function change(path, edit) {
      const { metadata, ...content } = await plane.client.requestOk(path);
      const original = { ...content, metadata: { name: metadata.name, labels: metadata.labels } };
      const put = (body) => plane.client.requestOk(path, { method: 'PUT', body });
      const replace = (body) =>
        eventually(async () => {
          const { resourceVersion } = (await plane.client.requestOk(path)).metadata;
          await put({ ...body, metadata: { ...body.metadata, resourceVersion } });
        });
      undo.push(() => (edit ? replace(original) : plane.client.requestOk(dirname(path), { body: original })));
      if (!edit) return remove(path);
      const edited = structuredClone(original);
      edit(edited);
      return replace(edited);
    }
    const changeContainer = (edit) =>
      change(WORKLOAD, ({ spec }) => edit(spec.template.spec.containers[0], spec.template.spec));
    const certificate = async (from, to) =>
      base64((await certifyCa('test', { notBefore: inDays(from), notAfter: inDays(to) })).cert);

    before('install the shipped manifests under other names, with a server behind them', async function () {
      this.timeout(0);
      const command = [process.execPath, '--import=tsx', inCheckout('test/e2e/deployment/doctor/main.ts')];
      server = await plane.startServer({ name: 'patient-process', scheme: { kinds: [Shelf] }, command });
      for (const file of ['namespace', 'backup', 'server-rbac', 'serving-certificate', 'store-record', 'workload']) {
        const text = readFileSync(inCheckout(`artifacts/deployment/${file}.yaml`), 'utf8')
          .replaceAll('pizza-apiserver', 'patient')
          .replaceAll('PIZZA_APISERVER', 'PATIENT')
          .replaceAll('v1beta1.restaurant.programming-kubernetes.info', `v1.${GROUP}`);
        for (const document of loadAll(text)) await apply(plane.client, document);
      }
      await patch(SECRET, { data: { 'tls.crt': await certificate(-1, 30) } });
      await patch(RECORD, { data: { id: 's1', storage: 'level:/data', node: 'one' } });
      await patch(BACKUPS, { data: { archive: 's3://b/', sharesDisk: 'false', newest: 'last', newestTakenAt: NOW } });
      await createReadyPod();
      await untilHealthy();
    });
    after(async () => {
      for (const path of [API_SERVICE, WORKLOAD, PODS]) await remove(path);
      await server?.process.stop();
    });

    it('passes a sound installation, one line a check', async () => {
      expect((await untilHealthy()).replace(/until \S+/, 'until DATE').split('\n')).to.deep.equal([
        "ok      rbac: system:serviceaccount:patient:server may do all that the server's flags call for",
        `ok      store: ${RECORDED}`,
        'ok      pods: 1 pod of daemonset/patient ready',
        'ok      certificate: the Secret patient/serving-certificate is valid until DATE',
        'ok      tls-verify: every APIService has a caBundle, and none skips verification',
        'ok      apiservices: 1 APIService Available',
        'ok      list: 1 list answered through the aggregator',
        'ok      namespaces: every object is in a namespace that the cluster has',
        'ok      policies: the server can evaluate every policy and webhook condition that is about this API',
        `ok      backups: the newest is last, of ${NOW}, in s3://b/`,
        '',
      ]);
    });

    it('passes no check that its caller may not make', async () => {
      const { output, failure } = await doctor([], (await plane.users.withCertificate('visitor')).kubeconfig);
      expect(output.match(/^UNKNOWN [\w-]+: not checked: the cluster answered 403/gm)).to.have.length(11);
      expect(failure).to.equal('0 faults found, and 11 checks not made');
    });

    it('says when the workload is not in the namespace that it was given', async () => {
      expect((await doctor(['-n', 'default'])).output).to.contain(
        'FAULT   pods: the namespace default has no workload',
      );
    });

    const podFaults = [
      [
        'cannot be scheduled: 0/1 nodes fit',
        undefined,
        condition('PodScheduled', 'False', '0/1 nodes\nfit'),
        'tolerations',
      ],
      ['cannot pull the image patient:1', 'one', container(waiting('ImagePullBackOff')), 'pull secrets'],
      ['is in a crash loop', 'one', container(waiting('CrashLoopBackOff')), 'logs first -c server --previous'],
      [
        'is in a crash loop, out of memory',
        'one',
        container(waiting('CrashLoopBackOff'), { terminated: { reason: 'OOMKilled', exitCode: 137 } }),
        'memory limit',
      ],
      [
        'has not started: CreateContainerConfigError',
        'one',
        container(waiting('CreateContainerConfigError')),
        'describe pod first',
      ],
      ['is not ready', 'one', condition('Ready', 'False'), 'kubectl -n patient logs first'],
    ];
    for (const [fault, node, status, cure] of podFaults) {
      it(`names a pod that ${fault}`, async () => {
        await replacePod(node, status);
        expect(await cureFor(`pods: first ${fault}`)).to.contain(cure);
      });
    }

    it('names a workload with no pods', async () => {
      undo.push(createReadyPod);
      await remove(PODS);
      expect(await cureFor('pods: daemonset/patient has no pods')).to.contain('enforce=privileged');
    });

    it('gives the reason that the placement found no node, before any other fault', async () => {
      undo.push(() => remove(PODS).then(createReadyPod));
      await remove(PODS);
      const metadata = { name: 'placement', labels: { 'app.kubernetes.io/component': 'placement' } };
      const spec = { initContainers: [{ name: 'place', image: 'a' }], containers: [{ name: 'follow', image: 'a' }] };
      await plane.client.requestOk(PODS, { body: { metadata, spec: { ...spec, serviceAccountName: 'server' } } });
      const state = { terminated: { exitCode: 1, message: 'error: label a node\n' } };
      await patch(`${PODS}/placement/status`, { status: { initContainerStatuses: [{ name: 'place', state }] } });
      expect((await doctor()).output).to.match(
        /^ok .*\nFAULT +placement: the server has no node\n +cure: label a node\n/,
      );
    });

    it('names several pods on level, and passes them on PostgreSQL', async () => {
      undo.push(() => remove(`${PODS}/second`));
      await createPod('second', 'two', condition('Ready', 'True'));
      expect(await cureFor('pods: 2 pods run on level')).to.contain('PostgreSQL');

      const valueFrom = { secretKeyRef: { name: 'database', key: 'url' } };
      await changeContainer((server) => (server.env = [{ name: 'PATIENT_STORAGE', valueFrom }]));
      await cureFor(`store: ${RECORDED}, but daemonset/patient is not on level`);
      await change(RECORD, (record) => (record.data = { id: 's1', storage: 'postgres://db/patient' }));
      expect(await untilHealthy()).to.contain('2 pods of daemonset/patient ready');
    });

    it('names a pod on another node than the recorded store', async () => {
      await replacePod('two', condition('Ready', 'False'));
      expect(await cureFor(`store: ${RECORDED}, but first is on node two`)).to.contain('patient store take-over');
    });

    it('asks an unready server whether it has the recorded store', async () => {
      await replacePod('one', container({ running: {} }));
      const kubeconfig = join(scratchDir(), 'kubeconfig');
      const probe = { path: `${PODS}/https%3Afirst%3A10250/proxy/readyz`, kubeconfig };
      const outputIf = (answer) =>
        withPodAnswering({ ...probe, ...answer }, async () => (await doctor([], kubeconfig)).output);
      expect(
        await outputIf({ status: 500, body: '[-]store-identity failed: reason withheld\nreadyz check failed\n' }),
      ).to.contain(`FAULT   store: ${RECORDED}, but first says that it has another`);
      expect(await outputIf({ status: 200, body: 'ok' })).to.contain(`ok      store: ${RECORDED}`);
      expect(await outputIf({ status: 503, body: 'no route' })).to.contain('UNKNOWN store: not checked');
    });

    const dropFlag = (flag) => (server) => (server.args = server.args.filter((arg) => !arg.startsWith(flag)));
    const withCertificate = (from, to) => async () => {
      const pem = await certificate(from, to);
      await change(SECRET, ({ data }) => (data['tls.crt'] = pem));
    };
    const SERVING = 'certificate: the Secret patient/serving-certificate';
    const faults = {
      'backups: the last backup failed: the disk is full': () =>
        change(BACKUPS, ({ data }) => (data.failure = 'the disk is full')),
      'backups: backups are stale: the newest is last': () =>
        change(BACKUPS, ({ data }) => (data.newestTakenAt = inDays(-2).toISOString())),
      'pods: daemonset/patient is stopped for maintenance': () =>
        changeContainer((_, pod) => (pod.nodeSelector['apiserver/stopped'] = 'for-maintenance')),
      'store: the ConfigMap patient/store is missing': () => change(RECORD),
      'store: the ConfigMap patient/store records no store': () => change(RECORD, (record) => delete record.data),
      'store: daemonset/patient has no --store-record': () =>
        changeContainer((server) => {
          dropFlag('--store-record')(server);
          server.env = server.env.filter(({ name }) => name !== 'PATIENT_STORE_RECORD');
        }),
      [`${SERVING} is missing`]: () => change(SECRET),
      [`${SERVING} holds no readable certificate`]: () => change(SECRET, (secret) => delete secret.data),
      [`${SERVING} expired`]: withCertificate(-30, -1),
      [`${SERVING} is overdue for renewal`]: withCertificate(-95, 5),
      [`${SERVING} is not valid until`]: withCertificate(1, 30),
      [`certificate: the caBundle of v1.${GROUP} expired`]: async () => {
        const pem = await certificate(-30, -1);
        await change(API_SERVICE, ({ spec }) => (spec.caBundle = pem));
      },
      'certificate: the Secret patient/from-issuer is missing': () =>
        changeContainer((server, pod) => {
          server.args.push('--tls-cert-file', '/tls/tls.crt');
          server.volumeMounts.push({ name: 'tls', mountPath: '/tls' });
          pod.volumes.push({ name: 'tls', secret: { secretName: 'from-issuer' } });
        }),
      [`tls-verify: v1.${GROUP} has no caBundle`]: () => change(API_SERVICE, ({ spec }) => delete spec.caBundle),
      [`apiservices: v1.${GROUP} is not Available (ServiceNotFound)`]: () =>
        change(API_SERVICE, ({ spec }) => (spec.service.name = 'gone')),
      [`apiservices: v1.${GROUP} is missing`]: () => change(API_SERVICE),
      'rbac: the ServiceAccount patient:server may not create tokenreviews': () =>
        change(`${RBAC}/clusterrolebindings/patient:auth-delegator`),
      'rbac: the ServiceAccount patient:server may not get configmaps kube-system/extension-apiserver': () =>
        change(`${RBAC}/namespaces/kube-system/rolebindings/patient:authentication-reader`),
      'rbac: the ServiceAccount patient:server may not get, list, watch apiservices': () =>
        change(`${RBAC}/clusterrolebindings/patient:server`),
    };
    for (const [fault, cause] of Object.entries(faults)) {
      it(`names "${fault}"`, async () => {
        await cause();
        await cureFor(fault);
      });
    }

    it("warns of backups on the store's disk, and passes", async () => {
      await change(BACKUPS, ({ data }) => (data.sharesDisk = 'true'));
      expect(await untilHealthy()).to.contain("WARNING backups: backups share the store's disk");
    });

    it('passes a server that runs outside the cluster, as that of npm start does', async () => {
      const { output, failure } = await doctor(['-n', 'patient-process']);
      expect(failure, output).to.equal(undefined);
      expect(output.match(/(?<=^ok +)[\w-]+/gm)).to.deep.equal(['tls-verify', 'apiservices', 'list', 'namespaces']);
    });

    it('names insecureSkipTLSVerify', async () => {
      await change(API_SERVICE, ({ spec }) => Object.assign(spec, { caBundle: null, insecureSkipTLSVerify: true }));
      expect(await cureFor(`tls-verify: v1.${GROUP} has insecureSkipTLSVerify`)).to.contain('kubectl patch apiservice');
    });

    it('names a wrong caBundle, though the APIService is Available', async () => {
      const pem = await certificate(-1, 30);
      await change(API_SERVICE, ({ spec }) => (spec.caBundle = pem));
      expect(await cureFor(`list: /apis/${GROUP}/v1/shelves fails`)).to.contain("the caBundle is not the server's CA");
      expect((await doctor()).output).to.contain('ok      apiservices: 1 APIService Available');
    });

    it('prints a command that grants a missing permission', async () => {
      await change(`${RBAC}/namespaces/patient/roles/server`, ({ rules }) =>
        rules.find(({ resources }) => resources.includes('secrets')).verbs.pop(),
      );
      const cure = await cureFor('rbac: the ServiceAccount patient:server may not update secrets patient/serving-');
      undo.push(() => remove(`${RBAC}/namespaces/patient/roles/patient:secrets:serving-certificate:update`));
      const PATH = [dirname(plane.kubectlPath), process.env.PATH].join(delimiter);
      const env = { PATH, KUBECONFIG: plane.admin.kubeconfig, HOME: scratchDir() };
      await runOrThrow(['sh', '-c', cure.split('or run: ')[1]], { env });
      await untilHealthy();
    });

    it("names a policy's params that the server may not read, and prints the grant", async () => {
      const resourceRules = [
        { apiGroups: [GROUP], apiVersions: ['*'], operations: ['CREATE'], resources: ['shelves'] },
      ];
      const metadata = { name: 'doctor-limitrange' };
      const paramRef = { name: 'limits', namespace: 'default', parameterNotFoundAction: 'Allow' };
      const specs = {
        validatingadmissionpolicies: {
          matchConstraints: { resourceRules },
          paramKind: { apiVersion: 'v1', kind: 'LimitRange' },
          validations: [{ expression: 'true' }],
        },
        validatingadmissionpolicybindings: { policyName: metadata.name, paramRef, validationActions: ['Deny'] },
      };
      for (const [plural, spec] of Object.entries(specs)) {
        const path = `/apis/admissionregistration.k8s.io/v1/${plural}`;
        await plane.client.requestOk(path, { body: { metadata, spec } });
        undo.push(() => remove(`${path}/${metadata.name}`));
      }
      const cure = await cureFor(
        'policies: ValidatingAdmissionPolicy doctor-limitrange cannot have its params, since the ServiceAccount ' +
          'patient:server may not list, watch limitranges default/limits',
      );
      const PATH = [dirname(plane.kubectlPath), process.env.PATH].join(delimiter);
      const env = { PATH, KUBECONFIG: plane.admin.kubeconfig, HOME: scratchDir() };
      await runOrThrow(['sh', '-c', cure.split('run: ')[1]], { env });
      await untilHealthy();
    });

    it('asks for no permission that only a disabled plugin needs', async () => {
      await change(`${RBAC}/clusterroles/patient:server`, ({ rules }) => {
        for (const rule of rules)
          rule.resources = rule.resources.map((name) => name.replace('resourcequotas', 'events'));
      });
      await cureFor('rbac: the ServiceAccount patient:server may not get, list, watch resourcequotas');
      await changeContainer(({ env }) =>
        env.push({ name: 'PATIENT_DISABLE_ADMISSION_PLUGINS', value: 'ResourceQuota' }),
      );
      await untilHealthy();
    });
  });

  it("finds the kubeconfig in KUBECONFIG, then in the home folder, then takes the pod's account", async () => {
    const HOME = scratchDir();
    const [missing, bare, current, usual] = ['missing', 'bare', 'current', '.kube/config'].map((name) =>
      join(HOME, name),
    );
    expect(await findKubeconfig({ HOME, KUBERNETES_SERVICE_HOST: '127.0.0.1' })).to.equal(undefined);
    expect(await findKubeconfig({ HOME }).catch(String)).to.contain(`there is no kubeconfig at ${usual}`);
    mkdirSync(dirname(usual));
    writeFileSync(bare, 'clusters: []');
    for (const file of [current, usual]) writeFileSync(file, 'current-context: here');
    expect(await findKubeconfig({ HOME })).to.equal(usual);
    expect(await findKubeconfig({ HOME, KUBECONFIG: [missing, bare, current].join(delimiter) })).to.equal(current);
  });
});
