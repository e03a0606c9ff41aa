import { KeyObject, randomBytes, webcrypto, X509Certificate } from 'node:crypto';
import type { KeyPair, Leaf } from './material.js';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
/** kube-apiserver's clock may be behind. */
const BACKDATE_MS = 3_600_000;
/** How the subject of each CA that is made here begins. */
export const AUTHORITY_PREFIX = 'CN=apiserver-ca-';

export interface Validity {
  readonly nowMs: number;
  readonly lifetimeMs: number;
}

export const createAuthority = (validity: Validity): Promise<KeyPair> => certify(validity);

export async function issueLeaf(authority: KeyPair, host: string, validity: Validity): Promise<Leaf> {
  return { ...(await certify(validity, { authority, host })), issuer: authority.certificate };
}

/** A new key with its certificate: a server's or, with no `server`, a CA's. */
async function certify(
  { nowMs, lifetimeMs }: Validity,
  server?: { authority: KeyPair; host: string },
): Promise<KeyPair> {
  // Most starts need no new certificate, and this import is a large one.
  const x509 = await import('@peculiar/x509');
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  // Clients look an issuer up by name, so two CAs in one bundle must not share one.
  const subject = server ? 'CN=apiserver' : `${AUTHORITY_PREFIX}${randomBytes(8).toString('hex')}`;
  const extensions = server
    ? [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension([{ type: 'dns', value: server.host }]),
      ]
    : [
        new x509.BasicConstraintsExtension(true, 0, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      ];
  const certificate = await x509.X509CertificateGenerator.create({
    serialNumber: `01${randomBytes(15).toString('hex')}`,
    subject,
    issuer: server ? new x509.X509Certificate(server.authority.certificate.toString()).subjectName : subject,
    notBefore: new Date(nowMs - BACKDATE_MS),
    notAfter: new Date(nowMs + lifetimeMs),
    extensions,
    publicKey: keys.publicKey,
    signingKey: server ? await signingKey(server.authority.key) : keys.privateKey,
    signingAlgorithm: ALGORITHM,
  });
  return { certificate: new X509Certificate(certificate.toString('pem')), key: KeyObject.from(keys.privateKey) };
}

const signingKey = (key: KeyObject): Promise<webcrypto.CryptoKey> =>
  webcrypto.subtle.importKey('pkcs8', key.export({ type: 'pkcs8', format: 'der' }), ALGORITHM, false, ['sign']);
