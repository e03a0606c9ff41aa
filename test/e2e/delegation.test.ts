import { expect } from 'chai';
import { startDelegation } from '../../src/apiserver/auth/delegation.js';
import { connectToCluster } from '../../src/apiserver/cluster/connect.js';
import { stringAt } from '../../src/client/fields.js';
import { Informer } from '../../src/client/informer.js';
import { pathRequest, resourceRequest } from '../apiserver/auth/requests.js';
import { serveWhoAmI, whoAmI } from '../apiserver/auth/who-am-i.js';
import { callers } from '../apiserver/server/listener/callers.js';
import { recordingLogger, rejection } from '../client/fake-cluster.js';
import { Authority, eventually, freshNamespace, FRONT_PROXY_NAME, plane, useControlPlane } from './support/index.js';

const CONFIG_MAP = '/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication';
const { signal } = new AbortController();

async function kubectl(command) {
  const { code, stderr } = await plane.kubectl(command.split(' '));
  expect(code, stderr).to.equal(0);
}

describe('delegation to a real kube-apiserver', () => {
  useControlPlane();
  let namespace, client, log, delegation, server;

  const authorize = async (username, info, groups = []) =>
    delegation.authorizer.authorize({ username, groups, extra: {} }, info, signal);
  function who(identity, headers = {}) {
    const caller = callers['HTTP/2'](server.port, identity);
    return whoAmI(caller, headers).finally(caller.close);
  }

  before('start with no roles, then follow the advice in the log', async () => {
    [namespace, log] = [await freshNamespace('delegation'), recordingLogger()];
    client = await connectToCluster((await plane.users.serviceAccount(namespace, 'server')).kubeconfig);
    delegation = startDelegation({ authenticationCluster: client, authorizationCluster: client, log });
    server = await serveWhoAmI(delegation);

    expect((await rejection(authorize('anyone', pathRequest('/apis')))).code).to.equal(403);
    const advice = () => new Set(log.lines.flatMap((line) => /^error: .*: kubectl (.*)/.exec(line)?.[1] ?? []));
    await eventually(() => expect(advice().size).to.equal(2));
    expect(delegation.trust.isLoaded).to.equal(false);
    for (const command of advice()) {
      await kubectl(command.replace('NAMESPACE:ACCOUNT', `${namespace}:server`).replace('NAME', namespace));
    }
    await eventually(() => authorize('anyone', pathRequest('/apis')));
    await eventually(() => expect(delegation.trust.isLoaded).to.equal(true));
  });
  after(() => {
    delegation?.close();
    client?.close();
    return server?.close();
  });

  it("believes the cluster's front proxy, and no other name from its CA", async () => {
    const { frontProxy } = plane.authorities;
    const headers = { 'X-Remote-User': 'bob', 'X-Remote-Group': 'cooks', 'X-Remote-Extra-Scopes': 'a' };
    expect(await who(await frontProxy.issue({ commonName: FRONT_PROXY_NAME }), headers)).to.deep.include({
      username: 'bob',
      groups: ['cooks', 'system:authenticated'],
      extra: { scopes: ['a'] },
    });
    expect(await who(await frontProxy.issue({ commonName: 'stranger' }), headers)).to.equal(401);
  });

  for (const [credential, makeUser] of [
    ['a certificate', () => plane.users.withCertificate('ada', ['cooks', 'waiters'])],
    ['a token', () => plane.users.serviceAccount(namespace, 'robot')],
  ]) {
    it(`sees the same user behind ${credential} as kube-apiserver does`, async () => {
      const user = await makeUser();
      const { status } = await plane.client.requestOk('/apis/authentication.k8s.io/v1/selfsubjectreviews', {
        as: user,
        body: {},
      });
      expect(status.userInfo.username).to.equal(user.name);
      expect(await who(user, user.token ? { authorization: `Bearer ${user.token}` } : {})).to.deep.equal(
        status.userInfo,
      );
    });
  }

  it('refuses a made-up token', async () => {
    expect(await who({}, { authorization: 'Bearer made-up' })).to.equal(401);
  });

  for (const [key, commonName, headers] of [
    ['client-ca-file', 'ada', {}],
    ['requestheader-client-ca-file', FRONT_PROXY_NAME, { 'X-Remote-User': 'ada' }],
  ]) {
    it(`follows a CA that is added to ${key}, and then removed`, async () => {
      const pair = await Authority.create('newcomer');
      const ada = await new Authority(pair).issue({ commonName });
      const original = (await plane.client.requestOk(CONFIG_MAP)).data[key];
      async function publish(pem) {
        const patch = JSON.stringify({ data: { [key]: pem } });
        const target = ['-n', 'kube-system', 'configmap', 'extension-apiserver-authentication'];
        expect((await plane.kubectl(['patch', ...target, '-p', patch])).code).to.equal(0);
      }

      expect(await who(ada, headers)).to.equal(401);
      await publish(original + pair.cert);
      await eventually(async () => expect((await who(ada, headers)).username).to.equal('ada'));
      await publish(original);
      await eventually(async () => expect(await who(ada, headers)).to.equal(401));
    });
  }

  it("gets RBAC's verdicts, with every kind of selector", async () => {
    await kubectl(`-n ${namespace} create role one --verb=list --resource=configmaps --resource-name=menu`);
    await kubectl(`-n ${namespace} create rolebinding one --role=one --group=cooks`);
    const info = resourceRequest({
      namespace,
      group: '',
      resource: 'configmaps',
      name: 'menu',
      fieldSelector: [{ key: 'metadata.name', operator: 'In', values: ['menu'] }],
      labelSelector: 'a!=,b,!c,d>1',
    });
    // A new name each time, as a refusal from before the binding took effect would be cached.
    let attempt = 0;
    await eventually(async () =>
      expect((await authorize(`cook-${attempt++}`, info, ['cooks'])).kind).to.equal('allow'),
    );
    expect((await authorize('waiter', info)).kind).to.equal('no-opinion');
    expect((await authorize('cook', { ...info, name: '', fieldSelector: [] }, ['cooks'])).kind).to.equal('no-opinion');
  });

  it('lets the aggregator read OpenAPI only as a member of system:authenticated', async () => {
    const info = pathRequest('/openapi/v3');
    expect((await authorize('system:aggregator', info)).kind).to.equal('no-opinion');
    expect((await authorize('system:aggregator', info, ['system:authenticated'])).kind).to.equal('allow');
  });

  it('keeps an informer current across the end of a watch, with no second list', async () => {
    const admin = await connectToCluster(plane.admin.kubeconfig);
    const [changes, errors] = [[], []];
    let [lists, watches] = [0, 0];
    const informer = new Informer({
      client: { send: (call) => (lists++, admin.send(call)), stream: (call) => (watches++, admin.stream(call)) },
      path: `/api/v1/namespaces/${namespace}/configmaps`,
      selectors: { fieldSelector: 'metadata.name=followed' },
      parse: (object) => stringAt(object, 'data', 'dish'),
      onChange: ({ before, after }) => changes.push([before, after]),
      onError: (error) => errors.push(error),
      timing: { backoff: { firstDelayMs: 10, factor: 1, maxDelayMs: 10 }, watchSeconds: 1, graceMs: 20_000 },
    });
    try {
      await eventually(() => expect(informer.hasSynced).to.equal(true));
      await kubectl(`-n ${namespace} create configmap followed --from-literal=dish=soup`);
      const watchesSoFar = watches;
      await eventually(() => expect(watches).to.be.above(watchesSoFar));
      await kubectl(`-n ${namespace} patch configmap followed -p {"data":{"dish":"stew"}}`);
      await kubectl(`-n ${namespace} delete configmap followed`);
      await eventually(() => expect(changes).to.have.length(3));
      expect(changes).to.deep.equal([
        [undefined, 'soup'],
        ['soup', 'stew'],
        ['stew', undefined],
      ]);
      expect([lists, errors]).to.deep.equal([1, []]);
    } finally {
      informer.close();
      admin.close();
    }
  });
});
