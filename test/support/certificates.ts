import { KeyObject, webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';

const DAY_MS = 86_400_000;
const KEY_TYPE = { name: 'ECDSA', namedCurve: 'P-256' };

export const CLIENT_AUTH = '1.3.6.1.5.5.7.3.2';
export const SERVER_AUTH = '1.3.6.1.5.5.7.3.1';

export const inDays = (days) => new Date(Date.now() + days * DAY_MS);

/**
 * Makes a certificate, sound or flawed in any way that a test asks for. With no issuer it signs itself.
 * `cert` is what a client would send: the certificate, then its issuers up to but not including the root.
 */
export async function certify(commonName, options = {}) {
  const { issuer, groups = [], attributes = [], isCa = false, pathLength, usages, extensions = [] } = options;
  const { notBefore = inDays(-1), notAfter = inDays(1), hash = 'SHA-256' } = options;
  const keys = options.keys ?? (await webcrypto.subtle.generateKey(KEY_TYPE, true, ['sign', 'verify']));
  const name = new x509.Name([
    ...groups.map((group) => ({ O: [{ utf8String: group }] })),
    ...(commonName ? [{ CN: [{ utf8String: commonName }] }] : []),
    ...attributes.map(([type, value]) => ({ [type]: [{ utf8String: value }] })),
  ]);
  const certificate = await x509.X509CertificateGenerator.create(
    {
      subject: name,
      issuer: issuer?.name ?? name,
      notBefore,
      notAfter,
      publicKey: keys.publicKey,
      signingKey: (issuer?.keys ?? keys).privateKey,
      signingAlgorithm: { name: 'ECDSA', hash },
      extensions: [
        new x509.BasicConstraintsExtension(isCa, pathLength, true),
        ...(usages ? [new x509.ExtendedKeyUsageExtension(usages)] : []),
        ...extensions,
      ],
    },
    webcrypto,
  );
  return {
    name,
    keys,
    isRoot: issuer === undefined,
    cert: `${certificate.toString('pem')}\n${issuer && !issuer.isRoot ? issuer.cert : ''}`,
    key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }),
  };
}

export const certifyCa = (commonName, options = {}) => certify(commonName, { isCa: true, ...options });

export const certifyClient = (commonName, issuer, options = {}) =>
  certify(commonName, { issuer, usages: [CLIENT_AUTH], ...options });

/** For servers on 127.0.0.1. It is its own CA. */
export const loopback = await certify('loopback', {
  extensions: [new x509.SubjectAlternativeNameExtension([{ type: 'ip', value: '127.0.0.1' }])],
});
