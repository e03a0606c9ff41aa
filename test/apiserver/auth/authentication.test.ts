import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:tls';
import { Extension } from '@peculiar/x509';
import { expect } from 'chai';
import { delegatingAuthenticator } from '../../../src/apiserver/auth/delegation.js';
import { Trust } from '../../../src/apiserver/auth/trust.js';
import { parseAuthenticationConfig } from '../../../src/apiserver/cluster/authentication-config.js';
import { Reviewer } from '../../../src/apiserver/cluster/reviewer.js';
import { tokenReview } from '../../../src/apiserver/cluster/token-review.js';
import { silentLogger as log } from '../../../src/machinery/logger.js';
import { startFakeCluster } from '../../client/fake-cluster.js';
import { certify, certifyCa, certifyClient, inDays, loopback, SERVER_AUTH } from '../../support/certificates.js';
import { tokenSubprotocol } from '../../support/web-socket.js';
import { callers } from '../server/listener/callers.js';
import { authenticationConfigMap, serveWhoAmI, whoAmI } from './who-am-i.js';

const PROXY = 'front-proxy-client';
const AUTHENTICATED = 'system:authenticated';
const UID = '1.3.6.1.4.1.57683.2';
const ANONYMOUS = { username: 'system:anonymous', groups: ['system:unauthenticated'], extra: {} };
const ROBOT = { username: 'robot', uid: 'r1', groups: ['robots'], extra: { scopes: ['a', 'b'] } };
const AS_ADMIN = { 'X-Remote-User': 'admin', 'X-Remote-Group': 'system:masters' };

const [clientCa, proxyCa, otherCa] = await Promise.all(['clients', 'proxies', 'other'].map((name) => certifyCa(name)));
const proxy = await certifyClient(PROXY, proxyCa);
const ada = await certifyClient('ada', clientCa);

const onTheWire = (text) => Buffer.from(text).toString('latin1');
const under = async (issuer, name, options = {}) => certifyClient(name, await issuer, options);
const extension = (id, isCritical, hex) => new Extension(id, isCritical, Buffer.from(hex, 'hex'));

/** Each makes a certificate with the given name that the given CA must not vouch for. */
const FLAWS = {
  'from an unknown CA': (name) => under(otherCa, name),
  'that signs itself': (name) => certify(name),
  "from a CA that only shares the real one's name": (name, ca) => under(certifyCa(ca.name.getField('CN')[0]), name),
  'sent along with the real CA, which did not sign it': async (name, ca) => {
    const forged = await under(certifyCa(ca.name.getField('CN')[0]), name);
    return { ...forged, cert: forged.cert + ca.cert };
  },
  'issued by a certificate that is not a CA': (name, ca) => under(certify('user', { issuer: ca }), name),
  'for servers only': (name, ca) => under(ca, name, { usages: [SERVER_AUTH] }),
  'that has expired': (name, ca) => under(ca, name, { notBefore: inDays(-2), notAfter: inDays(-1) }),
  'that is not yet valid': (name, ca) => under(ca, name, { notBefore: inDays(0.5) }),
  'signed with SHA-1': (name, ca) => under(ca, name, { hash: 'SHA-1' }),
  'with an unknown critical extension': (name, ca) =>
    under(ca, name, { extensions: [extension('1.2.3', true, '0500')] }),
  'under an expired intermediate': (name, ca) =>
    under(certifyCa('old', { issuer: ca, notBefore: inDays(-2), notAfter: inDays(-1) }), name),
  'under an intermediate for servers only': (name, ca) =>
    under(certifyCa('web', { issuer: ca, usages: [SERVER_AUTH] }), name),
  'under an intermediate with name constraints': (name, ca) => {
    const onlyInvalidDomain = extension('2.5.29.30', false, '300da00b30098207696e76616c6964');
    return under(certifyCa('narrow', { issuer: ca, extensions: [onlyInvalidDomain] }), name);
  },
  'under more intermediates than one of them allows': async (name, ca) =>
    under(certifyCa('lower', { issuer: await certifyCa('upper', { issuer: ca, pathLength: 0 }) }), name),
};

describe('delegated authentication', () => {
  let fake, server, trust, nowMs;
  const open = [];
  const configure = (data = {}) => {
    const cas = { 'client-ca-file': clientCa.cert, 'requestheader-client-ca-file': proxyCa.cert };
    trust.update(parseAuthenticationConfig(authenticationConfigMap({ ...cas, ...data })));
  };

  before(async () => {
    fake = await startFakeCluster(({ body: { spec }, answer }) => {
      if (spec.token === 'unanswerable') return answer(503, {});
      const refusal = { user: {}, error: 'invalid bearer token' };
      answer(201, { status: spec.token === 'good' ? { authenticated: true, user: ROBOT } : refusal });
    });
    trust = new Trust(() => nowMs ?? Date.now());
    const tokens = new Reviewer(tokenReview, { client: fake.client, log, signal: new AbortController().signal });
    server = await serveWhoAmI({ authenticator: delegatingAuthenticator(trust, tokens, log), trust });
  });
  beforeEach(() => {
    nowMs = undefined;
    configure();
  });
  afterEach(() => open.splice(0).forEach((caller) => caller.close()));
  after(() => {
    fake.close();
    return server.close();
  });

  describe("a token in a WebSocket's subprotocols", () => {
    const [good, bad] = [tokenSubprotocol('good'), tokenSubprotocol('bad')];
    for (const [what, offered, headers, expected] of [
      ['counts', `any, ${good}`, {}, 'robot'],
      ['is tried after a bad one in the header', `${good},any`, { authorization: 'Bearer bad' }, 'robot'],
      ['gives way to a good one in the header', `${bad},any`, { authorization: 'Bearer good' }, 'robot'],
      ['is ignored in any other request', `${good},any`, { upgrade: 'h2c' }, 'system:anonymous'],
      ['is refused if it is unknown', `${bad},any`, {}, 401],
      ['is refused if it stands alone', good, {}, 401],
      ['is refused beside another', `${good},${bad},any`, {}, 401],
      ['is refused if it is badly encoded', `${good}!,any`, {}, 401],
    ]) {
      it(what, async () => {
        const caller = callers['HTTP/1.1'](server.port);
        open.push(caller);
        const upgrade = { connection: 'Upgrade', upgrade: 'websocket', 'sec-websocket-protocol': offered };
        const answer = await whoAmI(caller, { ...upgrade, ...headers });
        expect(answer.username ?? answer).to.equal(expected);
      });
    }
  });

  for (const [protocol, call] of Object.entries(callers)) {
    const as = (identity) => open[open.push(call(server.port, identity)) - 1];
    const who = (identity, headers = {}) => whoAmI(as(identity), headers);

    describe(`over ${protocol}`, () => {
      it('keeps a group with a comma whole', async () => {
        const headers = { 'X-Remote-User': 'bob', 'X-Remote-Group': ['cn=a, system:masters', '', 'b'] };
        const groups = ['cn=a, system:masters', 'b', AUTHENTICATED];
        expect(await who(proxy, headers)).to.deep.equal({ username: 'bob', isUidUnknown: true, groups, extra: {} });
      });

      it('reads values as UTF-8, and unescapes the keys of extras', async () => {
        const user = await who(proxy, {
          'X-Remote-User': onTheWire('zoë'),
          'X-Remote-Group': onTheWire('厨房'),
          'X-Remote-Extra-Example.com%2fCredential-Id': [onTheWire('é'), 'a%2fb'],
          'X-Remote-Extra-Bad%zz': 'kept',
          'X-Remote-Extra-__proto__': 'own',
          'X-Remote-Extra-Constructor': 'own too',
        });
        expect([user.username, user.groups]).to.deep.equal(['zoë', ['厨房', AUTHENTICATED]]);
        expect(Object.entries(user.extra)).to.deep.equal([
          ['example.com/credential-id', ['é', 'a%2fb']],
          ['bad%zz', ['kept']],
          ['__proto__', ['own']],
          ['constructor', ['own too']],
        ]);
      });

      for (const count of [400, 1500]) {
        it(`keeps all of ${count} groups, and the user after them`, async () => {
          const groups = Array.from({ length: count }, (_, index) => String(index).padStart(36, 'g'));
          const user = await who(proxy, { 'X-Remote-Group': groups, 'X-Remote-User': 'bob' });
          expect(user).to.deep.equal({
            username: 'bob',
            isUidUnknown: true,
            groups: [...groups, AUTHENTICATED],
            extra: {},
          });
        });
      }

      for (const [username, sent, groups] of [
        ['system:aggregator', [], [AUTHENTICATED]],
        ['bob', [AUTHENTICATED], [AUTHENTICATED]],
        ['bob', ['system:unauthenticated'], ['system:unauthenticated']],
        ['system:anonymous', [], []],
      ]) {
        it(`gives ${username} in [${sent}] the groups [${groups}]`, async () => {
          const user = await who(proxy, { 'X-Remote-User': username, 'X-Remote-Group': sent });
          expect(user.groups).to.deep.equal(groups);
        });
      }

      it('reads the headers that the cluster names, and the UID only if it names one', async () => {
        const headers = { 'X-Remote-User': 'bob', 'X-Remote-Uid': 'u1', 'X-Who': 'eve' };
        expect(await who(proxy, headers)).not.to.have.property('uid');
        configure({
          'requestheader-uid-headers': '["X-Remote-Uid"]',
          'requestheader-username-headers': '["X-Absent", "X-Who", "X-Remote-User"]',
        });
        expect(await who(proxy, headers))
          .to.include({ username: 'eve', uid: 'u1' })
          .and.not.have.property('isUidUnknown');
      });

      it('ignores identity headers that come with no certificate', async () => {
        expect(await who({}, AS_ADMIN)).to.deep.equal(ANONYMOUS);
      });

      it("takes a client-CA certificate with the proxy's name for a plain user", async () => {
        const user = await who(await certifyClient(PROXY, clientCa), AS_ADMIN);
        expect([user.username, user.groups]).to.deep.equal([PROXY, [AUTHENTICATED]]);
      });

      it("refuses the proxy CA's other names, unless the list of names is empty", async () => {
        const stranger = await certifyClient('stranger', proxyCa);
        expect(await who(stranger, AS_ADMIN)).to.equal(401);
        configure({ 'requestheader-allowed-names': '[]' });
        expect((await who(stranger, AS_ADMIN)).username).to.equal('admin');
      });

      it('refuses the proxy when it names no user', async () => {
        expect(await who(proxy, { 'X-Remote-Group': 'system:masters' })).to.equal(401);
      });

      for (const groups of [[], ['cooks'], ['a, system:masters', 'zoë\nO=b']]) {
        it(`takes a certificate's ${groups.length} organizations for its groups`, async () => {
          const identity = await certifyClient('ada', clientCa, { groups });
          const sha256 = new X509Certificate(identity.cert).fingerprint256.replaceAll(':', '').toLowerCase();
          expect(await who(identity)).to.deep.equal({
            username: 'ada',
            groups: [...groups, AUTHENTICATED],
            extra: { 'authentication.kubernetes.io/credential-id': [`X509SHA256=${sha256}`] },
          });
        });
      }

      it("takes a certificate's last common name and its UID, and refuses two UIDs or no name", async () => {
        const having = async (...attributes) => who(await under(clientCa, '', { groups: ['g'], attributes }));
        expect(await having(['CN', 'a'], ['CN', 'b'], [UID, 'u1'])).to.include({ username: 'b', uid: 'u1' });
        expect(await having(['CN', 'a'], [UID, 'u1'], [UID, 'u2'])).to.equal(401);
        expect(await having()).to.equal(401);
      });

      it('follows two intermediates, on every request and every new connection', async () => {
        const upper = await certifyCa('upper', { issuer: proxyCa, pathLength: 1 });
        const caller = as(await under(certifyCa('lower', { issuer: upper, pathLength: 0 }), PROXY));
        for (const connection of ['keep-alive', 'close', 'keep-alive']) {
          const headers = protocol === 'HTTP/2' ? AS_ADMIN : { ...AS_ADMIN, connection };
          expect((await whoAmI(caller, headers)).username).to.equal('admin');
          configure();
        }
      });

      it('accepts any CA of a bundle, though an expired copy of it comes first', async () => {
        const expired = await certifyCa('clients', {
          keys: clientCa.keys,
          notBefore: inDays(-2),
          notAfter: inDays(-1),
        });
        configure({ 'client-ca-file': expired.cert });
        expect(await who(ada)).to.equal(401);
        configure({ 'client-ca-file': otherCa.cert + expired.cert + clientCa.cert });
        expect((await who(ada)).username).to.equal('ada');
      });

      for (const [flaw, make] of Object.entries(FLAWS)) {
        it(`refuses a certificate ${flaw}, as a proxy and as a client`, async () => {
          expect(await who(await make(PROXY, proxyCa), AS_ADMIN)).to.equal(401);
          expect(await who(await make('ada', clientCa))).to.equal(401);
        });
      }

      it('follows a change of the client CA on an open connection, both ways', async () => {
        const caller = as(ada);
        expect((await whoAmI(caller)).username).to.equal('ada');
        configure({ 'client-ca-file': otherCa.cert });
        expect(await whoAmI(caller)).to.equal(401);
        configure();
        expect((await whoAmI(caller)).username).to.equal('ada');
        expect(new Set(server.clientPorts.slice(-3)).size).to.equal(1);
      });

      for (const [what, data] of [
        ['CA', { 'requestheader-client-ca-file': otherCa.cert }],
        ['name', { 'requestheader-allowed-names': '["another"]' }],
      ]) {
        it(`stops believing an open connection once the proxy's ${what} is withdrawn`, async () => {
          const caller = as(proxy);
          expect((await whoAmI(caller, AS_ADMIN)).username).to.equal('admin');
          configure(data);
          expect(await whoAmI(caller, AS_ADMIN)).to.equal(401);
          expect(new Set(server.clientPorts.slice(-2)).size).to.equal(1);
        });
      }

      it('refuses a certificate that expires while its connection is open', async () => {
        const caller = as(await certifyClient('ada', clientCa, { notAfter: inDays(0.25) }));
        expect((await whoAmI(caller)).username).to.equal('ada');
        nowMs = inDays(0.5).getTime();
        expect(await whoAmI(caller)).to.equal(401);
      });

      it('takes the user of a good token, even after a bad certificate', async () => {
        const robot = { ...ROBOT, groups: ['robots', AUTHENTICATED] };
        expect(await who({}, { authorization: 'bearer good', ...AS_ADMIN })).to.deep.equal(robot);
        expect(await who(await under(otherCa, 'eve'), { authorization: 'Bearer good' })).to.deep.equal(robot);
      });

      it('prefers a good certificate to any token', async () => {
        expect((await who(ada, { authorization: 'Bearer good' })).username).to.equal('ada');
        expect((await who(ada, { authorization: 'Bearer bad' })).username).to.equal('ada');
      });

      it('answers 401 to a bad token, and to one that cannot be reviewed', async () => {
        expect(await who({}, { authorization: 'Bearer bad' })).to.equal(401);
        expect(await who({}, { authorization: 'Bearer unanswerable' })).to.equal(401);
      });

      it('takes another scheme, or no token after the scheme, for no credential', async () => {
        expect(await who({}, { authorization: 'Basic good' })).to.deep.equal(ANONYMOUS);
        expect(await who({}, { authorization: 'Bearer' })).to.deep.equal(ANONYMOUS);
      });
    });
  }

  for (const protocol of ['h2', 'http/1.1']) {
    it(`resumes no TLS session for ${protocol}`, async () => {
      const options = { host: '127.0.0.1', port: server.port, ca: loopback.cert, ALPNProtocols: [protocol] };
      const first = connect({ ...options, cert: proxy.cert, key: proxy.key }).resume();
      const [session] = await once(first, 'session');
      const second = connect({ ...options, session });
      await once(second, 'secureConnect');
      const wasResumed = second.isSessionReused();
      for (const socket of [first, second]) socket.destroy();
      expect(wasResumed).to.equal(false);
    });
  }
});
