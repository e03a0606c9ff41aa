import { expect } from 'chai';
import { FeedWaiters } from '../../../src/apiserver/storage/history/wait-list.js';

describe('the waiters of a feed', () => {
  const sleepers = (waiters, count) => Array.from({ length: count }, () => waiters.wait(new AbortController().signal));

  it('all wake at once when they are few', () => {
    const waiters = new FeedWaiters();
    sleepers(waiters, 50);
    waiters.announce();
    expect(waiters.size).to.equal(0);
  });

  it('wake in turns when they are a crowd, the first with no delay', async () => {
    const waiters = new FeedWaiters();
    const all = sleepers(waiters, 120);
    waiters.announce();
    expect(waiters.size).to.equal(70);
    await Promise.all(all);
  });

  it('are told later of news that came while a crowd was waking', async () => {
    const waiters = new FeedWaiters();
    const crowd = sleepers(waiters, 120);
    waiters.announce();
    const [late] = sleepers(waiters, 1);
    waiters.announce();
    await Promise.all(crowd);
    expect(waiters.size).to.equal(1);
    await late;
  });
});
