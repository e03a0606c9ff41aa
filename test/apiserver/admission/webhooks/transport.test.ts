import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as x509 from '@peculiar/x509';
import { expect } from 'chai';
import { readWebhookLogins } from '../../../../src/apiserver/admission/config/webhook-logins.js';
import { isOwnFailure } from '../../../../src/apiserver/admission/webhooks/own-failure.js';
import { WebhookTransport } from '../../../../src/apiserver/admission/webhooks/transport.js';
import { rejection, startFakeCluster } from '../../../client/fake-cluster.js';
import { certify } from '../../../support/certificates.js';
import { allow, startWebhookServer } from '../../../support/webhook-server.js';

const names = [
  { type: 'ip', value: '127.0.0.1' },
  ...['*.localhost', 'localhost', 'hooks.east.svc'].map((value) => ({ type: 'dns', value })),
];
const served = await certify('hooks', { extensions: [new x509.SubjectAlternativeNameExtension(names)] });

describe('a call to a webhook', () => {
  let server, dir, cleanUps;
  beforeEach(async () => {
    server = await startWebhookServer(served);
    server.answers.set('hook', () => allow());
    dir = await mkdtemp(join(tmpdir(), 'webhooks-'));
    cleanUps = [() => server.close(), () => rm(dir, { recursive: true })];
  });
  afterEach(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

  function caller(deps, caBundle = served.cert) {
    const transport = new WebhookTransport({ env: {}, ...deps });
    cleanUps.push(() => transport.close());
    return (target = byUrl('127.0.0.1'), timeoutSeconds = 20) =>
      transport.post(
        { target, caBundle, timeoutSeconds },
        { request: { uid: '1' } },
        () => 1000,
        new AbortController().signal,
      );
  }
  const byUrl = (host) => ({ kind: 'url', url: `https://${host}:${server.port}/hook` });
  const byService = () => ({ kind: 'service', namespace: 'east', name: 'hooks', port: server.port, path: '/hook' });
  const routing = (kind) => ({ routeTo: async () => ({ kind, host: '127.0.0.1' }) });
  async function blame(call) {
    const error = await rejection(call);
    return `${isOwnFailure(error) ? 'ours' : 'theirs'}: ${error.message.replace(/^Post "\S+": /, '')}`;
  }

  it('refuses a certificate that has only a common name', async () => {
    const bare = await certify('localhost');
    const other = await startWebhookServer(bare);
    cleanUps.push(() => other.close());
    expect(await blame(caller({}, bare.cert)({ kind: 'url', url: `https://localhost:${other.port}/hook` }))).to.equal(
      'theirs: the certificate has no subject alternative name, and a common name does not count: ' +
        'issue one for localhost (ERR_TLS_CERT_ALTNAME_INVALID)',
    );
    expect(other.calls).to.deep.equal([]);
  });

  describe('with HTTPS_PROXY', () => {
    let tunnels, env;
    beforeEach(async () => {
      tunnels = [];
      const proxy = createServer().on('connect', ({ url }, socket) => {
        tunnels.push(url);
        const upstream = connect(server.port, '127.0.0.1');
        socket.write('HTTP/1.1 200 OK\r\n\r\n');
        socket.pipe(upstream).pipe(socket);
        for (const end of [socket, upstream]) end.on('error', () => [socket, upstream].map((each) => each.destroy()));
      });
      await once(proxy.listen(0, '127.0.0.1'), 'listening');
      cleanUps.push(() => void proxy.close());
      env = { HTTPS_PROXY: `127.0.0.1:${proxy.address().port}` };
    });

    it('reaches a URL through one tunnel, and loopback and a Service directly', async () => {
      const call = caller({ env, services: routing('host') });
      for (const target of [byUrl('a.localhost'), byUrl('a.localhost'), byUrl('127.0.0.1'), byService()])
        await call(target);
      expect([tunnels, server.calls.length]).to.deep.equal([[`a.localhost:${server.port}`], 4]);
    });

    it("holds the webhook to its own name, and not the proxy's", async () => {
      expect(await blame(caller({ env })(byUrl('a.b.localhost')))).to.match(
        /^theirs: the host a.b.localhost does not match/,
      );
      expect(server.calls).to.deep.equal([]);
    });

    it('takes a new tunnel if the webhook closes the kept one on the next call', async () => {
      server.answers.set('hook', (_request, response) => (server.calls.length === 2 ? response.destroy() : allow()));
      const call = caller({ env });
      for (let n = 0; n < 2; n++) await call(byUrl('a.localhost'));
      expect([tunnels.length, server.calls.length]).to.deep.equal([2, 3]);
    });

    it('blames this server for a setting that is no URL', async () => {
      expect(await blame(caller({ env: { HTTPS_PROXY: 'http://' } })(byUrl('a.localhost')))).to.equal(
        'ours: cannot choose a proxy: HTTPS_PROXY is not an http://, https:// or socks5:// URL',
      );
    });
  });

  describe('by Service', () => {
    const hangUp = () => server.answers.set('hook', (_request, response) => response.destroy());

    it('blames this server if it cannot read the Service, or not in time', async () => {
      const failing = { routeTo: () => Promise.reject(new Error('the cluster answered 500')) };
      const silent = { routeTo: () => new Promise(() => undefined) };
      expect(await blame(caller({ services: failing })(byService()))).to.equal(
        'ours: cannot read the Service east/hooks: the cluster answered 500',
      );
      expect(await blame(caller({ services: silent })(byService(), 0.01))).to.equal(
        'ours: cannot read the Service east/hooks: context deadline exceeded',
      );
    });

    it('blames this server if it had to guess the address and got no answer', async () => {
      hangUp();
      expect(await blame(caller({ services: routing('guess') })(byService()))).to.equal(
        'ours: this server may not get the Service east/hooks, and tried its DNS name: socket hang up',
      );
    });

    it('blames the webhook once the address is certain, or it has answered', async () => {
      hangUp();
      expect(await blame(caller({ services: routing('host') })(byService()))).to.equal('theirs: socket hang up');
      server.answers.set('hook', (_request, response) => void response.writeHead(503).end());
      expect(await blame(caller({ services: routing('guess') })(byService()))).to.equal(
        'theirs: the server is currently unable to handle the request',
      );
    });

    it("goes through this server's own client to an aggregated API, and blames this server for a 403", async () => {
      const fake = await startFakeCluster(({ answer, path }) =>
        answer(path === '/apis/a/v1/open' ? 201 : 403, { a: 1 }),
      );
      cleanUps.push(() => fake.close());
      const call = (path) =>
        caller({ cluster: fake.client })({
          kind: 'service',
          namespace: 'default',
          name: 'kubernetes',
          port: 443,
          path,
        });
      expect(String(await call('/apis/a/v1/open'))).to.equal('{"a":1}');
      expect([fake.calls[0].query, fake.calls[0].body]).to.deep.equal([{ timeout: '20s' }, { request: { uid: '1' } }]);
      expect(await blame(call('/apis/a/v1/shut'))).to.equal('ours: the cluster answered 403');
    });
  });

  describe('with a kubeConfigFile', () => {
    async function loginsOf(users, more = {}) {
      const file = { users: Object.entries(users).map(([name, user]) => ({ name, user })), ...more };
      await writeFile(join(dir, 'kubeconfig'), JSON.stringify(file));
      return readWebhookLogins(join(dir, 'kubeconfig'));
    }

    it('picks the user whose name fits the host best', async () => {
      const ranked = ['a.b.svc:443', '*.b.svc:443', '*.svc:443', 'a.b.svc', '*.b.svc', '*.svc', '*', 'current'];
      const context = { 'current-context': 'here', contexts: [{ name: 'here', context: { user: 'current' } }] };
      const tokenFor = async (left, host) => {
        const logins = await loginsOf(
          Object.fromEntries(left.toReversed().map((name) => [name, { token: name }])),
          context,
        );
        return (await logins(host)?.credentials.current())?.token;
      };
      for (const [index, name] of ranked.entries())
        expect(await tokenFor(ranked.slice(index), 'a.b.svc:443')).to.equal(name);
      expect(await tokenFor(ranked, 'a.b.svc:8443')).to.equal('*');
      expect(await tokenFor(ranked.slice(0, -2), 'c.test:443')).to.equal(undefined);
    });

    it('presents a token, a password, a certificate, and whom it acts as', async () => {
      const { cert, key } = await certify('ada');
      const logins = await loginsOf({
        [`127.0.0.1:${server.port}`]: { token: 'abc', as: 'bob' },
        [`localhost:${server.port}`]: { username: 'ada', password: 'pw' },
        [`*.east.svc:${server.port}`]: { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) },
      });
      const call = caller({ logins, services: routing('host') });
      for (const target of [byUrl('127.0.0.1'), byUrl('localhost'), byService()]) await call(target);
      const shown = ({ headers, socket }) => [
        headers.authorization,
        headers['impersonate-user'],
        socket.getPeerCertificate().subject?.CN,
      ];
      expect(server.calls.map(shown)).to.deep.equal([
        ['Bearer abc', 'bob', undefined],
        [`Basic ${btoa('ada:pw')}`, undefined, undefined],
        [undefined, undefined, 'ada'],
      ]);
    });

    it('reads a token file again after a 401, and blames this server if it is gone', async () => {
      await writeFile(join(dir, 'token'), 'old\n');
      const call = caller({ logins: await loginsOf({ '*': { tokenFile: 'token' } }) });
      server.answers.set('hook', (_request, response) => void response.writeHead(401).end());
      await writeFile(join(dir, 'token'), 'new\n');
      for (let n = 0; n < 2; n++) await rejection(call());
      expect(server.calls.map(({ headers }) => headers.authorization)).to.deep.equal(['Bearer old', 'Bearer new']);
      await rm(join(dir, 'token'));
      expect(await blame(call())).to.match(/^ours: cannot get the credentials for it: ENOENT/);
    });

    it('keeps them from another host that the webhook redirects to', async () => {
      const location = `https://localhost:${server.port}/other`;
      server.answers.set('hook', (_request, response) => void response.writeHead(307, { location }).end());
      server.answers.set('other', () => allow());
      await caller({ logins: await loginsOf({ '*': { token: 'abc' } }) })();
      expect(server.calls.map(({ headers }) => headers.authorization)).to.deep.equal(['Bearer abc', undefined]);
    });

    it("refuses a user whose key is not its certificate's", async () => {
      const [{ cert }, { key }] = [await certify('ada'), await certify('bob')];
      const user = { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) };
      expect((await rejection(loginsOf({ '*': user }))).message).to.match(
        /kubeconfig: user "\*": .*key values mismatch$/,
      );
    });
  });
});
