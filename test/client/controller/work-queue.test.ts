import { expect } from 'chai';
import { WorkQueue } from '../../../src/client/index.js';
import { manualClock } from './manual-clock.js';

describe('WorkQueue', () => {
  let clock, queue;
  beforeEach(() => {
    clock = manualClock();
    queue = new WorkQueue({ clock });
  });

  it('holds a key once, and hands keys out in order, also after it has run empty', async () => {
    for (const key of ['a', 'b', 'a']) queue.add(key);
    expect([await queue.take(), await queue.take(), queue.length]).to.deep.equal(['a', 'b', 0]);
    queue.add('c');
    expect(await queue.take()).to.equal('c');
  });

  it('keeps a key from a second worker until the first is done', async () => {
    queue.add('a');
    await queue.take();
    queue.add('a');
    queue.add('b');
    expect([await queue.take(), queue.length]).to.deep.equal(['b', 0]);
    const waiting = queue.take();
    queue.done('a');
    expect(await waiting).to.equal('a');
  });

  it('honours the earlier of two delays, once', async () => {
    for (const delayMs of [500, 100, 300]) queue.addAfter('a', delayMs);
    await clock.advance(99);
    expect(queue.length).to.equal(0);
    await clock.advance(1);
    queue.done(await queue.take());
    await clock.advance(1000);
    expect(queue.length).to.equal(0);
  });

  it("doubles a key's backoff from 5 ms to 1,000 s, and starts again once it is forgotten", () => {
    const delays = Array.from({ length: 20 }, () => queue.retry('a'));
    expect(delays.slice(0, 4)).to.deep.equal([5, 10, 20, 40]);
    expect(delays.slice(-3)).to.deep.equal([655_360, 1_000_000, 1_000_000]);
    queue.forget('a');
    expect(queue.retry('a')).to.equal(5);
  });

  it('lets 100 retries through at once, and then 10 a second', async () => {
    for (let key = 0; key < 200; key++) queue.retry(String(key));
    await clock.advance(5);
    expect(queue.length).to.equal(100);
    await clock.advance(1995);
    expect(queue.length).to.equal(120);
  });

  it('takes other limits, and refuses senseless ones', () => {
    queue = new WorkQueue({ clock, retries: { baseDelayMs: 100, maxDelayMs: 150, perSecond: 1, burst: 2 } });
    expect([queue.retry('a'), queue.retry('a'), queue.retry('b')]).to.deep.equal([100, 150, 1000]);
    expect(() => new WorkQueue({ retries: { burst: 0 } })).to.throw('the retry limit burst must be above 0');
  });

  it('refuses a new key when it is full', () => {
    queue = new WorkQueue({ clock, maxKeys: 1 });
    queue.add('a');
    queue.add('a');
    expect(() => queue.add('b')).to.throw('the work queue is full, at 1 keys');
  });

  it('sends its workers home when it closes', async () => {
    const waiting = queue.take();
    queue.close();
    queue.add('a');
    expect([await waiting, await queue.take()]).to.deep.equal([undefined, undefined]);
  });
});
