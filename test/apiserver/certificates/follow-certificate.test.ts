import { X509Certificate } from 'node:crypto';
import { mkdir, mkdtemp, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { followServingCertificate } from '../../../src/apiserver/certificates/files.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { certify, inDays } from '../../support/certificates.js';

const pairNamed = (name, options = {}) => certify(name, options).then(({ cert, key }) => ({ cert, key }));
const [first, second] = [await pairNamed('first'), await pairNamed('second')];

describe('followServingCertificate', () => {
  let dir, follower, changes, warnings;
  beforeEach(async () => ([dir, changes, warnings] = [await mkdtemp(join(tmpdir(), 'follow-')), [], []]));
  afterEach(() => {
    follower.close();
    return rm(dir, { recursive: true, maxRetries: 3 });
  });

  /** As the kubelet updates a Secret volume: a new folder, and then one link swapped. */
  async function publish({ cert, key }) {
    const version = await mkdtemp(join(dir, 'version-'));
    await writeFile(join(version, 'apiserver.crt'), cert);
    await writeFile(join(version, 'apiserver.key'), key);
    await symlink(version, join(dir, 'next'));
    await rename(join(dir, 'next'), join(dir, 'data'));
  }
  function follow(current, options) {
    const log = { info: () => undefined, warn: ({ why }) => warnings.push(why) };
    const all = { certDir: join(dir, 'data'), bindAddress: '127.0.0.1', pollIntervalMs: 5, ...options };
    follower = followServingCertificate(all, current, log, (pair) => changes.push(pair));
  }
  async function followGivenFiles() {
    await publish(first);
    await mkdir(join(dir, 'mount'));
    const files = { certFile: join(dir, 'mount/tls.crt'), keyFile: join(dir, 'mount/tls.key') };
    await symlink('../data/apiserver.crt', files.certFile);
    await symlink('../data/apiserver.key', files.keyFile);
    follow(first, files);
    return files;
  }
  const changesBecome = (expected) => eventually(() => expect(changes).to.deep.equal(expected));

  it("tells once of each swap of a Secret volume's link", async () => {
    await followGivenFiles();
    await publish(second);
    await changesBecome([second]);
    await publish(first);
    await changesBecome([second, first]);
  });

  for (const [flaw, cert, why] of [
    ['half a certificate', second.cert.slice(0, 200), /is not a PEM certificate/],
    ['half an intermediate certificate', first.cert + second.cert.slice(0, 200), /^cannot serve with/],
    ["another key's certificate", second.cert, /is not the key of the certificate/],
  ]) {
    it(`keeps the old pair while the file holds ${flaw}, and takes the new one when it is whole`, async () => {
      const { certFile, keyFile } = await followGivenFiles();
      await writeFile(certFile, cert);
      await eventually(() => expect(warnings.at(-1)).to.match(why));
      expect(changes).to.deep.equal([]);
      await writeFile(certFile, second.cert);
      await writeFile(keyFile, second.key);
      await changesBecome([second]);
    });
  }

  it('renews a self-signed certificate within 30 days of its end, and keeps the key', async () => {
    const old = await pairNamed('self-signed apiserver', { notAfter: inDays(29) });
    await publish(old);
    follow(old);
    await eventually(() => expect(changes).to.have.length(1));
    expect(changes[0].key).to.equal(old.key);
    expect(new Date(new X509Certificate(changes[0].cert).validTo)).to.be.above(inDays(364));
  });
});
