import { expect } from 'chai';
import { BatchedWaitList } from '../../../src/apiserver/storage/history/wait-list.js';

describe('the waiters of a feed', () => {
  const sleepers = (waiters, count) => Array.from({ length: count }, () => waiters.wait(new AbortController().signal));

  it('all wake at once when they are few', () => {
    const waiters = new BatchedWaitList();
    sleepers(waiters, 50);
    waiters.notify();
    expect(waiters.size).to.equal(0);
  });

  it('wake in batches when they are many, the first with no delay', async () => {
    const waiters = new BatchedWaitList();
    const all = sleepers(waiters, 120);
    waiters.notify();
    expect(waiters.size).to.equal(70);
    await Promise.all(all);
  });

  it('are told later of a change that came while many were waking', async () => {
    const waiters = new BatchedWaitList();
    const many = sleepers(waiters, 120);
    waiters.notify();
    const [late] = sleepers(waiters, 1);
    waiters.notify();
    await Promise.all(many);
    expect(waiters.size).to.equal(1);
    await late;
  });
});
