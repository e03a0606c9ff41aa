import { expect } from 'chai';
import { ApiError, runAsLeader } from '../../../src/client/index.js';
import { recordingLogger, rejection } from '../fake-cluster.js';
import { manualClock } from './manual-clock.js';

const TIMES = { leaseDurationMs: 15_000, renewDeadlineMs: 10_000, retryPeriodMs: 2000 };
const untilAborted = (signal) => new Promise<void>((resolve) => signal.addEventListener('abort', () => resolve()));

// The real Lease API is in test/e2e/controller.test.ts. This one can be cut off, and its time can be moved.
describe('runAsLeader', () => {
  let clock, lease, revision, leaders, mostLeaders;
  beforeEach(() => {
    [clock, lease, revision, leaders, mostLeaders] = [manualClock(), undefined, 0, new Set(), 0];
  });

  function send({ method, body }) {
    if (method === 'GET') return lease ? Promise.resolve(lease) : Promise.reject(new ApiError(404, ''));
    if (body.metadata.resourceVersion !== lease?.metadata.resourceVersion) return Promise.reject(new ApiError(409, ''));
    lease = { ...body, metadata: { ...body.metadata, resourceVersion: String(++revision) } };
    return Promise.resolve(lease);
  }

  function stand(identity, { work = untilAborted, ...options } = {}) {
    const stop = new AbortController();
    const candidate = { isCutOff: false, stop: () => stop.abort(), ended: undefined };
    const client = { send: (call) => (candidate.isCutOff ? Promise.reject(new Error('cut off')) : send(call)) };
    const election = { ...TIMES, client, namespace: 'n', name: 'l', identity, clock, log: recordingLogger() };
    candidate.ended = runAsLeader({ ...election, signal: stop.signal, ...options }, async (signal) => {
      mostLeaders = Math.max(mostLeaders, leaders.add(identity).size);
      await work(signal).finally(() => leaders.delete(identity));
    });
    return candidate;
  }
  async function leadersAfter(ms) {
    await clock.advance(ms);
    return [...leaders];
  }

  it('keeps one leader, also when a rival has a calendar that is years ahead', async () => {
    stand('a');
    stand('b', { clock: { ...clock, date: () => new Date('2040-01-01') } });
    expect([await leadersAfter(60_000), mostLeaders]).to.deep.equal([['a'], 1]);
  });

  it('stops a leader that is cut off before another takes over, and lets it lead again later', async () => {
    const [a, b] = [stand('a'), stand('b')];
    await clock.advance(0);
    a.isCutOff = true;
    expect([await leadersAfter(9999), await leadersAfter(1), await leadersAfter(4999)]).to.deep.equal([['a'], [], []]);
    expect(await leadersAfter(5000)).to.deep.equal(['b']);

    a.isCutOff = false;
    b.stop();
    expect([await leadersAfter(2400), lease.spec.leaseTransitions, mostLeaders]).to.deep.equal([['a'], 2, 1]);
  });

  it('does not take a deleted Lease from a holder that may not have noticed', async () => {
    const [a] = [stand('a'), stand('b')];
    await clock.advance(5000);
    a.isCutOff = true;
    lease = undefined;
    expect([await leadersAfter(30_000), mostLeaders]).to.deep.equal([['b'], 1]);
  });

  it('releases the Lease when the work fails', async () => {
    const { ended } = stand('a', { work: () => Promise.reject(new Error('broken')) });
    expect([(await rejection(ended)).message, lease.spec.holderIdentity]).to.deep.equal(['broken', '']);
  });

  it('fails if the work outlasts a lost Lease', async () => {
    const a = stand('a', { work: () => new Promise<void>(() => undefined) });
    const failure = rejection(a.ended);
    await clock.advance(0);
    a.isCutOff = true;
    await clock.advance(15_000);
    expect((await failure).message).to.equal('the lease was lost, and the work did not stop in time');
  });

  it('refuses times that would allow two leaders', async () => {
    expect(await rejection(stand('a', { renewDeadlineMs: 15_000 }).ended)).to.be.instanceOf(RangeError);
  });
});
