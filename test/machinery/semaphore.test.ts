import { setImmediate } from 'node:timers/promises';
import { expect } from 'chai';
import { Semaphore } from '../../src/machinery/semaphore.js';

describe('Semaphore', () => {
  let semaphore: Semaphore;
  let running: Set<string>;

  beforeEach(() => {
    semaphore = new Semaphore(10);
    running = new Set();
  });

  function start(name: string, weight: number, signal = new AbortController().signal) {
    let finish = () => {};
    const finished = new Promise<void>((resolve) => (finish = resolve));
    const outcome = semaphore
      .hold(weight, signal, async () => {
        running.add(name);
        await finished;
        running.delete(name);
        return name;
      })
      .catch((error: unknown) => error);
    return { finish, outcome };
  }

  const runningNow = () => setImmediate().then(() => [...running]);

  it('runs what fits, and lets nothing overtake a waiter', async () => {
    const a = start('a', 4);
    start('b', 4);
    start('c', 4);
    start('d', 1);
    expect(await runningNow()).to.deep.equal(['a', 'b']);
    a.finish();
    expect(await a.outcome).to.equal('a');
    expect(await runningNow()).to.deep.equal(['b', 'c', 'd']);
  });

  it('runs work that weighs more than the capacity alone, beside only what weighs nothing', async () => {
    const a = start('a', 1);
    const heavy = start('heavy', 50);
    start('b', 1);
    start('weightless', 0);
    expect(await runningNow()).to.have.members(['a', 'weightless']);
    a.finish();
    expect(await runningNow()).to.have.members(['heavy', 'weightless']);
    heavy.finish();
    expect(await runningNow()).to.have.members(['b', 'weightless']);
  });

  it('ends a wait on abort, and starts what fits behind it', async () => {
    const controller = new AbortController();
    start('a', 6);
    const b = start('b', 6, controller.signal);
    start('c', 4);
    const reason = new Error('gone');
    controller.abort(reason);
    expect(await b.outcome).to.equal(reason);
    expect(await runningNow()).to.deep.equal(['a', 'c']);
  });

  it('does not start work whose signal has aborted', async () => {
    const reason = new Error('gone');
    expect(await start('a', 1, AbortSignal.abort(reason)).outcome).to.equal(reason);
  });

  it('holds on for work that has begun, though its signal aborts', async () => {
    const controller = new AbortController();
    start('a', 10, controller.signal);
    start('b', 1);
    controller.abort();
    expect(await runningNow()).to.deep.equal(['a']);
  });

  it('takes the weight back from work that fails', async () => {
    const failure = new Error('failed');
    const failed = semaphore.hold(10, new AbortController().signal, () => Promise.reject(failure));
    start('b', 10);
    expect(await failed.catch((error: unknown) => error)).to.equal(failure);
    expect(await runningNow()).to.deep.equal(['b']);
  });
});

describe('a Semaphore with owners', () => {
  const { signal } = new AbortController();

  it('gives each greedy owner three quarters of what is left, and the last to one who has none', () => {
    const semaphore = new Semaphore(400);
    const takeAll = (owner) => (semaphore.tryAcquire(1, owner) ? 1 + takeAll(owner) : 0);
    expect([...'abcdefg'].map(takeAll)).to.deep.equal([300, 75, 18, 5, 1, 1, 0]);
  });

  it("lets a newcomer pass another owner's queue", async () => {
    const semaphore = new Semaphore(10);
    const started = [];
    const running = await semaphore.acquire(30, signal, 'noisy');
    const all = ['noisy', 'noisy', 'noisy', 'quiet'].map((owner) =>
      semaphore.hold(30, signal, async () => void started.push(owner), owner),
    );
    running();
    await Promise.all(all);
    expect(started).to.deep.equal(['noisy', 'quiet', 'noisy', 'noisy']);
    expect(semaphore.hasWaiters).to.equal(false);
  });
});
