import { createHash } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { loadAll } from 'js-yaml';
import { inCheckout } from '../../../hack/checkout.js';
import { compile } from '../../../hack/compile.js';
import { HttpsClient } from '../../../src/testing/control-plane/https-client.js';
import { Supervisor } from '../../../src/testing/control-plane/supervisor.js';
import { startControlPlane } from '../../../src/testing/index.js';
import { runOrThrow } from '../../../src/testing/programs/child.js';
import { eventually, usePrograms } from '../support/index.js';
import { CONTROL_PLANE_PROGRAMS, progress } from '../support/programs.js';

const program = (name) => [process.execPath, inCheckout(`dist/examples/${name}/main.js`)];
const OWN = 'house-rules-webhooks';
const guest = (name) => ({ token: `token-of-${name}` });
const pods = (namespace) => `/api/v1/namespaces/${namespace}/pods`;
const DEPLOYMENTS = '/apis/apps/v1/namespaces/default/deployments';
const pod = (...containers) => ({
  metadata: { generateName: 'a-' },
  spec: { containers: [{ name: 'a', image: 'a' }, ...containers] },
});
const deployment = (image) => ({
  metadata: { name: 'a' },
  spec: {
    selector: { matchLabels: { a: 'a' } },
    template: { metadata: { labels: { a: 'a' } }, spec: { containers: [{ name: 'a', image }] } },
  },
});

// kube-apiserver takes two of these webhooks in its flags, so the shared one will not do.
describe('the examples of webhooks, behind kube-apiserver', () => {
  usePrograms(...CONTROL_PLANE_PROGRAMS);
  let dir, supervisor, plane, access, admission, guestList;
  const request = (path, options) => plane.client.request(path, options);
  const outcome = (path, options) =>
    request(path, options).then(({ status, body }) => [status, body?.message].join(' ').trim());
  const create = (path, body) => plane.client.requestOk(path, { body });

  async function startAccessWebhooks() {
    const port = await supervisor.port();
    const setup = ['webhooks', 'setup', `--url=https://127.0.0.1:${port}`, `--dir=${join(dir, 'setup')}`];
    const printed = await runOrThrow([...program('access-webhooks'), ...setup], {});
    const [serverFlags, kubeApiserverArgs] = printed
      .split('Start kube-apiserver')
      .map((part) => part.match(/(?<=^ {2})--.*/gm));

    guestList = join(dir, 'guests.txt');
    const lineOf = (name) => `${createHash('sha256').update(guest(name).token).digest('hex')} ${name}`;
    await writeFile(guestList, ['ann', 'bob', 'cy', 'dee'].map(lineOf).join('\r\n'));
    const client = new HttpsClient({ port, ca: await readFile(join(dir, 'setup/ca.crt'), 'utf8'), admin: {} });
    const command = [...program('access-webhooks'), ...serverFlags, '--bind-address=127.0.0.1'];
    const env = { GUESTS_GUEST_LIST: guestList };
    access = supervisor.daemon({ name: 'access', command, env, probe: { client, path: '/readyz' }, holdsData: false });
    await Promise.all([access.start(), askAboutBobInV1beta1(join(dir, 'setup/authorization.yaml'))]);
    return kubeApiserverArgs;
  }

  /** As kube-apiserver does about everyone, when it is given the kubeconfig in a flag. */
  async function askAboutBobInV1beta1(file) {
    const [config] = loadAll(await readFile(file, 'utf8'));
    const [, current] = config.authorizers;
    const matchConditions = [{ expression: "request.user == 'guest:bob'" }];
    const webhook = { ...current.webhook, subjectAccessReviewVersion: 'v1beta1', matchConditions };
    current.webhook.matchConditions.push({ expression: "request.user != 'guest:bob'" });
    config.authorizers.splice(1, 0, { ...current, name: 'older', webhook });
    await writeFile(file, JSON.stringify(config));
  }

  /** There is no kubelet. So the Service leads to loopback, and the pod's container is run by hand, as the pod's account. */
  async function startAdmissionWebhooks(manifests) {
    const port = await supervisor.port();
    const objects = loadAll(manifests);
    for (const { clientConfig } of objects.flatMap(({ webhooks = [] }) => webhooks)) clientConfig.service.port = port;
    Object.assign(objects.find(({ kind }) => kind === 'Service').spec, {
      type: 'ExternalName',
      externalName: 'localhost',
    });
    await plane.kubectlOk(['apply', '-f', '-'], { input: objects.map((each) => JSON.stringify(each)).join('\n') });
    for (const namespace of ['default', OWN, 'kube-system']) {
      await create(`/api/v1/namespaces/${namespace}/serviceaccounts`, { metadata: { name: 'default' } });
    }

    const { serviceAccountName, containers } = objects.find(({ kind }) => kind === 'Deployment').spec.template.spec;
    const { kubeconfig } = await plane.users.serviceAccount(OWN, serviceAccountName);
    const local = [`--kubeconfig=${kubeconfig}`, `--secure-port=${port}`, '--bind-address=127.0.0.1'];
    async function areBothCalled() {
      const { spec } = await create(`${pods('default')}?dryRun=All`, pod());
      const { status } = await request(`${DEPLOYMENTS}?dryRun=All`, { body: deployment('a') });
      expect([spec.containers[0].resources.requests?.memory, status]).to.deep.equal(['64Mi', 422]);
    }
    const command = [...program('admission-webhooks'), ...containers[0].args, ...local];
    const probe = { client: { requestOk: areBothCalled }, path: '' };
    admission = supervisor.daemon({ name: 'admission', command, env: {}, probe, holdsData: false });
    await admission.start();
  }

  before('start the webhooks and a control plane', async function () {
    this.timeout(0);
    dir = await mkdtemp(join(tmpdir(), 'webhooks-'));
    supervisor = new Supervisor(dir, (error) => expect.fail(error.message));
    await compile(progress);
    const manifests = await runOrThrow(
      [...program('admission-webhooks'), 'webhooks', 'manifests', '--image=rules'],
      {},
    );
    plane = await startControlPlane({ dir: join(dir, 'plane'), kubeApiserverArgs: await startAccessWebhooks() });
    await startAdmissionWebhooks(manifests);
  });
  after('stop them', async () => {
    await supervisor?.teardown.run();
    await plane?.stop();
    if (dir) await rm(dir, { recursive: true, force: true });
  });

  describe('admission', () => {
    it('changes a pod, with a warning, in a dry run too', async () => {
      const asking = (name, requests) => ({ name, image: name, resources: { requests } });
      const sent = pod(asking('b', { memory: '1Gi' }), asking('c', { cpu: '1' }));
      for (const query of ['?dryRun=All', '']) {
        const { body, headers } = await request(pods('default') + query, { body: sent });
        expect(body.spec.containers.map(({ resources }) => resources.requests)).to.deep.equal([
          { memory: '64Mi' },
          { memory: '1Gi' },
          { cpu: '1', memory: '64Mi' },
        ]);
        expect(headers.warning).to.contain('the container a asks for no memory').and.contain('the container c');
      }
      expect((await request(pods('default'))).body.items).to.have.length(1);
    });

    it('refuses a create and an update by field', async () => {
      const refusal =
        '422 admission webhook "images.example.com" denied the request: Deployment.apps "a" is invalid: ' +
        'spec.template.spec.containers[0].image: Invalid value: "nginx": must be in registry.example.com';
      expect(await outcome(DEPLOYMENTS, { body: deployment('nginx') })).to.equal(refusal);
      await create(DEPLOYMENTS, deployment('registry.example.com/a'));
      expect(await outcome(`${DEPLOYMENTS}/a`, { method: 'PUT', body: deployment('nginx') })).to.equal(refusal);
    });

    it('holds kubectl scale to the limit on replicas, as it does a patch', async () => {
      await create(DEPLOYMENTS, { ...deployment('registry.example.com/a'), metadata: { name: 'scaled' } });
      const refusalOf = (...args) => plane.kubectlOk(args).catch(({ message }) => message);
      const why = '"scaled" is invalid: spec.replicas: Invalid value: 11: must be 10 at most';
      await plane.kubectlOk(['scale', 'deployment/scaled', '--replicas=10']);
      expect(await refusalOf('scale', 'deployment/scaled', '--replicas=11')).to.contain(why);
      expect(await refusalOf('patch', 'deployment/scaled', '-p', '{"spec":{"replicas":11}}')).to.contain(why);
      expect((await request(`${DEPLOYMENTS}/scaled`)).body.spec.replicas).to.equal(10);
    });

    it('puts its CA back into a configuration that has lost it', async () => {
      const path = `/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/${OWN}`;
      const bundle = async () => (await request(path)).body.webhooks[0].clientConfig.caBundle;
      const before = await bundle();
      const body = [{ op: 'remove', path: '/webhooks/0/clientConfig/caBundle' }];
      await plane.client.requestOk(path, {
        method: 'PATCH',
        headers: { 'content-type': 'application/json-patch+json' },
        body,
      });
      await eventually(async () => expect(await bundle()).to.equal(before));
    });

    it("refuses pods while it is down, but for its own and the system's", async () => {
      await admission.kill();
      const codeIn = async (namespace) => (await request(pods(namespace), { body: pod() })).status;
      expect(await Promise.all(['default', OWN, 'kube-system'].map(codeIn))).to.deep.equal([500, 201, 201]);
    });
  });

  describe('authentication and authorization', () => {
    before('let every user read the services and the secrets in default', async () => {
      const rules = [{ apiGroups: [''], resources: ['secrets', 'services'], verbs: ['list'] }];
      const binding = {
        roleRef: { kind: 'Role', name: 'look' },
        subjects: [{ kind: 'Group', name: 'system:authenticated' }],
      };
      const rbac = '/apis/rbac.authorization.k8s.io/v1/namespaces/default';
      await create(`${rbac}/roles`, { metadata: { name: 'look' }, rules });
      await create(`${rbac}/rolebindings`, { metadata: { name: 'look' }, ...binding });
      await eventually(() => plane.client.requestOk('/api/v1/namespaces/default/services', { as: guest('ann') }));
    });

    it("takes a guest's token, and no other", async () => {
      const whoIs = (as) => request('/apis/authentication.k8s.io/v1/selfsubjectreviews', { body: {}, as });
      expect((await whoIs(guest('ann'))).body.status.userInfo).to.deep.equal({
        username: 'guest:ann',
        groups: ['guests', 'system:authenticated'],
      });
      expect((await whoIs(guest('nobody'))).status).to.equal(401);
    });

    for (const [name, version] of Object.entries({ ann: 'v1', bob: 'v1beta1' })) {
      it(`allows, denies or leaves a request to RBAC, in ${version}`, async () => {
        const ask = (path) => outcome(`/api/v1/namespaces/${path}`, { as: guest(name) });
        expect([await ask(`guest-${name}/configmaps`), await ask('default/services')]).to.deep.equal(['200', '200']);
        expect(await ask('guest-cy/configmaps')).to.match(/^403 .* in the namespace "guest-cy"$/);
        expect(await ask('default/secrets')).to.match(/^403 .*: guests may not touch secrets$/);
      });
    }

    it('refuses a token while its hook fails, and logs why', async () => {
      await rm(guestList);
      expect((await request('/version', { as: guest('cy') })).status).to.equal(401);
      await eventually(() => expect(access.log()).to.contain('ENOENT').and.not.contain('token-of'));
    });

    it("lets nobody in while it is down, but for admins, probes and the cluster's own parts", async () => {
      const [user, scheduler] = await Promise.all(
        ['eve', 'system:kube-scheduler'].map((name) => plane.users.withCertificate(name)),
      );
      await plane.client.requestOk('/api/v1/namespaces/default/secrets', { as: user });
      await access.kill();
      const codeOf = async (path, as) => (await request(path, { as })).status;
      const services = '/api/v1/namespaces/default/services';
      expect([await codeOf(services, guest('dee')), await codeOf(services, user)]).to.deep.equal([401, 500]);
      expect([await codeOf(services), await codeOf(services, scheduler), await codeOf('/livez', {})]).to.deep.equal([
        200, 200, 200,
      ]);
    });
  });
});
