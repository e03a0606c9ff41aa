import { X509Certificate } from 'node:crypto';
import { mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as x509 from '@peculiar/x509';
import { expect } from 'chai';
import { loadServingCertificate } from '../../../src/apiserver/certificates/files.js';
import { rejection } from '../../client/fake-cluster.js';
import { certify, inDays, loopback } from '../../support/certificates.js';

const LONG_AGO = { notBefore: inDays(-2), notAfter: inDays(-1) };

describe('loadServingCertificate', () => {
  let dir;
  beforeEach(async () => (dir = await mkdtemp(join(tmpdir(), 'serving-'))));
  afterEach(() => rm(dir, { recursive: true }));

  const load = (options = {}) => loadServingCertificate({ certDir: dir, bindAddress: '0.0.0.0', ...options });
  async function place({ cert, key }) {
    const files = { certFile: join(dir, 'apiserver.crt'), keyFile: join(dir, 'apiserver.key') };
    await writeFile(files.certFile, cert);
    await writeFile(files.keyFile, key);
    return files;
  }

  it('makes one for loopback once, with a key that only its owner can read', async () => {
    const certDir = join(dir, 'new', 'folder');
    const made = await load({ certDir });
    const names = new X509Certificate(made.cert).subjectAltName;
    expect(names).to.equal('DNS:localhost, IP Address:127.0.0.1, IP Address:0:0:0:0:0:0:0:1');
    expect((await stat(join(certDir, 'apiserver.key'))).mode & 0o777).to.equal(0o600);
    expect((await readdir(certDir)).sort()).to.deep.equal(['apiserver.crt', 'apiserver.key']);
    expect(await load({ certDir })).to.deep.equal(made);
  });

  it('gives servers that start together the same key', async () => {
    const pairs = await Promise.all([load(), load(), load()]);
    expect(new Set(pairs.map((pair) => pair.key)).size).to.equal(1);
  });

  it('adds a new bind address', async () => {
    await load();
    const { cert } = await load({ bindAddress: '127.0.0.2' });
    expect(new X509Certificate(cert).subjectAltName).to.include('IP Address:127.0.0.2');
  });

  it('renews its own expired certificate, and keeps the key', async () => {
    const names = new x509.X509Certificate((await load()).cert).getExtension('2.5.29.17');
    const expired = await certify('self-signed apiserver', { ...LONG_AGO, extensions: [names] });
    await place(expired);
    const renewed = await load();
    expect(renewed.key).to.equal(expired.key);
    expect(new Date(new X509Certificate(renewed.cert).validTo)).to.be.above(inDays(364));
  });

  it("never replaces someone's own certificate", async () => {
    const own = await certify('mine', LONG_AGO);
    const { certFile } = await place(own);
    expect(await load()).to.deep.equal({ cert: own.cert, key: own.key });
    expect(await readFile(certFile, 'utf8')).to.equal(own.cert);
  });

  it('uses given files, and writes nothing', async () => {
    const pair = await load({ ...(await place(loopback)), certDir: join(dir, 'unused') });
    expect(pair).to.deep.equal({ cert: loopback.cert, key: loopback.key });
    expect(await readdir(dir)).not.to.include('unused');
  });

  for (const [options, message] of [
    [async () => ({ certFile: 'a' }), /^--tls-cert-file and --tls-private-key-file must be given together$/],
    [async () => ({ certFile: join(dir, 'a'), keyFile: 'b' }), /^cannot read the certificate .*a: ENOENT.*$/],
    [() => place({ ...loopback, cert: 'x' }), /^.*apiserver.crt is not a PEM certificate: .*$/],
    [() => place({ ...loopback, key: 'x' }), /^.*apiserver.key is not an unencrypted PEM private key: .*$/],
    [async () => place({ ...loopback, key: (await certify('x')).key }), /^.*key is not the key of the certificate .*$/],
    [async () => ({ certDir: (await place(loopback)).keyFile }), /^cannot keep .* \(see --cert-dir\): ENOTDIR.*$/],
  ]) {
    it(`fails in one line: ${message.source}`, async () => {
      expect((await rejection(load(await options()))).message).to.match(message);
    });
  }
});
