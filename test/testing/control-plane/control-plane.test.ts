import { expect } from 'chai';
import { dirname } from 'node:path';
import { startControlPlane } from '../../../src/testing/index.js';
import {
  Authority,
  eventually,
  freshNamespace,
  FRONT_PROXY_NAME,
  plane,
  programs,
  useControlPlane,
  usePrograms,
} from '../../e2e/support/index.js';

const whoAmI = async (options) => {
  const { status, body } = await plane.client.request('/apis/authentication.k8s.io/v1/selfsubjectreviews', {
    body: {},
    ...options,
  });
  if (status !== 201) return status;
  const { username, groups } = body.status.userInfo;
  return { username, groups };
};

describe('the local control plane', () => {
  useControlPlane();

  it('runs kubectl as the admin, with input', async () => {
    const namespace = await freshNamespace();
    const input = '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}';
    expect(await plane.kubectl(['-n', namespace, 'create', '-f', '-'], { input })).to.eql({
      code: 0,
      stdout: 'configmap/a created\n',
      stderr: '',
    });
  });

  it('gives a failure of kubectl as an outcome', async () => {
    const { kubeconfig } = await plane.users.withCertificate('nobody');
    const { code, stderr } = await plane.kubectl(['get', 'secrets'], { kubeconfig });
    expect(code).to.equal(1);
    expect(stderr).to.contain('User "nobody" cannot list resource "secrets"');
  });

  it('keeps every character of a user’s name and groups', async () => {
    const as = await plane.users.withCertificate('zoë "z" #1\\', ['cn=a, b', 'cooks']);
    expect(await whoAmI({ as })).to.eql({
      username: 'zoë "z" #1\\',
      groups: ['cn=a, b', 'cooks', 'system:authenticated'],
    });
  });

  it('makes a user of a ServiceAccount, for requests and for kubectl', async () => {
    const as = await plane.users.serviceAccount('default', 'robot');
    expect(await whoAmI({ as })).to.include({ username: 'system:serviceaccount:default:robot' });
    const { stdout } = await plane.kubectl(['auth', 'whoami', '-o', 'jsonpath={.status.userInfo.username}'], {
      kubeconfig: as.kubeconfig,
    });
    expect(stdout).to.equal('system:serviceaccount:default:robot');
  });

  it('believes identity headers with the front proxy’s certificate, and not with one from another authority', async () => {
    const headers = { 'x-remote-user': 'ann', 'x-remote-group': ['a', 'b'] };
    const via = async (authority) => whoAmI({ headers, as: await authority.issue({ commonName: FRONT_PROXY_NAME }) });
    expect(await via(plane.authorities.frontProxy)).to.eql({
      username: 'ann',
      groups: ['a', 'b', 'system:authenticated'],
    });
    expect(await via(await Authority.create('stranger'))).to.equal(401);
  });

  it('streams a watch, to a request and to kubectl', async () => {
    const namespace = await freshNamespace();
    const path = `/api/v1/namespaces/${namespace}/configmaps`;
    const { metadata } = await plane.client.requestOk(path);
    const watch = await plane.client.stream(`${path}?watch=1&resourceVersion=${metadata.resourceVersion}`);
    const kubectl = plane.spawnKubectl(['-n', namespace, 'get', 'configmaps', '--watch', '-o', 'name']);
    await plane.client.requestOk(path, { body: { metadata: { name: 'a' } } });

    expect(await watch.next()).to.nested.include({ type: 'ADDED', 'object.metadata.name': 'a' });
    await eventually(() => expect(kubectl.stdout).to.equal('configmap/a\n'));
    watch.close();
    expect(await watch.next()).to.equal(undefined);
    await kubectl.stop();
  });

  it('refuses to start a second time in the same folder', async () => {
    const dir = dirname(plane.admin.kubeconfig);
    const outcome = await startControlPlane({ dir }).catch((error) => error.message);
    expect(outcome).to.equal(`a control plane is already running in ${dir}: use that one, or stop it first`);
  });

  describe('with the controller manager', () => {
    usePrograms(programs.kubeControllerManager);

    it('counts quota and collects garbage', async function () {
      this.timeout(120_000);
      await plane.startControllerManager();
      const root = `/api/v1/namespaces/${await freshNamespace()}`;
      const create = (plural, body) => plane.client.requestOk(`${root}/${plural}`, { body });
      const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'gone', uid: 'gone' }];
      await create('configmaps', { metadata: { name: 'orphan', ownerReferences } });
      await create('resourcequotas', { metadata: { name: 'q' }, spec: { hard: { 'count/secrets': '1' } } });

      await eventually(
        async () => {
          expect((await plane.client.request(`${root}/configmaps/orphan`)).status).to.equal(404);
          expect((await plane.client.requestOk(`${root}/resourcequotas/q`)).status.used).to.eql({
            'count/secrets': '0',
          });
        },
        { timeoutMs: 60_000 },
      );
    });
  });
});
