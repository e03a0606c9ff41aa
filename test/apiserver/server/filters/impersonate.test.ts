import { expect } from 'chai';
import { failureIn } from '../../../fixtures/library-objects.js';
import { PROTOCOLS, useApiServers } from '../../../support/api-server.js';

describe('impersonation', () => {
  const start = useApiServers();

  /** Gives the reply, what the caller was checked for, and whom the request itself was authorized as. */
  async function ask(headers, protocol = 'h2') {
    const seen = { checks: [], user: undefined };
    const authorize = (user, { verb, group, namespace, resource, subresource, name }) => {
      if (verb.startsWith('impersonate-on:')) return { kind: 'no-opinion' };
      if (verb !== 'impersonate') seen.user = user;
      else seen.checks.push([user.username, group, namespace, resource, subresource, name].filter(Boolean).join(' '));
      return { kind: name === 'off-limits' ? 'no-opinion' : 'allow' };
    };
    const server = await start({ authorizer: { authorize }, protocol });
    return { reply: await server.get('/version', headers), ...seen };
  }

  for (const protocol of PROTOCOLS) {
    it(`authorizes each part of the identity as the caller, on ${protocol}`, async () => {
      const { checks, user } = await ask(
        {
          'impersonate-user': 'ann',
          'impersonate-group': ['a, system:masters', 'b'],
          'impersonate-uid': '7',
          'impersonate-extra-x.io%2fscopes': ['r', 'w'],
        },
        protocol,
      );
      expect(checks).to.deep.equal([
        'tester users ann',
        'tester authentication.k8s.io uids 7',
        'tester groups a, system:masters',
        'tester groups b',
        'tester authentication.k8s.io userextras x.io/scopes r',
        'tester authentication.k8s.io userextras x.io/scopes w',
      ]);
      expect(user).to.deep.equal({
        username: 'ann',
        uid: '7',
        groups: ['a, system:masters', 'b', 'system:authenticated'],
        extra: { 'x.io/scopes': ['r', 'w'] },
      });
    });
  }

  it("gives a service account its namespace's groups", async () => {
    const { checks, user } = await ask({ 'impersonate-user': 'system:serviceaccount:shop:till' });
    expect(checks).to.deep.equal(['tester shop serviceaccounts till']);
    expect(user.groups).to.deep.equal([
      'system:serviceaccounts',
      'system:serviceaccounts:shop',
      'system:authenticated',
    ]);
  });

  it('does not make the anonymous user authenticated', async () => {
    expect((await ask({ 'impersonate-user': 'system:anonymous' })).user.groups).to.deep.equal([
      'system:unauthenticated',
    ]);
  });

  for (const header of ['impersonate-user', 'impersonate-group', 'impersonate-uid', 'impersonate-extra-k']) {
    it(`refuses the request if ${header} is not allowed`, async () => {
      const { reply, user } = await ask({ 'impersonate-user': 'ann', [header]: 'off-limits' });
      expect(failureIn(reply)).to.match(
        /^403 Forbidden: .*"off-limits" is forbidden: User "tester" cannot impersonate resource/,
      );
      expect(user).to.equal(undefined);
    });
  }

  it('refuses a group with no user', async () => {
    expect(failureIn((await ask({ 'impersonate-group': 'a' })).reply)).to.match(/^400 .* needs Impersonate-User/);
  });
});
