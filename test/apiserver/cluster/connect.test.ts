import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { dump } from 'js-yaml';
import { connectToCluster } from '../../../src/apiserver/cluster/connect.js';
import { ClusterClient } from '../../../src/client/cluster-client.js';
import { inClusterConfig } from '../../../src/client/cluster-config.js';
import { rejection, startFakeCluster } from '../../client/fake-cluster.js';
import { certify, loopback } from '../../support/certificates.js';

const base64 = (text) => Buffer.from(text).toString('base64');

describe('connecting to a cluster', () => {
  let fake, dir;
  beforeEach(async () => {
    dir = await mkdtemp(join(tmpdir(), 'connect-'));
    await writeFile(join(dir, 'ca.crt'), loopback.cert);
    fake = await startFakeCluster(({ request, path, answer }) => {
      const { authorization } = request.headers;
      const name = request.socket.getPeerCertificate().subject?.CN;
      answer(authorization === 'Bearer expired' ? 401 : 200, { path, authorization, name });
    });
  });
  afterEach(async () => {
    fake.close();
    await rm(dir, { recursive: true });
  });

  async function kubeconfig({ user = {}, cluster = {}, ...rest }) {
    const path = join(dir, 'kubeconfig');
    const file = {
      'current-context': 'here',
      contexts: [{ name: 'here', context: { cluster: 'c', user: 'u' } }],
      clusters: [{ name: 'c', cluster: { server: fake.url, 'certificate-authority': 'ca.crt', ...cluster } }],
      users: [
        { name: 'someone-else', user: { token: 'wrong' } },
        { name: 'u', user },
      ],
    };
    await writeFile(path, dump({ ...file, ...rest }, { skipInvalid: true }));
    return path;
  }
  const call = (client) => client.send({ method: 'GET', path: '/api', timeoutMs: 20_000 });
  async function seenWith(options) {
    const client = await connectToCluster(await kubeconfig(options));
    return call(client).finally(() => client.close());
  }

  it("uses the current context's token, and keeps the path in the server's URL", async () => {
    const seen = await seenWith({ user: { token: 'abc' }, cluster: { server: `${fake.url}/k8s/one/` } });
    expect(seen).to.deep.equal({ path: '/k8s/one/api', authorization: 'Bearer abc' });
  });

  it('presents a client certificate, given inline or as a file beside the kubeconfig', async () => {
    const { cert, key } = await certify('ada');
    await writeFile(join(dir, 'ada.key'), key);
    const seen = await seenWith({ user: { 'client-certificate-data': base64(cert), 'client-key': 'ada.key' } });
    expect(seen).to.deep.equal({ path: '/api', name: 'ada' });
  });

  it('takes a token from an exec plugin', async () => {
    const exec = { command: process.execPath, args: ['-p', 'JSON.stringify({ status: { token: "minted" } })'] };
    expect((await seenWith({ user: { exec } })).authorization).to.equal('Bearer minted');
  });

  it("checks the server's certificate against tls-server-name", async () => {
    const error = await rejection(seenWith({ cluster: { 'tls-server-name': 'another-name' } }));
    expect(error.code).to.equal('ERR_TLS_CERT_ALTNAME_INVALID');
  });

  for (const [where, connect] of [
    ['a kubeconfig', async () => connectToCluster(await kubeconfig({ user: { tokenFile: 'token' } }))],
    [
      'a pod',
      () => {
        const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: new URL(fake.url).port };
        return ClusterClient.open(inClusterConfig(env, dir));
      },
    ],
  ]) {
    it(`reads the token file of ${where} again once its token is refused`, async () => {
      await writeFile(join(dir, 'token'), 'expired\n');
      const client = await connect();
      await writeFile(join(dir, 'token'), 'fresh\n');
      expect((await rejection(call(client))).code).to.equal(401);
      expect((await call(client)).authorization).to.equal('Bearer fresh');
      client.close();
    });
  }

  it("brackets a pod's IPv6 service address", () => {
    const { server } = inClusterConfig({ KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '6443' });
    expect(server.href).to.equal('https://[::1]:6443/');
  });

  it('points to --kubeconfig outside a pod', () => {
    expect(() => inClusterConfig({})).to.throw(/^not in a pod .*: pass --kubeconfig$/);
  });

  for (const [options, message] of [
    [{ 'current-context': '' }, 'it has no current-context'],
    [{ 'current-context': 'there' }, 'context "there" does not exist'],
    [{ users: [] }, 'auth info "u" does not exist'],
    [{ clusters: 'none' }, 'clusters is not a list'],
    [{ cluster: { server: 'http://127.0.0.1' } }, 'the server http://127.0.0.1 is not an https:// URL'],
    [{ cluster: { 'proxy-url': 'ftp://127.0.0.1' } }, 'proxy-url is not an http://, https:// or socks5:// URL'],
    [{ user: { 'as-user-extra': { a: ['b'] } } }, "a user's as-user-extra is not supported"],
    [{ user: { tokenFile: 'lost' } }, 'ENOENT: no such file or directory'],
  ]) {
    it(`refuses a kubeconfig in one line: ${message}`, async () => {
      const path = await kubeconfig(options);
      const error = await rejection(connectToCluster(path));
      expect(error.message).to.include(`the kubeconfig ${path}: ${message}`).and.not.include('\n');
    });
  }

  it('does not quote a broken kubeconfig, which may hold a token', async () => {
    await writeFile(join(dir, 'broken'), 'users: [{ token: s3cret\n');
    const { message } = await rejection(connectToCluster(join(dir, 'broken')));
    expect(message).to.match(/^cannot use the kubeconfig [^\n]+$/);
    expect(message).not.to.include('s3cret');
  });
});
