import { expect } from 'chai';
import { byUser } from '../../../src/apiserver/fairness/flows.js';
import { Seats } from '../../../src/apiserver/fairness/seats.js';
import { flowsOn, level } from './flows.js';

const { signal } = new AbortController();
const userFlow = (username) => byUser({ username, groups: [] }, undefined);

function takeAll(seats, flow) {
  const releases = [];
  for (let release; releases.length < 1000 && (release = seats.tryTake(flow));) releases.push(release);
  return releases;
}

describe('Seats', () => {
  /** What is left of a level after any number of greedy users. */
  const fill = (seats, flowOf, name) => [...'abcdefgh'].flatMap((user) => takeAll(seats, flowOf(name, user)));

  it('give each greedy user three quarters of what is left, and never more than the limit in all', () => {
    const seats = new Seats(400);
    const counts = [...'abcdefg'].map((user) => takeAll(seats, userFlow(user)).length);
    expect([counts, seats.taken]).to.deep.equal([[300, 75, 18, 5, 1, 1, 0], 400]);
  });

  it('have no limit at 0', () => expect(takeAll(new Seats(0), userFlow('a'))).to.have.length(1000));

  it('keep for each level what it does not lend', () => {
    const seats = new Seats(100);
    const flowOf = flowsOn(level('users', { lendablePercent: 50 }), level('system', { lendablePercent: 80 }));
    expect([fill(seats, flowOf, 'users').length, fill(seats, flowOf, 'system').length]).to.deep.equal([90, 10]);
  });

  it('let a level borrow no more than its limit', () => {
    const flowOf = flowsOn(level('users', { borrowingLimitPercent: 20 }), level('system', { lendablePercent: 100 }));
    expect(fill(new Seats(100), flowOf, 'users')).to.have.length(60);
  });

  describe('that are all taken', () => {
    const flowOf = flowsOn(level('users'));
    let seats, release, outcomes;
    const wait = (user, { maxWaitMs = 60_000, until = signal } = {}) =>
      seats.wait(flowOf('users', user), maxWaitMs, until).then((outcome) => {
        outcomes.push(typeof outcome === 'string' ? `${user}: ${outcome}` : user);
        if (typeof outcome !== 'string') outcome();
      });
    beforeEach(() => {
      [seats, outcomes] = [new Seats(1), []];
      release = seats.tryTake(flowOf('users', 'holder'));
    });

    it('go to the waiting flows in turn, and a flow loses what does not fit its own queue', async () => {
      const all = [...'aaaab'].map((user) => wait(user));
      release();
      await Promise.all(all);
      expect(outcomes).to.deep.equal(['a: queue-full', ...'abaa']);
      expect([seats.taken, seats.queued]).to.deep.equal([0, 0]);
    });

    it("make room in a level's full queues at the cost of the longest", async () => {
      const all = [...'aaabbcd'].map((user) => wait(user));
      release();
      await Promise.all(all);
      expect(outcomes).to.deep.equal(['a: queue-full', ...'abcdab']);
    });

    it('end a wait that is too long, or that nobody wants any more', async () => {
      const client = new AbortController();
      const all = [wait('a', { maxWaitMs: 1 }), wait('b', { until: client.signal })];
      client.abort();
      await Promise.all(all);
      expect([outcomes, seats.queued]).to.deep.equal([['b: cancelled', 'a: time-out'], 0]);
    });

    it('refuse at once on a level that rejects', async () => {
      const flow = flowsOn(level('users', { limitResponse: { type: 'Reject' } }))('users', 'a');
      expect(await seats.wait(flow, 60_000, signal)).to.equal('concurrency-limit');
    });
  });
});
