import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect } from 'chai';
import { ClusterClient, readKubectlSettings } from '../../src/client/index.js';
import { rejection, startFakeCluster } from './fake-cluster.js';

const kubeconfig = (name, user) => ({
  'current-context': name,
  contexts: [{ name, context: { cluster: name, user: 'me', namespace: `in-${name}` } }],
  clusters: [{ name, cluster: { server: `https://${name}.invalid` } }],
  users: [{ name: 'me', user }],
});

describe('readKubectlSettings', () => {
  let home, first, second;
  before(async () => {
    home = await mkdtemp(join(tmpdir(), 'kubeconfig-'));
    [first, second] = [join(home, '.kube/config'), join(home, 'second')];
    await mkdir(join(home, '.kube'));
    await writeFile(join(home, '.kube/token'), 'one\n');
    await writeFile(first, JSON.stringify(kubeconfig('a', { tokenFile: 'token' })));
    await writeFile(second, JSON.stringify(kubeconfig('b', { token: 'two' })));
  });
  after(() => rm(home, { recursive: true }));

  async function chosen(flags, ...files) {
    const { config, namespace } = await readKubectlSettings(flags, { HOME: home, KUBECONFIG: files.join(':') });
    return `${config.server.host} ${namespace} ${(await config.readCredentials()).token}`;
  }

  it('reads ~/.kube/config, and paths relative to it', async () => {
    expect(await chosen({})).to.equal('a.invalid in-a one');
  });

  it('merges the files in KUBECONFIG, skipping missing ones, and the first to name a thing wins', async () => {
    expect(await chosen({}, join(home, 'missing'), second, first)).to.equal('b.invalid in-b two');
    expect(await chosen({ context: 'a' }, second, first)).to.equal('a.invalid in-a two');
  });

  it('lets flags outrank the files', async () => {
    expect(await chosen({ kubeconfig: second }, first)).to.equal('b.invalid in-b two');
    expect(await chosen({ server: 'c.invalid:1', namespace: 'x', token: 't' })).to.equal('c.invalid:1 x t');
  });

  for (const server of ['http://me:s3cr3t@c.invalid', 'me:s3cr3t/@c.invalid', 'http://c.invalid?token=s3cr3t']) {
    it(`refuses the server ${server} without its credential`, async () => {
      const { message } = await rejection(chosen({ server }));
      expect(message)
        .to.match(/^the server .*c\.invalid.* is not an https:\/\/ URL$/)
        .and.not.include('s3cr3t');
    });
  }

  it("sends a password in the server's URL, and keeps it out of the URL that callers print", async () => {
    const fake = await startFakeCluster((call) => call.answer(200, call.request.headers.authorization));
    const server = `${fake.url.replace('//', '//me:s3%40cr3t@')}/?token=s3cr3t`;
    const { config } = await readKubectlSettings(
      { server, 'insecure-skip-tls-verify': true },
      { HOME: join(home, 'nobody') },
    );
    const client = await ClusterClient.open(config);
    try {
      expect(config.server.href).to.equal(`${fake.url}/`);
      expect(await client.send({ method: 'GET', path: '/', timeoutMs: 20_000 })).to.equal(
        `Basic ${btoa('me:s3@cr3t')}`,
      );
    } finally {
      client.close();
      fake.close();
    }
  });

  for (const text of [
    'token: *s3cr3t',
    'token: |s3cr3t',
    'token: "a" s3cr3t',
    '{ token: a }\n]s3cr3t',
    'token: !s3cr3t! a',
  ]) {
    it(`does not quote the broken file ${JSON.stringify(text)}`, async () => {
      const broken = join(home, 'broken');
      await writeFile(broken, text);
      const error = await rejection(chosen({ kubeconfig: broken }));
      expect(inspect(error)).to.include('it is not valid YAML').and.not.include('s3cr3t');
    });
  }

  it('reads --request-timeout as kubectl does', async () => {
    const timeoutMs = async (text) =>
      (await readKubectlSettings({ 'request-timeout': text }, { HOME: home })).timeoutMs;
    expect([await timeoutMs('2'), await timeoutMs('1m30s'), await timeoutMs('0')]).to.deep.equal([
      2000,
      90_000,
      Infinity,
    ]);
  });

  for (const [flags, message] of [
    [{ context: 'c' }, 'context "c" does not exist'],
    [{ kubeconfig: '/missing' }, 'stat /missing: no such file or directory'],
    [{ 'as-group': ['g'] }, 'requesting uid or groups without impersonating a user'],
    [{ server: 'http://c.invalid' }, 'the server http://c.invalid is not an https:// URL'],
  ]) {
    it(`refuses with: ${message}`, async () => {
      expect((await rejection(chosen(flags))).message).to.equal(message);
    });
  }
});
