import { expect } from 'chai';
import fc from 'fast-check';
import { ClusterClient, MAX_CONNECTIONS } from '../../src/client/cluster-client.js';
import { RotatingCredentials } from '../../src/client/credentials.js';
import { readLines, readText } from '../../src/client/response-body.js';
import { eventually } from '../../src/testing/control-plane/eventually.js';
import { certifyCa } from '../support/certificates.js';
import { rejection, startFakeCluster } from './fake-cluster.js';

const get = { method: 'GET', path: '/api', timeoutMs: 20_000 };

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

describe('ClusterClient', () => {
  let fake;
  beforeEach(async () => (fake = await startFakeCluster()));
  afterEach(() => fake.close());

  it('sends 20 calls over one connection', async () => {
    fake.handle = (call) => call.answer(201, { echo: call.body.n, query: call.query });
    for (let n = 0; n < 20; n++) {
      const answer = await fake.client.send({ ...get, method: 'POST', query: { a: 'b&c=d' }, body: { n } });
      expect(answer).to.deep.equal({ echo: n, query: { a: 'b&c=d' } });
    }
    expect(fake.connections()).to.equal(1);
  });

  it('uses none of its idle connections again once a call has timed out', async () => {
    fake.handle = (call) => call.answer(200, {});
    await Promise.all([1, 2, 3].map(() => fake.client.send(get)));
    const silent = new Set(fake.calls.map(({ request }) => request.socket));
    fake.handle = (call) => silent.has(call.request.socket) || call.answer(200, { from: 'a new connection' });
    await rejection(fake.client.send({ ...get, timeoutMs: 20 }));
    expect(silent.size).to.equal(3);
    expect(await fake.client.send(get)).to.deep.equal({ from: 'a new connection' });
  });

  it("turns a refusal into an error with the Status's code, message and Retry-After", async () => {
    fake.handle = (call) => call.answer(429, { message: 'slow down' }, { 'retry-after': '3' });
    expect(await rejection(fake.client.send({ ...get, maxRetries: 0 }))).to.include({
      code: 429,
      message: 'the cluster answered 429: slow down',
      retryAfterSeconds: 3,
    });
  });

  it('does not quote a success that is not JSON, which may be a Secret', async () => {
    fake.handle = ({ response }) => response.end('{"token":s3cr3t}');
    const errors = [await rejection(fake.client.send(get)), await rejection(collect(fake.client.stream(get)))];
    for (const error of errors)
      expect(error).to.include({ message: 'the cluster sent invalid JSON' }).and.not.have.property('cause');
  });

  it('quotes an answer that is not a Status', async () => {
    fake.handle = ({ response }) => response.writeHead(502).end('<h1>Bad Gateway</h1>');
    expect((await rejection(fake.client.send(get))).message).to.equal('the cluster answered 502: <h1>Bad Gateway</h1>');
  });

  for (const [when, handle] of [
    ['never starts', () => undefined],
    ['stops halfway', ({ response }) => response.write('{')],
  ]) {
    it(`times out on an answer that ${when}`, async () => {
      fake.handle = handle;
      expect((await rejection(fake.client.send({ ...get, timeoutMs: 100 }))).name).to.equal('TimeoutError');
    });
  }

  it('times out while it waits for a free connection, and fails the calls in progress when closed', async function () {
    // Both ends of 256 TLS handshakes run in this process.
    const timeoutMs = 120_000;
    this.timeout(timeoutMs + 10_000);
    const held = Array.from({ length: MAX_CONNECTIONS }, () => rejection(fake.client.send({ ...get, timeoutMs })));
    await eventually(() => expect(fake.calls).to.have.length(256), { timeoutMs });
    expect((await rejection(fake.client.send({ ...get, timeoutMs: 50 }))).name).to.equal('TimeoutError');
    expect(fake.connections()).to.equal(256);

    fake.client.close();
    const errors = await Promise.all([...held, rejection(fake.client.send(get))]);
    expect([...new Set(errors.map((error) => error.message))]).to.deep.equal(['the cluster client is closed']);
  });

  it('closes the connection when the reader of a stream leaves', async () => {
    fake.handle = (call) => call.emit('ADDED', {});
    for await (const event of fake.client.stream(get)) if (event.type === 'ADDED') break;
    await eventually(() => expect(fake.calls[0].request.socket.destroyed).to.equal(true));
  });

  it('sends nothing to a server whose certificate is from another CA', async () => {
    const { cert: ca } = await certifyCa('other');
    const client = await ClusterClient.open({ server: new URL(fake.url), readCredentials: async () => ({ ca }) });
    expect((await rejection(client.send(get))).code).to.equal('DEPTH_ZERO_SELF_SIGNED_CERT');
    expect(fake.calls).to.deep.equal([]);
    client.close();
  });
});

describe('reading a response', () => {
  it('finds the same lines wherever the chunks are cut', () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.string({ unit: 'binary' })), fc.integer({ min: 1, max: 9 }), async (texts, size) => {
        const lines = texts.map((text) => JSON.stringify(text));
        const bytes = Buffer.from(lines.join('\n'));
        const chunks = [];
        for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
        expect(await collect(readLines(chunks, 1000))).to.deep.equal(lines);
      }),
      { seed: 1 },
    ));

  it('bounds each line of a stream, and the whole of any other answer', async () => {
    const chunks = (...texts) => texts.map((text) => Buffer.from(text));
    expect(await collect(readLines(chunks('abcd\nef', 'gh\n'), 4))).to.deep.equal(['abcd', 'efgh']);
    const errors = [collect(readLines(chunks('abc', 'de'), 4)), readText(chunks('abc', 'de'), 4)].map(rejection);
    expect((await Promise.all(errors)).map((error) => error.message)).to.deep.equal([
      'the cluster sent a line of more than 4 bytes',
      'the cluster sent an answer of more than 4 bytes',
    ]);
  });
});

describe('RotatingCredentials', () => {
  it('reads once for concurrent callers, and again after a minute', async () => {
    let [nowMs, reads] = [0, 0];
    const credentials = new RotatingCredentials(
      async () => ({ token: `t${++reads}` }),
      () => nowMs,
    );
    await Promise.all([credentials.current(), credentials.current()]);
    nowMs = 59_999;
    expect(await credentials.current()).to.deep.equal({ token: 't1' });
    nowMs = 60_000;
    expect(await credentials.current()).to.deep.equal({ token: 't2' });
  });

  it('keeps what it has when a read fails, until the cluster refuses that', async () => {
    let nowMs = 0;
    const credentials = new RotatingCredentials(
      async () => (nowMs === 0 ? { token: 'old' } : Promise.reject(new Error('no file'))),
      () => nowMs,
    );
    await credentials.current();
    nowMs = 60_000;
    expect(await credentials.current()).to.deep.equal({ token: 'old' });
    credentials.markStale();
    expect((await rejection(credentials.current())).message).to.equal('no file');
  });
});
