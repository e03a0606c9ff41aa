import { expect } from 'chai';
import { auditorOf } from '../../../src/apiserver/audit/open-auditor.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { failureIn, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';

const AUTHN = 'authentication.k8s.io';
const NODE_NAME = 'authentication.kubernetes.io/node-name';
const ANN = { username: 'ann', groups: [], extra: {} };
const AGENT = {
  username: 'system:serviceaccount:ops:agent',
  groups: [],
  extra: { [NODE_NAME]: ['n1'], 'a.io/b': ['c'] },
};
const onList = (mode) => `impersonate-on:${mode}:list library.example.com east shelves`;
const AS_BOB = [onList('user-info'), `impersonate:user-info ${AUTHN} users bob`];

describe('constrained impersonation', () => {
  const start = useApiServers();

  /** A server on which `caller` has just these rights, and anyone else may do anything. */
  async function serve(rights, caller = ANN) {
    const seen = { asked: [], askers: [], user: undefined, events: [] };
    const authorize = (user, { verb, group, namespace, resource, subresource, name, path }) => {
      if (!verb.startsWith('impersonate')) return (seen.user = user) && { kind: 'allow' };
      const question = [verb, group, namespace, resource ?? path, subresource, name].filter(Boolean).join(' ');
      seen.asked.push(question);
      seen.askers.push(user);
      if (rights.includes(`fails: ${question}`)) throw new Error('the cluster is down');
      return { kind: rights.includes(question) ? 'allow' : 'no-opinion' };
    };
    const file = { admit: () => true, push: (line) => seen.events.push(JSON.parse(line)) };
    const auditor = auditorOf({ rules: [{ level: 'Metadata', omitStages: ['RequestReceived'] }] }, { file }, () => {});
    const api = await start({ authenticator: { authenticate: () => caller }, authorizer: { authorize }, auditor });
    const as = (user, more = {}, path = SHELVES) => api.get(path, { 'impersonate-user': user, ...more });
    return { api, seen, as };
  }

  for (const [mode, caller, username, identity, groups] of [
    ['user-info', ANN, 'bob', 'users bob', []],
    ['user-info', ANN, 'system:node:NOT_A_NAME', 'users system:node:NOT_A_NAME', []],
    [
      'serviceaccount',
      ANN,
      'system:serviceaccount:shop:till',
      'shop serviceaccounts till',
      ['system:serviceaccounts', 'system:serviceaccounts:shop'],
    ],
    ['arbitrary-node', ANN, 'system:node:n1', 'nodes n1', ['system:nodes']],
    ['associated-node', AGENT, 'system:node:n1', 'nodes *', ['system:nodes']],
  ]) {
    const rights = [onList(mode), `impersonate:${mode} ${AUTHN} ${identity}`];

    it(`gives ${username} in the mode ${mode}, and audits that`, async () => {
      const { seen, as } = await serve(rights, caller);
      expect((await as(username)).code).to.equal(200);
      expect(seen.asked).to.eql(rights);
      expect(seen.user).to.deep.include({ username, groups: [...groups, 'system:authenticated'] });
      await eventually(() => expect(seen.events).to.have.length(1));
      expect(seen.events[0].authenticationMetadata).to.eql({ impersonationConstraint: `impersonate:${mode}` });
      expect([seen.events[0].user.username, seen.events[0].impersonatedUser.username]).to.eql([
        caller.username,
        username,
      ]);
    });

    it(`needs both rights for ${username} in the mode ${mode}`, async () => {
      for (const right of rights) {
        const { seen, as } = await serve([right], caller);
        expect([(await as(username)).code, seen.user]).to.eql([403, undefined]);
      }
    });
  }

  it('allows only the requests that are named', async () => {
    const { as } = await serve([...AS_BOB, 'impersonate-on:user-info:get /version']);
    expect([(await as('bob')).code, (await as('bob', {}, '/version')).code]).to.eql([200, 200]);
    expect(failureIn(await as('bob', {}, `${SHELVES}/a`))).to.include('cannot impersonate-on:user-info:get resource');
    expect((await as('bob', {}, `${SHELVES}?watch=true`)).code).to.equal(403);
  });

  describe("of a pod's own node", () => {
    const rights = [onList('associated-node'), `impersonate:associated-node ${AUTHN} nodes *`];

    it("shows the authorizer only the keys of the caller's extra", async () => {
      const { seen, as } = await serve(rights, AGENT);
      await as('system:node:n1');
      const extra = { 'authentication.kubernetes.io/associated-node-keys': ['a.io/b', NODE_NAME] };
      expect(seen.askers).to.eql(Array(2).fill({ ...AGENT, extra }));
    });

    it('gives no other node, even after a success', async () => {
      const { as } = await serve(rights, AGENT);
      expect([(await as('system:node:n1')).code, (await as('system:node:n2')).code]).to.eql([200, 403]);
    });

    for (const [title, caller] of [
      ['is no service account', { ...AGENT, username: 'ann' }],
      ['names two nodes', { ...AGENT, extra: { [NODE_NAME]: ['n1', 'n2'] } }],
    ]) {
      it(`is refused to a caller that ${title}`, async () =>
        expect((await (await serve(rights, caller)).as('system:node:n1')).code).to.equal(403));
    }
  });

  for (const username of ['system:node:n1', 'system:serviceaccount:shop:till']) {
    it(`leaves ${username} with anything besides its name to the plain verb`, async () => {
      const { seen, as } = await serve([]);
      for (const header of ['impersonate-group', 'impersonate-uid', 'impersonate-extra-a.io%2fb']) {
        expect((await as(username, { [header]: 'x' })).code).to.equal(403);
      }
      expect(seen.asked.map((question) => question.split(' ')[0])).to.eql(Array(3).fill('impersonate'));
    });
  }

  it("asks about a user's UID, groups and extras", async () => {
    const rights = [
      ...AS_BOB,
      ...['uids 7', 'groups g', 'userextras a.io/b c'].map((part) => `impersonate:user-info ${AUTHN} ${part}`),
    ];
    const headers = { 'impersonate-uid': '7', 'impersonate-group': 'g', 'impersonate-extra-a.io%2fb': 'c' };
    const { seen, as } = await serve(rights);
    expect([(await as('bob', headers)).code, seen.asked]).to.eql([200, rights]);
    for (const name of Object.keys(headers))
      expect((await as('bob', { ...headers, [name]: 'other' })).code).to.equal(403);
  });

  const WILDCARDS = ['groups *', 'userextras * *'].map((part) => `impersonate:user-info ${AUTHN} ${part}`);
  const FOUR = ['a', 'b', 'c', 'd'];

  it('asks once for four groups, and once for four extras', async () => {
    const { seen, as } = await serve([...AS_BOB, ...WILDCARDS]);
    expect((await as('bob', { 'impersonate-group': FOUR, 'impersonate-extra-a.io%2fb': FOUR })).code).to.equal(200);
    expect(seen.asked).to.eql([...AS_BOB, ...WILDCARDS]);
  });

  it('asks for each group if the wildcard is refused', async () => {
    const { as } = await serve([...AS_BOB, ...FOUR.map((name) => `impersonate:user-info ${AUTHN} groups ${name}`)]);
    expect((await as('bob', { 'impersonate-group': FOUR })).code).to.equal(200);
  });

  for (const [headers, why] of [
    [{ 'impersonate-group': [...FOUR, 'system:masters'] }, 'never gives the group system:masters'],
    [{ 'impersonate-group': [...FOUR, ''] }, "a group's name must not be empty"],
    [{ 'impersonate-extra-scopes': FOUR }, "an extra's key must be like example.com/key"],
    [{ 'impersonate-extra-a.io%2f%42': FOUR }, "an extra's key must be like example.com/key"],
    [{ 'impersonate-extra-a.io%2fb': [...FOUR, ''] }, "an extra's value must not be empty"],
  ]) {
    it(`refuses ${JSON.stringify(headers)} whatever the rights`, async () => {
      const { as } = await serve([...AS_BOB, ...WILDCARDS]);
      expect(failureIn(await as('bob', headers)))
        .to.match(/^403 /)
        .and.include(why);
    });
  }

  it('falls back to the plain verb, audits no constraint, and tries that first next time', async () => {
    const { api, seen, as } = await serve(['impersonate users bob']);
    expect([(await as('bob')).code, (await as('bob')).code, (await as('eve')).code]).to.eql([200, 200, 403]);
    expect(seen.asked.slice(0, 3)).to.eql([onList('user-info'), 'impersonate users bob', 'impersonate users bob']);
    await eventually(() => expect(seen.events).to.have.length(3));
    for (const event of seen.events) expect(event).not.to.have.property('authenticationMetadata');
    expect((await api.get('/metrics')).text)
      .to.include('apiserver_impersonation_attempts_total{mode="legacy",decision="allowed"} 2')
      .and.include('apiserver_impersonation_attempts_total{mode="",decision="denied"} 1');
  });

  for (const failing of AS_BOB) {
    it(`refuses the request if the review of "${failing}" fails`, async () => {
      const { seen, as } = await serve([...AS_BOB, `fails: ${failing}`, 'impersonate users bob']);
      expect([(await as('bob')).code, seen.user]).to.eql([500, undefined]);
    });
  }
});
