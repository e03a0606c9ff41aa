import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { connect } from 'node:tls';
import { expect } from 'chai';
import { unauthorized } from '../../../src/machinery/errors/status.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { failureIn, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { streamingApi } from '../../fixtures/streaming-api.js';
import { useApiServers } from '../../support/api-server.js';
import { loopback } from '../../support/certificates.js';
import { openWebSocket, tokenSubprotocol } from '../../support/web-socket.js';

const [A, TITLES, CUSTOM] = [`${SHELVES}/a`, `${SHELVES}/a/titles`, `${SHELVES}/a/custom`];
const WATCH = `${SHELVES}?watch=true`;
const told = (messages) => messages.map(JSON.parse).map(({ type, object }) => `${type} ${object.metadata.name}`);

describe('WebSockets', () => {
  const startServer = useApiServers();
  const sockets = [];
  let server;
  async function start(read = undefined, options = {}) {
    server = await startServer({ api: streamingApi(read), ...options });
    await server.post(SHELVES, shelf('a'));
  }
  async function open(path, options = {}) {
    const opened = await openWebSocket(`wss://127.0.0.1:${server.port}${path}`, { ca: loopback.cert, ...options });
    sockets.push(opened.socket);
    return opened;
  }
  const closeSockets = () => sockets.splice(0).forEach((socket) => socket?.terminate());

  describe('for a stream', () => {
    afterEach(closeSockets);

    for (const [protocols, confirmed, expected] of [
      [[], '', [Buffer.from(''), Buffer.from('Poems\n')]],
      [['binary.k8s.io'], 'binary.k8s.io', [Buffer.from(''), Buffer.from('Poems\n')]],
      [['other', 'base64.binary.k8s.io', 'binary.k8s.io'], 'base64.binary.k8s.io', ['', 'UG9lbXMK']],
    ]) {
      it(`send an empty message and then the text, when offered [${protocols.join()}]`, async () => {
        await start();
        const { socket, rest, closed } = await open(TITLES, { protocols });
        expect([socket.protocol, await rest(), await closed]).to.deep.equal([confirmed, expected, '1000']);
      });
    }

    it('refuse with a Status before the handshake', async () => {
      await start();
      expect((await open(`${SHELVES}/b/titles`)).body).to.include({ code: 404, reason: 'NotFound' });
      expect(failureIn(await open(TITLES, { protocols: ['channel.k8s.io'] }))).to.equal(
        '400 BadRequest: the WebSocket subprotocol must be binary.k8s.io or base64.binary.k8s.io, or be left out',
      );
    });

    it('follow, answer pings, ignore messages, and say why when the server stops', async () => {
      await start();
      const { socket, take, closed } = await open(`${TITLES}?follow=true`);
      socket.send('ignored');
      socket.ping();
      await once(socket, 'pong');
      await server.patch(A, { spec: { title: 'Plays' } });
      expect((await take(3)).join('')).to.equal('Poems\nPlays\n');
      server.watches.close();
      expect(await closed).to.equal('1011 this server cannot go on with the stream; ask again');
    });

    it('ask for no more than a stalled client has room for, and stop the source when it leaves', async () => {
      let [pieces, isStopped] = [0, false];
      await start(async function* () {
        try {
          for (; pieces < 1000; pieces++) yield 'x'.repeat(1 << 20);
        } finally {
          isStopped = true;
        }
      });
      const { socket } = await open(CUSTOM);
      socket.pause();
      await server.get(A);
      socket.terminate();
      await eventually(() => expect(isStopped).to.equal(true));
      expect(pieces).to.be.below(50);
      expect(server.loggedErrors).to.deep.equal([]);
    });
  });

  describe('for a watch', () => {
    afterEach(closeSockets);

    it('send one text message for each event, and close normally when the server stops', async () => {
      await start();
      await server.post(SHELVES, shelf('b'));
      const { socket, take, closed } = await open(WATCH, { protocols: [tokenSubprotocol('secret'), 'any'] });
      await server.delete(A);
      const messages = await take(3);
      expect(messages.map((message) => typeof message)).to.deep.equal(['string', 'string', 'string']);
      expect([socket.protocol, told(messages)]).to.deep.equal(['any', ['ADDED a', 'ADDED b', 'DELETED a']]);
      server.watches.close();
      expect(await closed).to.equal('1000');
    });

    it('send a failure as the last event', async () => {
      await start(undefined, { limits: { windowBytes: 1, historyMs: 0 } });
      const first = server.store.revision;
      for (const name of ['b', 'c', 'd']) await server.post(SHELVES, shelf(name));
      const events = (await (await open(`${WATCH}&resourceVersion=${first}`)).rest()).map(JSON.parse);
      expect(events.map(({ type, object }) => `${type} ${object.code}`)).to.deep.equal(['ERROR 410']);
    });

    it('close on a message that is too large', async () => {
      await start();
      const { socket, closed } = await open(WATCH);
      socket.send(Buffer.alloc(65 * 1024));
      expect(await closed).to.equal('1009');
    });
  });

  describe('and the filters', () => {
    afterEach(closeSockets);

    it('are refused by authentication', async () => {
      const authenticate = () => Promise.reject(unauthorized());
      await start(undefined, { authenticator: { authenticate } });
      for (const path of [WATCH, TITLES]) expect((await open(path)).body).to.include({ code: 401 });
    });

    it('are impersonated, authorized as the subresource, audited and counted', async () => {
      const events = [];
      const policy = { rules: [{ level: 'Metadata' }], omitStages: [] };
      const auditor = { policy, admit: () => true, record: (e) => void events.push(e) };
      const authorize = ({ username }, { subresource }) => ({
        kind: username === 'tester' || subresource === 'titles' ? 'allow' : 'deny',
      });
      await start(undefined, { auditor, authorizer: { authorize } });
      const asAnn = { headers: { 'impersonate-user': 'ann' } };
      expect((await open(WATCH, asAnn)).body).to.include({ code: 403 });

      const { socket, headers } = await open(`${TITLES}?follow=true`, asAnn);
      socket.close();
      const stages = () =>
        events
          .filter(({ auditID }) => auditID === headers['audit-id'])
          .map(({ stage, impersonatedUser, responseStatus }) => [
            stage,
            impersonatedUser?.username,
            responseStatus?.code,
          ]);
      await eventually(() =>
        expect(stages()).to.deep.equal([
          ['RequestReceived', undefined, undefined],
          ['ResponseStarted', 'ann', 101],
          ['ResponseComplete', 'ann', 101],
        ]),
      );
      expect((await server.get('/metrics')).text).to.match(/^apiserver_request_total\{.*"titles".*code="101"\} 1$/m);
    });
  });

  describe('and other upgrades', () => {
    beforeEach(() => start());
    const upgrade = (protocol) => `host: localhost\r\nconnection: Upgrade\r\nupgrade: ${protocol}\r\n`;
    function exchange(requests) {
      const socket = connect({ host: '127.0.0.1', port: server.port, ca: loopback.cert });
      socket.write(requests);
      return text(socket);
    }

    it('get a Status for a faulty handshake', async () => {
      expect(await exchange(`GET ${WATCH} HTTP/1.1\r\n${upgrade('websocket')}\r\n`))
        .to.match(/^HTTP\/1.1 400 /)
        .and.contain('"cannot open a WebSocket: Missing or invalid Sec-WebSocket-Key header"');
    });

    it('are answered in plain HTTP where there is nothing to switch to, after those pipelined before', async () => {
      const replies = await exchange(
        `GET ${A} HTTP/1.1\r\nhost: localhost\r\n\r\nGET ${TITLES} HTTP/1.1\r\n${upgrade('h2c')}\r\n`,
      );
      expect(replies).to.match(/^HTTP\/1.1 200 [^]*"kind":"Shelf"[^]*HTTP\/1.1 200 [^]*\r\nPoems\n\r\n0\r\n\r\n$/);
    });

    it('are refused with a body, which would otherwise be overlooked', async () => {
      const body = '{"dryRun":["All"]}';
      const reply = await exchange(
        `DELETE ${A} HTTP/1.1\r\n${upgrade('h2c')}content-length: ${body.length}\r\n\r\n${body}`,
      );
      expect(reply).to.contain('a request with an Upgrade header cannot have a body');
      expect((await server.get(A)).code).to.equal(200);
    });
  });
});
