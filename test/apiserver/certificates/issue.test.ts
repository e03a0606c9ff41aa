import { X509Certificate } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import { expect } from 'chai';
import { issueCertificate } from '../../../src/apiserver/certificates/issue.js';

const lifetimeMs = 86_400_000;

describe('issueCertificate', () => {
  let issuer;
  before(async () => (issuer = await issueCertificate({ usage: 'ca', commonName: 'a CA, of ours', lifetimeMs })));

  for (const name of [
    'a',
    'a, O=system:masters',
    'a+b,',
    '#1',
    '"a" "b"',
    ' a ',
    'a\\',
    'a\\0a',
    'zoë\nO=b',
    'é'.repeat(150),
  ]) {
    it(`keeps the name ${JSON.stringify(name.slice(0, 20))} as it is`, async () => {
      const names = { commonName: name, organizations: [name, 'cooks'] };
      const { cert } = await issueCertificate({ usage: 'client', ...names, issuer, lifetimeMs });
      expect({ ...new X509Certificate(cert).toLegacyObject().subject }).to.deep.equal({ O: [name, 'cooks'], CN: name });
    });
  }

  it("names its issuer in the CA's own bytes, which is how Go finds it", async () => {
    const { cert } = await issueCertificate({ usage: 'server', commonName: 'a', hosts: ['a'], issuer, lifetimeMs });
    expect(Buffer.from(new x509.X509Certificate(cert).issuerName.toArrayBuffer())).to.deep.equal(
      Buffer.from(new x509.X509Certificate(issuer.cert).subjectName.toArrayBuffer()),
    );
  });
});
