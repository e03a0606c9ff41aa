import { once } from 'node:events';
import { constants } from 'node:http2';
import { connect as connectTcp } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { expect } from 'chai';
import { Trust } from '../../../../src/apiserver/auth/trust.js';
import { parseAuthenticationConfig } from '../../../../src/apiserver/cluster/authentication-config.js';
import { LISTENER_LIMITS } from '../../../../src/apiserver/server/listener/limits.js';
import { listen } from '../../../../src/apiserver/server/listener/listen.js';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { rejection } from '../../../client/fake-cluster.js';
import { certify, certifyCa, certifyClient, loopback } from '../../../support/certificates.js';
import { authenticationConfigMap } from '../../auth/who-am-i.js';
import { callers } from './callers.js';

const ca = await certifyCa('proxies');
const proxy = await certifyClient('front-proxy-client', ca);
const trusting = (pem) => parseAuthenticationConfig(authenticationConfigMap({ 'requestheader-client-ca-file': pem }));
const closeOf = (emitter) => new Promise((resolve) => emitter.once('close', resolve));

const CLIENT_PREFACE = Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0');
const CAN_RAISE_RESET_LIMIT = Number.parseInt(process.versions.node) >= 24;

describe('listen', () => {
  let listener, trust, held, drops, options;
  const cleanUps = [];

  /** `/held` is left for the test to answer. Any other path gets the protocol's version. */
  async function start(limits = {}, more = {}) {
    [trust, held, drops] = [new Trust(), [], []];
    trust.update(trusting(ca.cert));
    const record = ({ why }) => why && drops.push(why);
    options = {
      bindAddress: '127.0.0.1',
      port: 0,
      certificate: loopback,
      trust,
      log: { debug: record, info: record, warn: record, error: record },
      limits: { ...LISTENER_LIMITS, checkIntervalMs: 10, ...limits },
      handle: (request, response) =>
        request.url.startsWith('/held') ? held.push(response) : response.end(request.httpVersion),
      ...more,
    };
    listener = await listen(options);
  }
  afterEach(() => {
    cleanUps.splice(0).forEach((cleanUp) => cleanUp());
    return listener.close();
  });

  function call(protocol, identity = {}) {
    const caller = callers[protocol](listener.port, identity);
    cleanUps.push(caller.close);
    return caller;
  }
  async function rawSocket(protocol) {
    const socket = connectTls({ host: '127.0.0.1', port: listener.port, ca: loopback.cert, ALPNProtocols: [protocol] });
    cleanUps.push(() => socket.destroy());
    await once(socket, 'secureConnect');
    return socket.on('error', () => undefined).resume();
  }
  const holding = (count) => eventually(() => expect(held.length).to.equal(count));
  const hold = (session, count) => Array.from({ length: count }, () => session.request({ ':path': '/held' }));

  it('serves both protocols on one port', async () => {
    await start();
    expect(await call('HTTP/2').get('/')).to.deep.equal({ code: 200, text: '2.0' });
    expect(await call('HTTP/1.1').get('/')).to.deep.equal({ code: 200, text: '1.1' });
  });

  it('names the cure for a port in use', async () => {
    await start();
    expect((await rejection(listen({ ...options, port: listener.port }))).message).to.equal(
      `cannot listen on 127.0.0.1 port ${listener.port}: the port is in use; choose another with --secure-port`,
    );
  });

  for (const [who, identity, expected] of [
    ['the front proxy', proxy, [100_000, 1 << 20, 16 << 20]],
    ['anyone else', {}, [250, 256 << 10, 1 << 20]],
  ]) {
    it(`grants ${who} streams, a stream window and a connection window of ${expected.join(', ')}`, async () => {
      await start();
      const { session, get } = call('HTTP/2', identity);
      await get('/');
      const { maxConcurrentStreams, initialWindowSize } = session.remoteSettings;
      expect([maxConcurrentStreams, initialWindowSize, session.state.remoteWindowSize]).to.deep.equal(expected);
    });
  }

  it("refuses a direct client's oversized headers, and never cuts them short", async () => {
    await start();
    const headers = { 'x-group': Array.from({ length: 2000 }, (_, index) => String(index).padStart(36, 'g')) };
    await rejection(call('HTTP/2').get('/', headers));
    // The reset that follows the 431 may overtake it.
    const outcome = await call('HTTP/1.1')
      .get('/', headers)
      .catch((error) => error);
    expect(outcome.code).to.be.oneOf([431, 'ECONNRESET', 'EPIPE']);
  });

  it('serves the front proxy while a reader of 50 MB is stalled', async () => {
    await start();
    const { session, get } = call('HTTP/2', proxy);
    hold(session, 1);
    await holding(1);
    held[0].end(Buffer.alloc(50 << 20));
    expect((await get('/')).code).to.equal(200);
  });

  const cancelled = CAN_RAISE_RESET_LIMIT ? 2000 : 900;
  it(`serves the front proxy after it has cancelled ${cancelled} of 2000 open streams at once`, async () => {
    await start();
    const { session, get } = call('HTTP/2', proxy);
    const streams = hold(session, 2000);
    await holding(2000);
    for (const stream of streams.slice(0, cancelled)) stream.close(constants.NGHTTP2_CANCEL);
    await Promise.all(held.slice(0, cancelled).map(closeOf));
    expect((await get('/')).code).to.equal(200);
  });

  it('asks a front proxy that connected before its CA was known to connect again', async () => {
    await start();
    trust.update(trusting(''));
    const { session, get } = call('HTTP/2', proxy);
    const answer = get('/held');
    await holding(1);
    trust.update(trusting(ca.cert));
    await once(session, 'goaway');
    held[0].end('finished');
    expect((await answer).text).to.equal('finished');
  });

  it('closes the generous connection of a proxy that is no longer trusted', async () => {
    await start();
    const { session, get } = call('HTTP/2', proxy);
    await get('/');
    trust.update(trusting(''));
    expect((await once(session, 'goaway'))[0]).to.equal(constants.NGHTTP2_NO_ERROR);
  });

  it('drops a peer that answers no ping, and keeps one that does', async () => {
    await start({ pingIntervalMs: 500 });
    const { session, get } = call('HTTP/2');
    await get('/');
    const silent = await rawSocket('h2');
    silent.write(CLIENT_PREFACE);
    await closeOf(silent);
    await once(session, 'ping');
    expect((await get('/')).code).to.equal(200);
    expect(drops).to.deep.equal(['the peer did not answer a ping']);
  });

  it('keeps the request of a peer that has sent GOAWAY, for longer than two pings', async () => {
    await start({ pingIntervalMs: 500 });
    const leaving = call('HTTP/2');
    const answer = leaving.get('/held');
    await holding(1);
    leaving.session.close();
    const { session } = call('HTTP/2');
    for (let pings = 0; pings < 3; pings++) await once(session, 'ping');
    held[0].end('finished');
    expect([(await answer).text, drops]).to.deep.equal(['finished', []]);
  });

  it('drops a peer whose large window is nearly used up, and keeps one that never had one', async () => {
    await start({ minSendWindowBytes: 128 << 10 });
    const modest = call('HTTP/2');
    await modest.get('/');

    // Node's own client would hand the window back, so this one writes its frames itself.
    const frame = (type, flags, stream, hex) =>
      Buffer.from([0, 0, hex.length / 2, type, flags, 0, 0, 0, stream, ...Buffer.from(hex, 'hex')]);
    const streamWindowOf16MiB = frame(4, 0, 0, '000401000000');
    const oneMoreMiB = frame(8, 0, 0, '00100000');
    const settingsAck = frame(4, 1, 0, '');
    const getHeld = frame(1, 5, 1, `82870405${Buffer.from('/held').toString('hex')}010178`);
    const stalled = await rawSocket('h2');
    stalled.write(Buffer.concat([CLIENT_PREFACE, streamWindowOf16MiB, oneMoreMiB, settingsAck, getHeld]));
    await holding(1);
    held[0].write(Buffer.alloc(1 << 20));

    await Promise.all([closeOf(stalled), closeOf(held[0])]);
    expect(drops).to.deep.equal(['stalled readers have used up the send window']);
    expect((await modest.get('/')).code).to.equal(200);
  });

  it('closes a connection that never starts its handshake', async () => {
    await start({ handshakeMs: 20 });
    const socket = connectTcp(listener.port, '127.0.0.1').resume();
    await closeOf(socket);
    expect(socket.bytesRead).to.equal(0);
  });

  it('evicts the oldest unfinished handshake for a new one, and never a finished one', async () => {
    await start({ maxHandshakes: 3, handshakeMs: 60_000 });
    const established = call('HTTP/2');
    await established.get('/');
    const silent = [];
    while (silent.length < 10) {
      const socket = connectTcp(listener.port, '127.0.0.1').resume();
      cleanUps.push(() => socket.destroy());
      silent.push(socket);
      await once(socket, 'connect');
    }
    expect([(await call('HTTP/1.1').get('/')).code, (await established.get('/')).code]).to.deep.equal([200, 200]);
    const closed = [...Array(8).fill(true), false, false];
    await eventually(() => expect(silent.map((socket) => socket.destroyed)).to.deep.equal(closed));
  });

  it('refuses the 251st stream of a client that ignores the limit, and serves others', async () => {
    await start();
    const socket = await rawSocket('h2');
    const block = Buffer.from(`82870405${Buffer.from('/held').toString('hex')}010178`, 'hex');
    const getHeld = (id) => Buffer.from([0, 0, block.length, 1, 5, 0, 0, id >> 8, id & 255, ...block]);
    socket.write(Buffer.concat([CLIENT_PREFACE, ...Array.from({ length: 300 }, (_, n) => getHeld(2 * n + 1))]));
    await holding(250);
    expect((await call('HTTP/2').get('/')).code).to.equal(200);
    expect(held.length).to.equal(250);
  });

  /** The name in the server's certificate, or the error's code. */
  async function handshake(maxVersion) {
    const socket = connectTls({ host: '127.0.0.1', port: listener.port, rejectUnauthorized: false, maxVersion });
    cleanUps.push(() => socket.destroy());
    return once(socket, 'secureConnect').then(
      () => socket.getPeerCertificate().subject.CN,
      ({ code }) => code,
    );
  }

  it('gives a new certificate to new connections, and keeps the open ones', async () => {
    await start();
    const { get } = call('HTTP/2');
    await get('/');
    listener.setCertificate(await certify('next'));
    expect([await handshake('TLSv1.2'), (await get('/')).code]).to.deep.equal(['next', 200]);
  });

  it('holds to a minimum of TLS 1.3, with a new certificate too', async () => {
    await start({}, { minTlsVersion: 'TLSv1.3' });
    const outcomes = () => Promise.all([handshake('TLSv1.2'), handshake('TLSv1.3')]);
    expect(await outcomes()).to.deep.equal(['ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION', 'loopback']);
    listener.setCertificate(await certify('next'));
    expect(await outcomes()).to.deep.equal(['ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION', 'next']);
  });

  describe("closing the front proxy's connection", () => {
    it('keeps to its time when the proxy answers no ping', async () => {
      await start({ handoverMs: 1, closeMs: 60_000 });
      const { cert, key } = proxy;
      const socket = connectTls({
        host: '127.0.0.1',
        port: listener.port,
        ca: loopback.cert,
        ALPNProtocols: ['h2'],
        cert,
        key,
      });
      await once(
        socket.on('error', () => undefined),
        'data',
      );
      socket.write(CLIENT_PREFACE);
      await Promise.all([closeOf(socket), listener.close({ timeoutMs: 100 })]);
      expect(socket.destroyed).to.equal(true);
    });
  });

  it("keeps the front proxy's HTTP/1.1 connection for longer than the aggregator's 90 s", async () => {
    await start();
    const answer = call('HTTP/1.1', proxy).get('/held');
    await holding(1);
    expect(held[0].socket.server.keepAliveTimeout).to.equal(120_000);
    held[0].end();
    await answer;
  });

  it('closes an HTTP/1.1 connection with more than 250 pipelined requests', async () => {
    await start();
    const socket = await rawSocket('http/1.1');
    socket.write('GET /held HTTP/1.1\r\nhost: x\r\n\r\n'.repeat(300));
    await closeOf(socket);
    expect(held.length).to.equal(1);
  });

  it('starts a pipelined request only when the one before it is over', async () => {
    await start();
    const socket = await rawSocket('http/1.1');
    let received = '';
    socket.on('data', (chunk) => (received += chunk));
    socket.write(['/held', '/', '/held'].map((path) => `GET ${path} HTTP/1.1\r\nhost: x\r\n\r\n`).join(''));
    await holding(1);
    held[0].end('first');
    await holding(2);
    await eventually(() => expect(received).to.match(/\r\nfirstHTTP.*\r\n1\.1$/s));
    socket.destroy();
    await closeOf(held[1]);
  });

  it('evicts the oldest idle direct connection for a new one, and never the front proxy', async () => {
    await start({ maxDirectConnections: 2 });
    const aggregator = call('HTTP/2', proxy);
    await aggregator.get('/');
    const busy = call('HTTP/2').get('/held');
    await holding(1);
    const idle = call('HTTP/2');
    await idle.get('/');
    const evicted = closeOf(idle.session);

    expect((await call('HTTP/1.1').get('/')).code).to.equal(200);
    await evicted;
    held[0].end();
    expect([(await busy).code, (await aggregator.get('/')).code]).to.deep.equal([200, 200]);
  });

  for (const [protocol, alpn] of [
    ['HTTP/2', 'h2'],
    ['HTTP/1.1', 'http/1.1'],
  ]) {
    describe(`over ${protocol}`, () => {
      it('closes an idle connection, but not one with a quiet request', async () => {
        await start({ direct: { ...LISTENER_LIMITS.direct, idleMs: 500 } });
        const answer = call(protocol).get('/held');
        await holding(1);
        await closeOf(await rawSocket(alpn));
        held[0].end('still here');
        expect((await answer).text).to.equal('still here');
      });

      it('goes on serving after a client sends nonsense', async () => {
        await start();
        const socket = await rawSocket(alpn);
        socket.write('\0nonsense, and more than a preface of it\r\n\r\n');
        await closeOf(socket);
        expect((await call(protocol).get('/')).code).to.equal(200);
      });

      it('closes its idle connections at once, and the others when their requests have finished', async () => {
        await start({ closeMs: 60_000 });
        await call(protocol).get('/');
        const answer = call(protocol).get('/held');
        await holding(1);
        const closed = listener.close();
        held[0].end('finished');
        expect((await answer).text).to.equal('finished');
        await closed;
      });

      it('cuts off a request that outlasts the time to close, and tells its handler', async () => {
        await start({ closeMs: 60_000 });
        const failure = rejection(call(protocol).get('/held'));
        await holding(1);
        await Promise.all([closeOf(held[0]), listener.close({ timeoutMs: 20 })]);
        expect(await failure).to.be.an('error');
      });
    });
  }
});
