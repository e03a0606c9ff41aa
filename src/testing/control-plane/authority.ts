import * as x509 from '@peculiar/x509';
import { createPrivateKey, KeyObject, randomBytes, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const HOUR_MS = 60 * 60 * 1000;
const LIFETIME_MS = 10 * 365 * 24 * HOUR_MS;

/** Both in PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export interface CertificateRequest {
  /** To Kubernetes, the user's name. */
  readonly commonName: string;
  /** To Kubernetes, the user's groups. */
  readonly organizations?: readonly string[];
  /** The names and addresses of a server. Without any, the certificate is a client's. */
  readonly hosts?: readonly string[];
}

/** A certificate authority. */
export class Authority implements KeyPair {
  readonly cert: string;
  readonly key: string;

  static async create(commonName: string): Promise<Authority> {
    const extensions = [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ];
    return new Authority(await certify({ commonName }, extensions));
  }

  constructor({ cert, key }: KeyPair) {
    this.cert = cert;
    this.key = key;
  }

  issue(request: CertificateRequest): Promise<KeyPair> {
    const names = (request.hosts ?? []).map((value) => ({ type: isIP(value) ? x509.IP : x509.DNS, value }) as const);
    const { serverAuth, clientAuth } = x509.ExtendedKeyUsage;
    const purpose =
      names.length > 0
        ? [new x509.ExtendedKeyUsageExtension([serverAuth]), new x509.SubjectAlternativeNameExtension(names)]
        : [new x509.ExtendedKeyUsageExtension([clientAuth])];
    return certify(request, [new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true), ...purpose], this);
  }
}

/** A new key with its certificate, which is self-signed if there is no issuer. */
async function certify(request: CertificateRequest, extensions: x509.Extension[], issuer?: KeyPair): Promise<KeyPair> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  // Typed values: a plain string would be read for escapes, and a name may hold any character.
  const subject = new x509.Name([
    ...(request.organizations ?? []).map((utf8String) => ({ O: [{ utf8String }] })),
    { CN: [{ utf8String: request.commonName }] },
  ]);
  const certificate = await x509.X509CertificateGenerator.create({
    serialNumber: `01${randomBytes(15).toString('hex')}`,
    subject,
    issuer: issuer ? new x509.X509Certificate(issuer.cert).subjectName : subject,
    notBefore: new Date(Date.now() - HOUR_MS),
    notAfter: new Date(Date.now() + LIFETIME_MS),
    extensions,
    publicKey: keys.publicKey,
    signingKey: issuer ? await importKey(issuer.key) : keys.privateKey,
    signingAlgorithm: ALGORITHM,
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { cert: `${certificate.toString('pem')}\n`, key };
}

function importKey(pem: string): Promise<webcrypto.CryptoKey> {
  const der = createPrivateKey(pem).export({ type: 'pkcs8', format: 'der' });
  return webcrypto.subtle.importKey('pkcs8', der, ALGORITHM, false, ['sign']);
}
