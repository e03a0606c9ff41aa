import { expect } from 'chai';
import { Namespaces } from '../../src/apiserver/cluster/namespaces.js';
import { ApiError } from '../../src/client/api-error.js';
import { askedDelayMs } from '../../src/client/backoff.js';
import { Informer } from '../../src/client/informer.js';
import { silentLogger as log } from '../../src/machinery/logger.js';
import { eventually } from '../../src/testing/control-plane/eventually.js';
import { rejection, startFakeCluster } from './fake-cluster.js';

const post = { method: 'POST', path: '/things', body: { n: 1 }, timeoutMs: 20_000 };
const refuse = (code, seconds) => (call) =>
  call.answer(code, {}, seconds === undefined ? {} : { 'retry-after': seconds });

describe('Retry-After', () => {
  let fake;
  beforeEach(async () => (fake = await startFakeCluster()));
  afterEach(() => fake.close());

  it('is waited out with a little jitter, for a minute at most', () => {
    expect(askedDelayMs(new ApiError(429, {}, '3'))).to.be.within(3000, 3600);
    expect(askedDelayMs(new ApiError(429, { details: { retryAfterSeconds: 2 } }))).to.be.within(2000, 2400);
    expect(askedDelayMs(new ApiError(503, {}, '9'.repeat(400)))).to.be.within(60_000, 72_000);
    expect([askedDelayMs(new ApiError(429, {}, 'soon')), askedDelayMs(new Error('other'))]).to.eql([0, 0]);
  });

  for (const code of [429, 500, 503]) {
    it(`has a write sent again after a ${code}`, async () => {
      fake.handle = (call) => (fake.calls.length < 3 ? refuse(code, '0')(call) : call.answer(201, call.body));
      expect([await fake.client.send(post), fake.calls.length]).to.eql([{ n: 1 }, 3]);
    });
  }

  for (const [title, handle, calls] of [
    ['ten retries', refuse(429, '0'), 11],
    ['a 429 without it', refuse(429), 1],
    ['a 403 with it', refuse(403, '0'), 1],
  ]) {
    it(`leaves the refusal to the caller after ${title}`, async () => {
      fake.handle = handle;
      expect(await rejection(fake.client.send(post))).to.be.instanceOf(ApiError);
      expect(fake.calls).to.have.length(calls);
    });
  }

  it("ends in the refusal, and no retry, if the call's time runs out first", async () => {
    fake.handle = refuse(429, '50');
    expect(await rejection(fake.client.send({ ...post, timeoutMs: 1000 }))).to.include({ code: 429 });
    expect(fake.calls).to.have.length(1);
  });

  it('gives way to a caller who leaves', async () => {
    const leaver = new AbortController();
    const failure = rejection(fake.client.send({ ...post, signal: leaver.signal }));
    refuse(429, '50')(await fake.next());
    leaver.abort(new Error('left'));
    expect((await failure).message).to.equal('left');
  });

  describe('of a namespace look-up', () => {
    let namespaces;
    const lookUp = (refusals) => {
      let left = refusals;
      fake.handle = (call) => {
        if (!call.path.endsWith('/shop')) return;
        if (left-- > 0) refuse(429, '0')(call);
        else call.answer(200, { metadata: { name: 'shop', uid: 'u' } });
      };
      namespaces = new Namespaces({ client: fake.client, log });
      return namespaces.get('shop', new AbortController().signal);
    };
    afterEach(() => namespaces.close());

    it('lets the write go on', async () => expect((await lookUp(2)).uid).to.equal('u'));
    it('becomes a 429 for the writer if it lasts', async () =>
      expect((await rejection(lookUp(Infinity))).status).to.include({ code: 429, reason: 'TooManyRequests' }));
  });

  describe('of a watch', () => {
    const timing = { backoff: { firstDelayMs: 1, factor: 1, maxDelayMs: 1 }, watchSeconds: 45, graceMs: 0 };
    const informers = [];
    afterEach(() => informers.splice(0).forEach((informer) => informer.close()));
    const watchesOf = (path) => fake.calls.filter((call) => call.path === path && call.query.watch);

    it('holds an informer back, while one that gets a plain 503 tries again and again', async () => {
      const answers = {
        '/header': refuse(503, '50'),
        '/event': (call) => call.emit('ERROR', { code: 429, details: { retryAfterSeconds: 50 } }),
        '/plain': refuse(503),
      };
      fake.handle = (call) =>
        call.query.watch
          ? answers[call.path](call)
          : call.answer(200, { metadata: { resourceVersion: '5' }, items: [] });
      const errors = [];
      const follow = (path) =>
        informers.push(
          new Informer({ client: fake.client, path, parse: String, timing, onError: () => errors.push(path) }),
        );
      for (const path of ['/header', '/event']) follow(path);
      await eventually(() => expect(errors).to.have.members(['/header', '/event']));
      follow('/plain');
      await eventually(() => expect(watchesOf('/plain').length).to.be.above(10));
      expect([watchesOf('/header').length, watchesOf('/event').length]).to.eql([1, 1]);
    });

    it('is followed by a watch from the same revision, and no list', async () => {
      informers.push(new Informer({ client: fake.client, path: '/a', parse: String, timing, onError() {} }));
      (await fake.next()).answer(200, { metadata: { resourceVersion: '5' }, items: [] });
      refuse(429)(await fake.next());
      expect((await fake.next()).query).to.include({ watch: 'true', resourceVersion: '5' });
    });
  });
});
