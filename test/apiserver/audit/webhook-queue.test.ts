import { expect } from 'chai';
import { WebhookQueue } from '../../../src/apiserver/audit/webhook-queue.js';
import { abortable } from '../../../src/machinery/abort.js';
import { recordingLogger } from '../../client/fake-cluster.js';

const HOUR_MS = 3_600_000;
const DEFAULTS = {
  bufferSize: 100,
  maxEvents: 3,
  maxBytes: 1000,
  maxWaitMs: HOUR_MS,
  initialBackoffMs: 0,
  flushMs: 20,
};
const hang = (signal) => abortable(new Promise(() => undefined), signal);
const fail = () => Promise.reject(new Error('down'));

describe("the audit webhook's queue", () => {
  let queue, posts, lost, log, answer;
  function open(options = {}) {
    [posts, lost, log, answer] = [[], 0, recordingLogger(), () => undefined];
    const post = async (events, signal) => {
      posts.push(events.map((event) => event.toString('utf8', 0, 4)).join());
      await answer(signal);
    };
    queue = new WebhookQueue({ ...DEFAULTS, ...options, post, log, onLost: () => lost++ });
  }
  const push = (...events) => Promise.all(events.map((event) => queue.push(Buffer.from(event))));
  afterEach(() => queue.close());

  it('sends a full batch at once, and the rest when it is closed', async () => {
    open();
    void push(...'abcde');
    expect(posts).to.eql(['a,b,c']);
    await queue.close();
    expect([posts, lost]).to.eql([['a,b,c', 'd,e'], 0]);
  });

  it('sends a batch that has waited long enough', async () => {
    open({ maxWaitMs: 1 });
    expect([await push('a', 'b'), posts]).to.eql([[true, true], ['a,b']]);
  });

  it('splits a batch by size, and sends a larger event alone', () => {
    open({ maxBytes: 3 });
    void push('aa', 'b', 'c', 'dddd');
    expect(posts).to.eql(['aa,b', 'c', 'dddd']);
  });

  it('loses nothing to a buffer that is smaller than a batch', () => {
    open({ bufferSize: 2 });
    void push(...'abcd');
    expect([posts, lost]).to.eql([['a,b', 'c,d'], 0]);
  });

  it('holds batches back after a burst, but not when it is closed', async () => {
    open({ maxEvents: 1, throttle: { perSecond: 0.001, burst: 2 } });
    void push(...'abc');
    expect(posts).to.eql(['a', 'b']);
    await queue.close();
    expect(posts).to.eql(['a', 'b', 'c']);
  });

  it('goes on by itself when the throttle allows', async () => {
    open({ maxEvents: 1, throttle: { perSecond: 500, burst: 1 } });
    expect(await push(...'abc')).to.eql([true, true, true]);
  });

  it('tries five times, then counts the events as lost, and logs an outage once', async () => {
    open();
    answer = fail;
    expect([await push(...'abc'), posts.length, lost]).to.eql([[false, false, false], 5, 3]);
    answer = () => posts.length < 7 && fail();
    expect([await push(...'def'), posts.length, lost]).to.eql([[true, true, true], 7, 3]);
    expect(log.lines).to.eql([
      'error: cannot send audit events to the webhook',
      'error: losing audit events',
      'warn: the audit webhook takes events again',
    ]);
  });

  it('cuts a backoff short when it is closed', async () => {
    open({ initialBackoffMs: HOUR_MS, flushMs: 20_000 });
    answer = () => posts.length === 1 && fail();
    const delivered = push(...'abc');
    await new Promise(setImmediate);
    await queue.close();
    expect(await delivered).to.eql([true, true, true]);
  });

  it('makes four calls at once, fills its buffer, and counts all that a silent webhook loses', async () => {
    open({ maxEvents: 1, bufferSize: 2 });
    answer = hang;
    const delivered = push(...'abcdefgh');
    expect([posts, lost]).to.eql([['a', 'b', 'c', 'd'], 2]);
    await queue.close();
    expect([await delivered, await push('i'), lost]).to.eql([Array(8).fill(false), [false], 9]);
  });

  it('holds 64 MiB, with what is on its way', () => {
    open();
    answer = hang;
    const event = Buffer.alloc(8 * 1024 * 1024);
    for (let count = 0; count < 10; count++) void queue.push(event);
    expect(lost).to.equal(2);
  });
});
