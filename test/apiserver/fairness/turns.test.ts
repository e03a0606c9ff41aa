import { setImmediate } from 'node:timers/promises';
import { expect } from 'chai';
import { Turns } from '../../../src/apiserver/fairness/turns.js';
import { flowsOn, level } from './flows.js';

describe('Turns', () => {
  const flowOf = flowsOn(level('users'), level('system', { nominalConcurrencyShares: 30 }));
  let nowMs, turns, steps;
  beforeEach(() => {
    [nowMs, steps] = [0, []];
    turns = new Turns(() => nowMs);
  });

  async function work(user, { count, stepMs = 4, on = 'users' }) {
    for (let step = 0; step < count; step++) {
      await turns.take(flowOf(on, user));
      // What follows in a microtask belongs to the turn too.
      await Promise.resolve();
      nowMs += stepMs;
      steps.push(user);
    }
  }
  const among = (first, user) => steps.slice(0, first).filter((each) => each === user).length;

  it('give a user with one request as much as a user with fifty', async () => {
    await Promise.all([...Array.from({ length: 50 }, () => work('many', { count: 2 })), work('one', { count: 20 })]);
    expect(among(40, 'one')).to.equal(20);
  });

  it('go by the time that steps take, and not by their number', async () => {
    await Promise.all([work('slow', { count: 10, stepMs: 20 }), work('quick', { count: 50 })]);
    expect(among(30, 'slow')).to.equal(5);
  });

  it('share the thread among levels by their shares, however many flows they have', async () => {
    await Promise.all([...[...'abc'].map((user) => work(user, { count: 20 })), work('s', { count: 60, on: 'system' })]);
    expect(among(60, 's')).to.be.within(44, 46);
  });

  it('give nothing for time spent idle', async () => {
    const busy = work('busy', { count: 60 });
    while (steps.length < 30) await setImmediate();
    const before = steps.length;
    await Promise.all([busy, work('late', { count: 30 })]);
    expect(among(before + 20, 'late')).to.be.within(9, 11);
  });

  it('let work go on within a slice, and return to the event loop after it', async () => {
    const working = work('a', { count: 20, stepMs: 0.5 });
    await setImmediate();
    expect(steps).to.have.length(8);
    await working;
  });
});
