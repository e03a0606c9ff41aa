import { expect } from 'chai';
import { accessReview } from '../../../src/apiserver/cluster/access-review.js';
import { Reviewer } from '../../../src/apiserver/cluster/reviewer.js';
import { tokenReview } from '../../../src/apiserver/cluster/token-review.js';
import { recordingLogger, rejection, startFakeCluster } from '../../client/fake-cluster.js';

const ALLOWED = { allowed: true, denied: false, reason: '' };
const answerWith = (status) => (call) => call.answer(201, { status });
const allow = answerWith({ allowed: true });

describe('Reviewer', () => {
  let fake, log, closing, nowMs;
  beforeEach(async () => {
    fake = await startFakeCluster();
    [log, closing, nowMs] = [recordingLogger(), new AbortController(), 1000];
  });
  afterEach(() => {
    closing.abort();
    fake.close();
  });

  function reviewing(type, attemptTimeoutMs = 20_000) {
    const backoff = { firstDelayMs: 1, factor: 1, maxDelayMs: 1 };
    const timing = { attemptTimeoutMs, backoff, clock: { now: () => nowMs } };
    const reviewer = new Reviewer(type, { client: fake.client, log, signal: closing.signal, timing });
    return (spec = {}, signal = new AbortController().signal) => reviewer.review(spec, signal);
  }

  for (const allowed of [true, false]) {
    it(`answers allowed=${allowed} from the cache for 10 s, with no promise`, async () => {
      const review = reviewing(accessReview);
      fake.handle = answerWith({ allowed });
      await review();
      fake.handle = answerWith({ allowed: !allowed });
      nowMs += 10_000;
      expect(review().allowed).to.equal(allowed);
      nowMs += 1;
      expect((await review()).allowed).to.equal(!allowed);
    });
  }

  it('tells apart long specs that differ only at the end', async () => {
    const review = reviewing(accessReview);
    fake.handle = (call) => answerWith({ allowed: call.body.spec.user.endsWith('a') })(call);
    const long = 'x'.repeat(20_000);
    expect((await review({ user: `${long}a` })).allowed).to.equal(true);
    expect((await review({ user: `${long}b` })).allowed).to.equal(false);
  });

  it('forgets the least recently used of more than 8,192 answers', async () => {
    let calls = 0;
    const client = { send: async () => ({ status: { allowed: ++calls > 0 } }) };
    const timing = { clock: { now: () => nowMs } };
    const reviewer = new Reviewer(accessReview, { client, log, signal: closing.signal, timing });
    for (const user of [...Array(8193).keys(), 1, 8192]) await reviewer.review({ user }, closing.signal);
    expect(calls).to.equal(8193);
    await reviewer.review({ user: 0 }, closing.signal);
    expect(calls).to.equal(8194);
  });

  it('shares one call among concurrent callers, and keeps it when the first of them leaves', async () => {
    const review = reviewing(accessReview);
    const leaver = new AbortController();
    const [first, second] = [review({}, leaver.signal), review()];
    const call = await fake.next();
    leaver.abort(new Error('left'));
    expect((await rejection(first)).message).to.equal('left');
    allow(call);
    expect(await second).to.deep.equal(ALLOWED);
    expect(fake.calls).to.have.length(1);
  });

  for (const [fault, inject] of [
    ['a 500', (call) => call.answer(500, {})],
    ['a 429', (call) => call.answer(429, {})],
    ['a 504', (call) => call.answer(504, {})],
    ['a 503 with Retry-After', (call) => call.answer(503, {}, { 'retry-after': '0' })],
    ['a reset connection', (call) => call.response.destroy()],
  ]) {
    it(`tries again after ${fault}`, async () => {
      fake.handle = (call) => (fake.calls.length === 1 ? inject(call) : allow(call));
      expect(await reviewing(accessReview)()).to.deep.equal(ALLOWED);
    });
  }

  it('tries again after a time-out', async () => {
    fake.handle = (call) => fake.calls.length > 1 && allow(call);
    expect(await reviewing(accessReview, 500)()).to.deep.equal(ALLOWED);
  });

  it('gives up after 5 attempts, and does not cache the failure', async () => {
    const review = reviewing(accessReview);
    fake.handle = (call) => call.answer(500, {});
    expect((await rejection(review())).code).to.equal(500);
    expect(fake.calls).to.have.length(5);
    fake.handle = allow;
    expect(await review()).to.deep.equal(ALLOWED);
  });

  it("passes a lasting 429 on as this server's own, where another failure would become 401 or 500", async () => {
    fake.handle = (call) => call.answer(429, {});
    expect((await rejection(reviewing(tokenReview)())).status).to.deep.include({
      reason: 'TooManyRequests',
      details: { retryAfterSeconds: 1 },
    });
  });

  it('does not retry a 403, and logs the missing role once in 10 s', async () => {
    const review = reviewing(accessReview);
    fake.handle = (call) => call.answer(403, {});
    for (const stepMs of [0, 9999, 1]) {
      nowMs += stepMs;
      await rejection(review());
    }
    expect(fake.calls).to.have.length(3);
    expect(log.lines).to.have.length(2);
    expect(log.lines[0]).to.match(/^error: .*--clusterrole=system:auth-delegator/);
  });

  for (const [type, status, message] of [
    [accessReview, undefined, 'the SubjectAccessReview came back with no status'],
    [accessReview, { allowed: 'false' }, 'allowed is not true or false'],
    [accessReview, { allowed: true, denied: true }, 'the SubjectAccessReview both allows and denies'],
    [tokenReview, { authenticated: true, user: {} }, 'the TokenReview accepts the token but names no user'],
    [tokenReview, { authenticated: true, user: { username: 'a', groups: 'g' } }, 'groups is not a list'],
  ]) {
    it(`fails when ${message}`, async () => {
      fake.handle = answerWith(status);
      expect((await rejection(reviewing(type)())).message).to.equal(message);
    });
  }

  it("caches a token's plain refusal, but not one that comes with an error", async () => {
    const review = reviewing(tokenReview);
    fake.handle = (call) => answerWith({ user: {}, error: call.body.spec.token === 'b' ? 'down' : undefined })(call);
    for (const token of ['a', 'a', 'b', 'b']) expect((await review({ token })).kind).to.equal('refused');
    expect(fake.calls.map((call) => call.body.spec.token)).to.deep.equal(['a', 'b', 'b']);
  });

  it('answers 429 beyond 128 pending tokens, while access reviews still get through', async () => {
    const review = reviewing(tokenReview);
    fake.handle = (call) => call.body.kind === 'SubjectAccessReview' && allow(call);
    const pending = Array.from({ length: 128 }, (_, token) => rejection(review({ token })));
    expect((await rejection(review({ token: 'one more' }))).code).to.equal(429);
    expect(await reviewing(accessReview)()).to.deep.equal(ALLOWED);

    closing.abort(new Error('closed'));
    expect([...new Set((await Promise.all(pending)).map((error) => error.message))]).to.deep.equal(['closed']);
    expect(log.lines).to.deep.equal([]);
  });
});
