import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer as createTcpServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { inspect, promisify } from 'node:util';
import { expect } from 'chai';
import { ClusterClient, readKubeconfig, readKubectlSettings } from '../../src/client/index.js';
import { certify, certifyCa, loopback } from '../support/certificates.js';
import { rejection, startFakeCluster } from './fake-cluster.js';

const call = (client) => client.send({ method: 'GET', path: '/api', timeoutMs: 20_000 });

describe('a kubeconfig', () => {
  let fake, dir, path, cleanUps;
  beforeEach(async () => {
    dir = await mkdtemp(join(tmpdir(), 'kubeconfig-'));
    path = join(dir, 'config');
    fake = await startFakeCluster(({ request, answer }) => {
      const { authorization } = request.headers;
      const name = request.socket.getPeerCertificate().subject?.CN;
      answer(authorization === 'Bearer expired' ? 401 : 200, { authorization, name });
    });
    cleanUps = [() => fake.close(), () => rm(dir, { recursive: true })];
  });
  afterEach(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

  async function write({ user = {}, cluster = {} }) {
    const trust = { 'certificate-authority-data': btoa(loopback.cert) };
    const file = {
      'current-context': 'here',
      contexts: [{ name: 'here', context: { cluster: 'c', user: 'u' } }],
      clusters: [{ name: 'c', cluster: { server: fake.url, ...trust, ...cluster } }],
      users: [{ name: 'u', user }],
    };
    await writeFile(path, JSON.stringify(file));
  }
  async function open(entries = undefined, env = {}) {
    if (entries) await write(entries);
    const client = await ClusterClient.open(await readKubeconfig(path, env));
    cleanUps.push(() => client.close());
    return client;
  }
  async function listen(server) {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    cleanUps.push(() => void server.close());
    return `127.0.0.1:${server.address().port}`;
  }
  const plugin = (status, rest = {}) => ({
    command: process.execPath,
    args: ['-p', `JSON.stringify({ status: ${status} })`],
    ...rest,
  });

  it('logs in with a username and a password', async () => {
    const client = await open({ user: { username: 'ada', password: 'p:w' } });
    expect(await call(client)).to.deep.equal({ authorization: `Basic ${btoa('ada:p:w')}` });
  });

  describe('with a proxy', () => {
    /** Whatever a client asks a proxy for, it is joined to the fake cluster. */
    function tunnel(socket, greeting) {
      const upstream = connect(Number(new URL(fake.url).port), '127.0.0.1');
      socket.write(greeting);
      socket.pipe(upstream).pipe(socket);
      for (const end of [socket, upstream]) end.on('error', () => [socket, upstream].map((each) => each.destroy()));
    }
    async function startProxy(listener = createHttpServer()) {
      const tunnels = [];
      const server = listener.on('connect', ({ url, headers }, socket) => {
        tunnels.push(url);
        if (headers['proxy-authorization'] === `Basic ${btoa('me:pass')}`) tunnel(socket, 'HTTP/1.1 200 OK\r\n\r\n');
        else socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
      });
      const host = await listen(server);
      return { tunnels, host, cluster: { 'proxy-url': `http://me:pass@${host}` } };
    }

    it('sends every call through one tunnel', async () => {
      const { tunnels, cluster } = await startProxy();
      const client = await open({ cluster, user: { token: 'abc' } });
      for (let n = 0; n < 3; n++) expect(await call(client)).to.deep.equal({ authorization: 'Bearer abc' });
      expect(tunnels).to.deep.equal([new URL(fake.url).host]);
    });

    it("presents a plugin's certificate through it", async () => {
      const { tunnels, cluster } = await startProxy();
      const { cert, key } = await certify('ada');
      const exec = plugin(JSON.stringify({ clientCertificateData: cert, clientKeyData: key }));
      expect(await call(await open({ cluster, user: { exec } }))).to.deep.equal({ name: 'ada' });
      expect(tunnels).to.have.length(1);
    });

    it('stays with the proxy when the credentials are read again', async () => {
      const { tunnels, cluster } = await startProxy();
      await writeFile(join(dir, 'token'), 'expired');
      const client = await open({ cluster, user: { tokenFile: 'token' } });
      await writeFile(join(dir, 'token'), 'fresh');
      expect((await rejection(call(client))).code).to.equal(401);
      expect(await call(client)).to.deep.equal({ authorization: 'Bearer fresh' });
      expect([tunnels.length, fake.connections()]).to.deep.equal([1, 1]);
    });

    it('takes the proxy from HTTPS_PROXY, unless proxy-url names one', async () => {
      const [fromEnvironment, fromFile] = [await startProxy(), await startProxy()];
      const env = { HTTPS_PROXY: `me:pass@${fromEnvironment.host}` };
      const cluster = {
        server: 'https://api.localhost',
        'certificate-authority-data': '',
        'insecure-skip-tls-verify': true,
      };
      await call(await open({ cluster }, env));
      await call(await open({ cluster: { ...cluster, ...fromFile.cluster } }, env));
      expect([fromEnvironment.tunnels, fromFile.tunnels]).to.deep.equal([['api.localhost:443'], ['api.localhost:443']]);
    });

    it("trusts an https:// proxy under the cluster's CA, and tells another nothing", async () => {
      const [known, stranger] = [
        await startProxy(createHttpsServer(loopback)),
        await startProxy(createHttpsServer(await certify('a'))),
      ];
      const through = ({ host }) => open({ cluster: { 'proxy-url': `https://me:pass@${host}` } });
      await call(await through(known));
      expect((await rejection(call(await through(stranger)))).message).to.contain('signed by an unknown authority');
      expect([known.tunnels.length, stranger.tunnels.length]).to.deep.equal([1, 0]);
    });

    it('carries an answer that is larger than any buffer', async () => {
      fake.handle = ({ answer, body }) => answer(200, body);
      const client = await open({ cluster: (await startProxy()).cluster });
      const body = { text: 'x'.repeat(4 << 20) };
      expect(await client.send({ method: 'POST', path: '/echo', body, timeoutMs: 20_000 })).to.deep.equal(body);
    });

    it('says so when the proxy hangs up, and hangs up on one that stays silent', async () => {
      const rude = await listen(createTcpServer((socket) => socket.resume().end('HTTP/1.1 2')));
      const error = await rejection(call(await open({ cluster: { 'proxy-url': `http://${rude}` } })));
      expect(error.message).to.equal(`the proxy ${rude}: it closed the connection`);

      const silent = createTcpServer();
      const client = await open({ cluster: { 'proxy-url': `http://${await listen(silent)}` } });
      const giveUp = new AbortController();
      const failure = rejection(client.send({ method: 'GET', path: '/api', timeoutMs: 20_000, signal: giveUp.signal }));
      const [socket] = await once(silent, 'connection');
      await once(socket, 'data');
      giveUp.abort(new Error('enough'));
      await once(socket, 'close');
      expect((await failure).message).to.equal('enough');
    });

    it('logs in to a SOCKS proxy, and gives it an address as an address', async () => {
      const heard = [];
      const socks = createTcpServer(async (socket) => {
        for (const answer of [[5, 2], [1, 0], undefined]) {
          heard.push([...(await once(socket, 'data'))[0]]);
          if (answer) socket.write(Buffer.from(answer));
        }
        tunnel(socket, Buffer.from([5, 0, 0, 3, 1, 97, 0, 0]));
      });
      const trust = { 'certificate-authority-data': '', 'insecure-skip-tls-verify': true };
      const cluster = { ...trust, server: 'https://[::1]:258', 'proxy-url': `socks5://a:%42@${await listen(socks)}` };
      await call(await open({ cluster }));
      expect(heard).to.deep.equal([
        [5, 2, 0, 2],
        [1, 1, 97, 1, 66],
        [5, 1, 0, 4, ...Array(15).fill(0), 1, 1, 2],
      ]);
    });

    it("still checks the server's certificate", async () => {
      const { cluster } = await startProxy();
      const other = { 'certificate-authority-data': btoa((await certifyCa('other')).cert) };
      const error = await rejection(call(await open({ cluster: { ...cluster, ...other } })));
      expect(error.code).to.equal('DEPTH_ZERO_SELF_SIGNED_CERT');
    });

    it('does not go round a proxy that refuses, or quote the password', async () => {
      const { host } = await startProxy();
      const error = await rejection(call(await open({ cluster: { 'proxy-url': `http://me:s3cr3t@${host}` } })));
      expect(inspect(error)).to.include('407').and.not.include('s3cr3t');
      expect(fake.connections()).to.equal(0);
    });

    it("leaves the server's name for a SOCKS proxy to resolve", async () => {
      const names = [];
      const socks = createTcpServer(async (socket) => {
        await once(socket, 'data');
        socket.write(Buffer.from([5, 0]));
        const [request] = await once(socket, 'data');
        names.push(request.subarray(5, -2).toString());
        tunnel(socket, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      });
      const cluster = {
        server: fake.url.replace('127.0.0.1', 'localhost'),
        'proxy-url': `socks5://${await listen(socks)}`,
        'certificate-authority-data': '',
        'insecure-skip-tls-verify': true,
      };
      const client = await open({ cluster, user: { token: 'abc' } });
      for (let n = 0; n < 2; n++) expect(await call(client)).to.deep.equal({ authorization: 'Bearer abc' });
      expect(names).to.deep.equal(['localhost']);
    });
  });

  describe('with the oidc auth provider', () => {
    let issuer, grants, grant;
    const part = (json) => Buffer.from(JSON.stringify(json)).toString('base64url');
    function idToken(seconds) {
      const iat = Math.floor(Date.now() / 1000);
      return `${part({ alg: 'RS256' })}.${part({ iss: issuer, aud: 'app', sub: 'ada', iat, exp: iat + seconds })}.c2ln`;
    }
    const granted = (id_token, rest = {}) => [200, { access_token: 's3cr3t', token_type: 'Bearer', id_token, ...rest }];
    const userWith = (config) => ({
      'auth-provider': {
        name: 'oidc',
        config: {
          'idp-issuer-url': issuer,
          'idp-certificate-authority-data': btoa(loopback.cert),
          'client-id': 'app',
          'client-secret': 'client-s3cr3t',
          'refresh-token': 'first-s3cr3t',
          ...config,
        },
      },
    });

    beforeEach(async () => {
      grants = [];
      const server = createHttpsServer({ cert: loopback.cert, key: loopback.key }, async (request, response) => {
        const isGrant = request.url === '/token';
        if (isGrant) grants.push(Object.fromEntries(new URLSearchParams(await text(request))));
        const [code, body] = isGrant ? grant() : [200, { issuer, token_endpoint: `${issuer}/token` }];
        response.writeHead(code, { 'content-type': 'application/json', connection: 'close' }).end(JSON.stringify(body));
      });
      issuer = `https://${await listen(server)}`;
    });

    it('sends a valid id-token without asking the issuer', async () => {
      const valid = idToken(3600);
      const seen = await call(await open({ user: userWith({ 'id-token': valid }) }));
      expect([seen.authorization, grants]).to.deep.equal([`Bearer ${valid}`, []]);
    });

    it('refreshes an expired one, and leaves the file alone', async () => {
      const fresh = idToken(3600);
      grant = () => granted(fresh);
      await write({ user: userWith({ 'id-token': idToken(-1) }) });
      const before = await readFile(path, 'utf8');
      expect((await call(await open())).authorization).to.equal(`Bearer ${fresh}`);
      expect(grants).to.deep.equal([
        {
          grant_type: 'refresh_token',
          refresh_token: 'first-s3cr3t',
          client_id: 'app',
          client_secret: 'client-s3cr3t',
        },
      ]);
      expect(await readFile(path, 'utf8')).to.equal(before);
    });

    it('uses a rotated refresh token next time, and saves it for the next program', async () => {
      grant = () => granted(idToken(30), { refresh_token: `rotated-${grants.length}` });
      await write({ user: userWith({}) });
      const { readCredentials } = await readKubeconfig(path);
      await readCredentials();
      await readCredentials();
      await open();
      expect(grants.map((each) => each.refresh_token)).to.deep.equal(['first-s3cr3t', 'rotated-1', 'rotated-2']);
      expect((await stat(path)).mode & 0o777).to.equal(0o600);
    });

    for (const [when, answer, config, message] of [
      ['the issuer refuses', [400, { error: 'invalid_grant', error_description: 's3cr3t' }], {}, 'invalid_grant'],
      ['the answer has no ID token', granted(undefined), {}, "the issuer's answer has no id_token"],
      ['the ID token is malformed', granted('s3cr3t'), {}, 'cannot refresh the id-token'],
      ['the issuer is not trusted', [], { 'idp-certificate-authority-data': '' }, 'DEPTH_ZERO_SELF_SIGNED_CERT'],
      ['there is no refresh token', [], { 'id-token': 's3cr3t', 'refresh-token': '' }, 'there is no refresh-token'],
    ]) {
      it(`fails, and quotes no secret, when ${when}`, async () => {
        grant = () => answer;
        const error = await rejection(open({ user: userWith(config) }));
        expect(inspect(error, { depth: null }))
          .to.include(message)
          .and.not.include('s3cr3t');
      });
    }
  });

  describe('with an exec plugin', () => {
    it('runs it again once its token is refused, though that has not expired', async () => {
      const token = `fs.readFileSync(${JSON.stringify(join(dir, 'token'))}, 'utf8')`;
      await writeFile(join(dir, 'token'), 'expired');
      const client = await open({ user: { exec: plugin(`{ token: ${token}, expirationTimestamp: '2999-01-01' }`) } });
      await writeFile(join(dir, 'token'), 'fresh');
      expect((await rejection(call(client))).code).to.equal(401);
      expect(await call(client)).to.deep.equal({ authorization: 'Bearer fresh' });
    });

    it('tells it of the cluster', async () => {
      const rest = { apiVersion: 'client.authentication.k8s.io/v1', provideClusterInfo: true };
      const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } }];
      const exec = plugin('{ token: process.env.KUBERNETES_EXEC_INFO }', rest);
      const { authorization } = await call(await open({ user: { exec }, cluster: { extensions } }));
      expect(JSON.parse(authorization.slice('Bearer '.length)).spec).to.deep.equal({
        interactive: false,
        cluster: { server: fake.url, 'certificate-authority-data': btoa(loopback.cert), config: { audience: 'a' } },
      });
    });
  });

  it('impersonates the user, UID and groups that it names', async () => {
    await call(await open({ user: { as: 'ada', 'as-uid': '7', 'as-groups': ['cooks'] } }));
    expect(fake.calls[0].request.headers).to.include({
      'impersonate-user': 'ada',
      'impersonate-uid': '7',
      'impersonate-group': 'cooks',
    });
  });

  for (const [what, entries, message] of [
    ['a key in place of its path', { user: { 'client-key': 's3cr3t' } }, "reading the user's client-key"],
    ['a token in place of its path', { user: { tokenFile: 's3cr3t' } }, "reading the user's tokenFile"],
    ['a key of the wrong type', { user: { 'client-key-data': { s3cr3t: 1 } } }, 'client-key-data is not a string'],
    ['a broken proxy-url', { cluster: { 'proxy-url': 'http://me:s3cr3t@' } }, 'proxy-url is not'],
    ['a bad escape in proxy-url', { cluster: { 'proxy-url': 'http://me:s3cr3t%@127.0.0.1' } }, 'proxy-url is not'],
    ['another auth provider', { user: { 'auth-provider': { name: 'gcp', config: { a: 's3cr3t' } } } }, 'not supported'],
    ['a plugin that prints no JSON', { user: { exec: { command: 'echo', args: ['s3cr3t'] } } }, 'no ExecCredential'],
  ]) {
    it(`is refused for ${what}, and no secret is quoted`, async () => {
      const error = await rejection(open(entries));
      expect(inspect(error, { depth: null }))
        .to.include(message)
        .and.not.include('s3cr3t');
    });
  }

  const lines = [
    'current-context: here',
    'contexts:',
    '- { name: unfinished, context: { cluster: "" } }',
    '- { name: here, context: { cluster: c, user: u, namespace: shop } }',
    'clusters:',
    '- { name: unfinished, cluster: { server: "" } }',
    '- { name: c, cluster: { server: "https://c.invalid" } }',
    'users:',
    '- name: u',
    '  user:',
    '    token: abc',
    '',
  ];
  for (const [form, content] of [
    ['with unfinished entries', lines.join('\n')],
    ['with CRLF', lines.join('\r\n')],
    ['with a BOM', `\uFEFF${lines.join('\r\n')}`],
    [
      'with a merge key',
      lines
        .join('\n')
        .replace('{ server: "" }', '&b { server: "https://c.invalid" }')
        .replace(/(name: c, cluster:) .*/, '$1 { <<: *b } }'),
    ],
    ['with repeated keys', ['kind: Config', 'current-context: unfinished', 'kind: Config', ...lines].join('\n')],
    ['with a second document', [...lines, '---', 'current-context: unfinished'].join('\n')],
    [
      'with a 64-bit number',
      [...lines, 'extensions: [{ name: e, extension: { id: 1234567890123456789 } }]'].join('\n'),
    ],
  ]) {
    it(`is read when saved ${form}, also after an empty file`, async () => {
      await writeFile(path, content);
      await writeFile(join(dir, 'empty'), '');
      const { config, namespace } = await readKubectlSettings({}, { KUBECONFIG: `${join(dir, 'empty')}:${path}` });
      const { token } = await config.readCredentials();
      expect([config.server.host, namespace, token]).to.deep.equal(['c.invalid', 'shop', 'abc']);
    });
  }

  it('takes "yes" for true, as kubectl does', async () => {
    await writeFile(path, lines.join('\n').replace('invalid"', 'invalid", insecure-skip-tls-verify: yes'));
    expect((await readKubeconfig(path)).skipTlsVerify).to.equal(true);
  });

  it('is refused with the cure when saved as UTF-16', async () => {
    await writeFile(path, `\uFEFF${lines.join('\r\n')}`, 'utf16le');
    expect((await rejection(open())).message).to.include('it is not UTF-8 text: save it as UTF-8');
  });

  it('alone loads client-node: a pod on its service account does not', async () => {
    await write({});
    await writeFile(join(dir, 'ca.crt'), loopback.cert);
    await writeFile(join(dir, 'token'), 'abc');
    const hooks = `export async function resolve(name, context, next) {
      if (name.startsWith('@kubernetes/client-node')) throw new Error('client-node was imported');
      return next(name, context);
    }`;
    const source = (file) => JSON.stringify(new URL(`../../src/${file}`, import.meta.url));
    const script = `
      (await import('node:module')).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hooks)}`)});
      await import(${source('apiserver/index.ts')});
      const { ClusterClient, inClusterConfig, readKubeconfig } = await import(${source('client/index.ts')});
      const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '${new URL(fake.url).port}' };
      const client = await ClusterClient.open(inClusterConfig(env, ${JSON.stringify(dir)}));
      console.log((await client.send({ method: 'GET', path: '/api', timeoutMs: 20000 })).authorization);
      client.close();
      await readKubeconfig(${JSON.stringify(path)}).catch((error) => console.log(error.cause.message));`;
    const { stdout } = await promisify(execFile)(process.execPath, [
      '--import=tsx',
      '--input-type=module',
      '-e',
      script,
    ]);
    expect(stdout).to.equal('Bearer abc\nclient-node was imported\n');
  });
});
