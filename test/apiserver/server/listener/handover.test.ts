import { once } from 'node:events';
import { constants } from 'node:http2';
import { connect } from 'node:tls';
import { expect } from 'chai';
import { LISTENER_LIMITS } from '../../../../src/apiserver/server/listener/limits.js';
import { listen } from '../../../../src/apiserver/server/listener/listen.js';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { loopback } from '../../../support/certificates.js';
import { callers } from './callers.js';

/** Longer than any test, so that only what the client does can end the wait. */
const NEVER_MS = 3_600_000;
const closeOf = (emitter) => new Promise((resolve) => emitter.once('close', resolve));

// Go's HTTP/2 client, which the aggregator uses, fails a request that is reset, and a write that is refused or crosses
// a GOAWAY. It sends a request on another connection when this one has no stream free.
describe('handing the front proxy over to another connection', () => {
  let listener, isTrusted, onTrustChange, watches, served;
  const cleanUps = [];

  async function start(limits, trusted = true) {
    [isTrusted, watches, served] = [trusted, [], []];
    const ignore = () => undefined;
    listener = await listen({
      bindAddress: '127.0.0.1',
      port: 0,
      certificate: loopback,
      trust: {
        isFrontProxy: () => isTrusted,
        onChange(subscriber) {
          onTrustChange = subscriber;
          return ignore;
        },
      },
      log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
      limits: { ...LISTENER_LIMITS, checkIntervalMs: 10, ...limits },
      handle(request, response) {
        served.push(request.url);
        if (request.url === '/watch') watches.push(response);
        else request.resume().on('end', () => response.end());
      },
    });
  }
  afterEach(() => {
    cleanUps.splice(0).forEach((cleanUp) => cleanUp());
    return listener.close();
  });

  function setTrusted(trusted) {
    isTrusted = trusted;
    onTrustChange();
  }
  const endWatches = () => watches.forEach((response) => response.end());
  const watching = (count) => eventually(() => expect(watches.length).to.equal(count));

  describe('over HTTP/2', () => {
    async function open() {
      const { session, get, close } = callers['HTTP/2'](listener.port);
      cleanUps.push(close);
      await get('/first');
      return session;
    }
    /** Gives the status code, or the code of a reset. */
    async function send(session, method, path) {
      let status;
      const stream = session.request({ ':method': method, ':path': path }, { endStream: method === 'GET' });
      stream.on('response', (headers) => (status = headers[':status'])).on('error', () => undefined);
      if (method !== 'GET') stream.end('{}');
      await closeOf(stream.resume());
      return stream.rstCode === constants.NGHTTP2_NO_ERROR ? status : `reset with ${stream.rstCode}`;
    }
    const roundTrip = (session) => new Promise((resolve) => session.ping(resolve));

    for (const [when, wasTrusted, begin] of [
      ['the listener closes', true, () => void listener.close()],
      ['its CA becomes known', false, () => setTrusted(true)],
      ['its CA is withdrawn', true, () => setTrusted(false)],
    ]) {
      it(`sends GOAWAY to a busy proxy only once it has no stream free, when ${when}`, async () => {
        await start({ handoverMs: NEVER_MS }, wasTrusted);
        const session = await open();
        let unanswered = 0;
        const freeStreams = () => session.remoteSettings.maxConcurrentStreams - unanswered;
        const goaway = once(session, 'goaway').then(([code]) => ({ code, freeStreams: freeStreams() }));

        begin();
        const answers = [];
        while (!session.closed && freeStreams() > 0) {
          unanswered++;
          answers.push(send(session, answers.length % 2 ? 'GET' : 'POST', '/').finally(() => unanswered--));
          await roundTrip(session);
        }

        expect(await goaway).to.deep.equal({ code: constants.NGHTTP2_NO_ERROR, freeStreams: 0 });
        expect(await Promise.all(answers)).to.deep.equal(answers.map(() => 200));
      });
    }

    for (const method of ['POST', 'GET']) {
      it(`answers a lone ${method} after its GOAWAY, and then ends the watches cleanly`, async () => {
        await start({ handoverMs: 10 });
        const session = await open();
        const watch = send(session, 'GET', '/watch');
        await watching(1);
        const order = [];
        session.once('goaway', () => order.push('GOAWAY'));

        const closed = listener.close({ endWatches });
        const answer = send(session, method, '/');
        await Promise.all([answer, watch].map(async (outcome) => order.push(await outcome)));
        expect(order).to.deep.equal(['GOAWAY', 200, 200]);
        await closed;
      });
    }

    it('never starts a request that was cancelled while it was held back', async () => {
      await start({ handoverMs: 1000 });
      const session = await open();
      const closed = listener.close();
      const cancelled = session.request({ ':path': '/cancelled' });
      const kept = send(session, 'GET', '/kept');
      await roundTrip(session);
      cancelled.close(constants.NGHTTP2_CANCEL);
      await Promise.all([kept, closed]);
      expect(served).to.deep.equal(['/first', '/kept']);
    });

    it('keeps a watch after its GOAWAY for as long as the proxy answers pings', async () => {
      await start({ handoverMs: 10, pingIntervalMs: 500 });
      // Node's client would send a GOAWAY of its own, which Go's does not.
      const socket = connect({ host: '127.0.0.1', port: listener.port, ca: loopback.cert, ALPNProtocols: ['h2'] });
      cleanUps.push(() => socket.destroy());
      const [HEADERS, SETTINGS, PING, GOAWAY] = [1, 4, 6, 7];
      const frame = (type, flags, id, body) => Buffer.from([0, 0, body.length, type, flags, 0, 0, 0, id, ...body]);
      socket.write('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n');
      socket.write(frame(SETTINGS, 0, 0, []));
      socket.write(frame(HEADERS, 5, 1, [0x82, 0x87, 4, 6, ...Buffer.from('/watch'), 1, 1, 0x78]));
      await watching(1);
      setTrusted(false);

      let [input, hasGoaway, laterPings] = [Buffer.alloc(0), false, 0];
      socket.on('data', (chunk) => {
        input = Buffer.concat([input, chunk]);
        while (input.length >= 9 && input.length >= 9 + input.readUIntBE(0, 3)) {
          const [type, end] = [input[3], 9 + input.readUIntBE(0, 3)];
          hasGoaway ||= type === GOAWAY;
          if (type === PING && hasGoaway) laterPings++;
          if (type === PING && laterPings < 3) socket.write(frame(PING, 1, 0, input.subarray(9, end)));
          input = input.subarray(end);
        }
      });
      await closeOf(socket.on('error', () => undefined));
      expect(laterPings).to.equal(3);
    });
  });

  describe('over HTTP/1.1', () => {
    async function open() {
      const socket = connect({ host: '127.0.0.1', port: listener.port, ca: loopback.cert });
      cleanUps.push(() => socket.destroy());
      await once(socket, 'secureConnect');
      const ended = closeOf(socket.on('error', () => undefined)).then(() => ['']);
      /** Gives the status code and the Connection header. */
      return async function post(path) {
        socket.write(`POST ${path} HTTP/1.1\r\nhost: x\r\ncontent-length: 0\r\n\r\n`);
        const [answer] = await Promise.race([once(socket, 'data'), ended]);
        return /^HTTP\/1.1 (\d+).*Connection: (\S+)/s.exec(String(answer))?.slice(1).join(' ');
      };
    }

    it('answers one more request on an idle connection, and says that it is the last', async () => {
      await start({ handoverMs: NEVER_MS });
      const post = await open();
      expect(await post('/')).to.equal('200 keep-alive');
      const closed = listener.close();
      expect(await post('/')).to.equal('200 close');
      await closed;
    });

    it('closes an idle connection on which nothing more comes', async () => {
      await start({ handoverMs: 10, closeMs: NEVER_MS });
      const post = await open();
      await post('/');
      await listener.close();
      expect(await post('/')).to.equal(undefined);
    });

    for (const [who, trusted] of [
      ['the proxy', true],
      ['a direct client', false],
    ]) {
      it(`tells ${who} that the answer in progress is the last`, async () => {
        await start({ handoverMs: NEVER_MS }, trusted);
        const answer = (await open())('/watch');
        await watching(1);
        await listener.close({ endWatches });
        expect(await answer).to.equal('200 close');
      });
    }
  });
});
