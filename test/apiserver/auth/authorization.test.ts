import { expect } from 'chai';
import { delegatingAuthorizer } from '../../../src/apiserver/auth/delegation.js';
import { authorize } from '../../../src/apiserver/auth/filters.js';
import { accessReview } from '../../../src/apiserver/cluster/access-review.js';
import { Reviewer } from '../../../src/apiserver/cluster/reviewer.js';
import { silentLogger as log } from '../../../src/machinery/logger.js';
import { rejection, startFakeCluster } from '../../client/fake-cluster.js';
import { pathRequest, resourceRequest } from './requests.js';

const BOB = { username: 'bob', uid: 'u1', groups: ['cooks'], extra: { scopes: ['a'] } };
const answerWith = (status) => (call) => call.answer(201, { status });

describe('delegated authorization', () => {
  let fake, request;
  beforeEach(async () => {
    fake = await startFakeCluster(answerWith({ allowed: true }));
    const { signal } = new AbortController();
    const filter = authorize(delegatingAuthorizer(new Reviewer(accessReview, { client: fake.client, log, signal })));
    request = async (info, user = BOB) => filter({ user, info, signal });
  });
  afterEach(() => fake.close());

  it('asks with the whole identity, and with no selectors where there are none', async () => {
    await request(resourceRequest({ verb: 'update', name: 'w', subresource: 'status' }));
    await request(pathRequest('/apis'));
    const user = { user: 'bob', uid: 'u1', groups: ['cooks'], extra: { scopes: ['a'] } };
    const target = { namespace: 'n', group: 'example.com', version: 'v1', resource: 'widgets', name: 'w' };
    expect(fake.calls.map((call) => call.body.spec)).to.deep.equal([
      { ...user, resourceAttributes: { ...target, verb: 'update', subresource: 'status' } },
      { ...user, nonResourceAttributes: { path: '/apis', verb: 'get' } },
    ]);
  });

  it('sends selectors as requirements, without those that compare numbers', async () => {
    const inSet = { key: 'k', operator: 'In', values: ['1'] };
    await request(resourceRequest({ labelSelector: 'k>1,k in (1)', fieldSelector: [inSet] }));
    await request(resourceRequest({ labelSelector: 'k>1' }));
    const [both, none] = fake.calls.map((call) => call.body.spec.resourceAttributes);
    expect(both).to.deep.include({
      labelSelector: { requirements: [inSet] },
      fieldSelector: { requirements: [inSet] },
    });
    expect(none).not.to.have.any.keys('labelSelector', 'fieldSelector');
  });

  it("never gives one identity's cached answer to another", async () => {
    await request(resourceRequest());
    fake.handle = answerWith({ allowed: false });
    await request(resourceRequest());
    for (const change of [{ username: 'eve' }, { uid: 'u2' }, { groups: [] }, { extra: {} }]) {
      expect((await rejection(request(resourceRequest(), { ...BOB, ...change }))).code).to.equal(403);
    }
  });

  it('needs no review for system:masters or for exactly the three health paths', async () => {
    await request(resourceRequest(), { ...BOB, groups: ['system:masters'] });
    for (const path of ['/healthz', '/livez', '/readyz', '/readyz/store', '/version']) await request(pathRequest(path));
    const asked = fake.calls.map((call) => call.body.spec.nonResourceAttributes.path);
    expect(asked).to.deep.equal(['/readyz/store', '/version']);
  });

  for (const [info, status, message] of [
    [
      resourceRequest(),
      {},
      'widgets.example.com is forbidden: User "bob" cannot list resource "widgets" in API group "example.com" in the namespace "n"',
    ],
    [
      resourceRequest({ verb: 'patch', namespace: '', name: 'w', subresource: 'status' }),
      { reason: 'RBAC: role "x" not found' },
      'widgets.example.com "w" is forbidden: User "bob" cannot patch resource "widgets/status" in API group "example.com" at the cluster scope: RBAC: role "x" not found',
    ],
    [pathRequest('/<b>'), { denied: true, reason: 'no' }, 'forbidden: User "bob" cannot get path "/&lt;b&gt;": no'],
  ]) {
    it(`answers 403, fresh and from the cache: ${message}`, async () => {
      fake.handle = answerWith({ allowed: false, ...status });
      for (let time = 0; time < 2; time++) {
        expect((await rejection(request(info))).status).to.include({ code: 403, reason: 'Forbidden', message });
      }
    });
  }

  it("answers 500 when the review fails, and not with the cluster's own code", async () => {
    fake.handle = (call) => call.answer(403, { message: 'not you' });
    expect((await rejection(request(resourceRequest()))).status).to.include({
      code: 500,
      message: 'Internal error occurred: cannot authorize the request: the cluster answered 403: not you',
    });
  });
});
