import { expect } from 'chai';
import { Authority, eventually, FRONT_PROXY_NAME, plane, server } from './support/index.js';
import { GROUP, pizza, useRestaurant } from './support/restaurant.js';

describe('access', () => {
  const here = useRestaurant();
  beforeEach(() => here.create(pizza('house')));

  async function grantList(user) {
    await here.kubectl(['create', 'role', 'diner', '--verb=list', '--resource=pizzas']);
    await here.kubectl(['create', 'rolebinding', 'diner', '--role=diner', `--user=${user.name}`]);
  }
  const refusal = (user) =>
    `pizzas.${GROUP} is forbidden: User "${user.name}" cannot list resource "pizzas" in API group "${GROUP}" in the namespace "${here.namespace}"`;

  it('needs a RoleBinding through the aggregator', async () => {
    const user = await plane.users.withCertificate('zoë', ['cn=a, system:masters']);
    const list = () => here.tryKubectl(['get', 'pizzas', '-o', 'name'], { kubeconfig: user.kubeconfig });
    expect(await list()).to.include({ code: 1, stderr: `Error from server (Forbidden): ${refusal(user)}\n` });
    await grantList(user);
    await eventually(async () => expect(await list()).to.include({ code: 0, stdout: `pizza.${GROUP}/house\n` }));
  });

  const callers = {
    'a token': (name) => plane.users.serviceAccount(here.namespace, name),
    'a client certificate': (name) => plane.users.withCertificate(name),
  };
  for (const [credential, makeUser] of Object.entries(callers)) {
    it(`needs a RoleBinding when called directly with ${credential}`, async () => {
      const [stranger, diner] = [await makeUser('stranger'), await makeUser('diner')];
      await grantList(diner);
      // Once kube-apiserver knows the binding, so that the server has no refusal to cache.
      await eventually(() => plane.client.requestOk(here.pizzas, { as: diner }));

      expect((await server.client.request(here.pizzas, { as: stranger })).body).to.include({
        code: 403,
        message: refusal(stranger),
      });
      expect((await server.client.requestOk(here.pizzas, { as: diner })).items).to.have.length(1);
      expect((await server.client.request(`${here.pizzas}/house`, { as: diner, method: 'DELETE' })).status).to.equal(
        403,
      );
    });
  }

  it('lets a direct caller impersonate only whom RBAC names, with just the rights of that user', async () => {
    const manager = await plane.users.withCertificate(`manager-${here.namespace}`);
    const diner = await plane.users.serviceAccount(here.namespace, 'diner');
    await grantList(diner);
    await here.kubectl([
      'create',
      'role',
      'act',
      '--verb=impersonate',
      '--resource=serviceaccounts',
      '--resource-name=diner',
    ]);
    await here.kubectl(['create', 'rolebinding', 'act', '--role=act', `--user=${manager.name}`]);
    const as = (name, more = {}) => ({ as: manager, headers: { 'impersonate-user': name, ...more } });
    await eventually(() => plane.client.requestOk(here.pizzas, as(diner.name)));

    const requests = [
      [here.pizzas, as(diner.name)],
      [`${here.pizzas}/house`, as(diner.name)],
      [here.pizzas, as('someone-else')],
      [here.pizzas, as(diner.name, { 'impersonate-group': 'system:masters' })],
      [here.pizzas, as(diner.name, { 'impersonate-uid': '1' })],
      [here.pizzas, as(diner.name, { 'impersonate-extra-scopes': 'all' })],
    ];
    const answers = (client) =>
      Promise.all(requests.map(async (request) => (await client.request(...request)).body.message ?? 'allowed'));
    const direct = await answers(server.client);
    expect(direct.map((answer) => answer === 'allowed')).to.deep.equal([true, false, false, false, false, false]);
    expect(direct).to.deep.equal(await answers(plane.client));
  });

  it('lets a direct caller with constrained rights be one user, for one kind of request', async () => {
    const [agent, diner] = [
      await plane.users.withCertificate(`agent-${here.namespace}`),
      { name: `diner-${here.namespace}` },
    ];
    await grantList(diner);
    const rules = [
      {
        apiGroups: ['authentication.k8s.io'],
        resources: ['users'],
        resourceNames: [diner.name],
        verbs: ['impersonate:user-info'],
      },
      { apiGroups: [GROUP], resources: ['pizzas'], verbs: ['impersonate-on:user-info:list'] },
    ];
    await plane.client.requestOk('/apis/rbac.authorization.k8s.io/v1/clusterroles', {
      body: { metadata: { name: agent.name }, rules },
    });
    await here.kubectl([
      'create',
      'clusterrolebinding',
      agent.name,
      `--clusterrole=${agent.name}`,
      `--user=${agent.name}`,
    ]);
    // The server would cache a refusal from before RBAC has seen these.
    await eventually(async () => {
      await plane.client.requestOk(here.pizzas, { headers: { 'impersonate-user': diner.name } });
      const canI = ['auth', 'can-i', 'impersonate-on:user-info:list', 'pizzas', `--as=${agent.name}`];
      expect((await here.tryKubectl(canI)).stdout).to.equal('yes\n');
    });
    const as = (name) => ({ as: agent, headers: { 'impersonate-user': name } });
    await server.client.requestOk(here.pizzas, as(diner.name));
    const refusal = async (path, name) => (await server.client.request(path, as(name))).body.message;
    expect(await refusal(`${here.pizzas}/house`, diner.name)).to.include(
      'cannot impersonate-on:user-info:get resource "pizzas"',
    );
    expect(await refusal(here.pizzas, 'someone-else')).to.include('cannot impersonate:user-info resource "users"');
  });

  it('answers a bad token with 401', async () => {
    const { body } = await server.client.request(here.pizzas, { as: { token: 'made-up' } });
    expect(body).to.include({ kind: 'Status', code: 401, reason: 'Unauthorized' });
  });

  describe('with identity headers', () => {
    const headers = { 'x-remote-user': 'boss', 'x-remote-group': 'system:masters' };
    const cases = {
      "the front proxy's certificate": [
        200,
        () => plane.authorities.frontProxy.issue({ commonName: FRONT_PROXY_NAME }),
      ],
      'no certificate': [403, () => ({})],
      "the front proxy's name from the users' CA": [
        403,
        () => plane.authorities.client.issue({ commonName: FRONT_PROXY_NAME }),
      ],
      "the front proxy's name from an unknown CA": [
        401,
        async () => (await Authority.create('unknown')).issue({ commonName: FRONT_PROXY_NAME }),
      ],
      "another name from the front proxy's CA": [
        401,
        () => plane.authorities.frontProxy.issue({ commonName: 'other' }),
      ],
    };
    for (const [name, [status, credentials]] of Object.entries(cases)) {
      it(`is ${status} for ${name}`, async () => {
        const reply = await server.client.request(here.pizzas, { as: await credentials(), headers });
        expect(reply.status).to.equal(status);
      });
    }
  });

  it('is open to anyone for health and version, and not for discovery', async () => {
    const statusOf = async (path) => (await server.client.request(path, { as: {} })).status;
    const paths = ['/healthz', '/livez', '/readyz', '/version', '/apis'];
    expect(await Promise.all(paths.map(statusOf))).to.deep.equal([200, 200, 200, 200, 403]);
  });
});
