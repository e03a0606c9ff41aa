import { expect } from 'chai';
import { delegatingAuthenticator, delegatingAuthorizer } from '../../../src/apiserver/auth/delegation.js';
import { accessReview } from '../../../src/apiserver/cluster/access-review.js';
import { Reviewer } from '../../../src/apiserver/cluster/reviewer.js';
import { tokenReview } from '../../../src/apiserver/cluster/token-review.js';
import { silentLogger as log } from '../../../src/machinery/logger.js';
import { pathRequest } from './requests.js';

describe('a flood of reviews', () => {
  const { signal } = new AbortController();
  let answers, count;
  beforeEach(() => ([answers, count] = [[], 0]));
  const client = { send: () => new Promise((resolve) => answers.push(resolve)) };

  /** Asks 200 distinct questions, and gives how many of them reached the cluster. */
  function flood(ask) {
    const before = answers.length;
    for (let n = 0; n < 200; n++) ask(`made-up-${count++}`).catch(() => undefined);
    return answers.length - before;
  }

  it('gets 32 TokenReviews on a connection, 64 from an address and 128 in all, and as many again once they end', async () => {
    const tokens = new Reviewer(tokenReview, { client, log, signal });
    const authenticator = delegatingAuthenticator({ peerOf: () => ({}) }, tokens, log);
    const floodOn = (socket) =>
      flood((token) => authenticator.authenticate({ socket, headers: { authorization: `Bearer ${token}` } }, signal));
    const sockets = ['a', 'a', 'a', 'b', 'c', 'd'].map((remoteAddress) => ({ remoteAddress }));

    expect(sockets.map(floodOn)).to.deep.equal([32, 32, 0, 32, 32, 0]);
    for (const answer of answers) answer({ status: { authenticated: false } });
    await new Promise(setImmediate);
    expect(sockets.map(floodOn)).to.deep.equal([32, 32, 0, 32, 32, 0]);
  });

  it('gets 64 SubjectAccessReviews for anonymous callers, and leaves the rest to users', () => {
    const authorizer = delegatingAuthorizer(new Reviewer(accessReview, { client, log, signal }));
    const floodAs = (group) =>
      flood((name) =>
        authorizer.authorize({ username: 'u', groups: [group], extra: {} }, pathRequest(`/${name}`), signal),
      );
    expect(['system:unauthenticated', 'system:authenticated'].map(floodAs)).to.deep.equal([64, 200]);
  });
});
