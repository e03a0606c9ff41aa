import { createPrivateKey, createPublicKey, generateKeyPairSync } from 'node:crypto';
import { isIP } from 'node:net';
import type { generate } from 'selfsigned';

/** A certificate and its private key, both in PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export interface IssueOptions {
  readonly usage: 'ca' | 'server' | 'client';
  readonly commonName: string;
  readonly organizations?: readonly string[];
  /** A server's names and addresses. */
  readonly hosts?: readonly string[];
  /** Without one, the certificate is self-signed. */
  readonly issuer?: KeyPair;
  /** A new one by default. */
  readonly key?: string;
  readonly nowMs?: number;
  readonly lifetimeMs: number;
}

type Extensions = NonNullable<Parameters<typeof generate>[1]>['extensions'];

/** The other side's clock may be behind. */
const BACKDATE_MS = 3_600_000;

export const generateKey = (): string =>
  generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();

/** Makes every certificate of the server and of the test kit. */
export async function issueCertificate(options: IssueOptions): Promise<KeyPair> {
  const { commonName, organizations = [], issuer, key = generateKey(), nowMs = Date.now(), lifetimeMs } = options;
  // Most starts need no new certificate, and this import is a large one.
  const { generate } = await import('selfsigned');
  const subject = [
    ...organizations.map((organization) => ({ shortName: 'O', value: escapeName(organization) })),
    { shortName: 'CN', value: escapeName(commonName) },
  ];
  const { cert } = await generate(subject, {
    keyPair: { privateKey: key, publicKey: createPublicKey(key).export({ type: 'spki', format: 'pem' }).toString() },
    keyType: createPrivateKey(key).asymmetricKeyType === 'rsa' ? 'rsa' : 'ec',
    algorithm: 'sha256',
    ca: issuer && { cert: issuer.cert, key: issuer.key },
    notBeforeDate: new Date(nowMs - BACKDATE_MS),
    notAfterDate: new Date(nowMs + lifetimeMs),
    extensions: extensionsFor(options),
  });
  return { cert: `${cert.trimEnd()}\n`, key };
}

function extensionsFor({ usage, hosts = [], issuer }: IssueOptions): Extensions {
  if (usage === 'ca') {
    return [
      { name: 'basicConstraints', cA: true, pathLenConstraint: 0, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ];
  }
  const altNames = hosts.map((host) =>
    isIP(host) ? { type: 7 as const, ip: host } : { type: 2 as const, value: host },
  );
  return [
    { name: 'basicConstraints', cA: false, critical: true },
    // Clients trust a self-signed certificate as its own issuer, which this key usage would forbid.
    ...(issuer ? [{ name: 'keyUsage' as const, digitalSignature: true, critical: true }] : []),
    { name: 'extKeyUsage', serverAuth: usage === 'server', clientAuth: usage === 'client' },
    ...(altNames.length > 0 ? [{ name: 'subjectAltName' as const, altNames }] : []),
  ];
}

/** selfsigned joins the names into one RFC 4514 string, and a user's or a group's name may hold any character. */
function escapeName(name: string): string {
  if (/^[ -[\]-~]+$/.test(name)) return name.replace(/[,+"#]/g, '\\$&');
  // Its parser misreads an escaped backslash or a line break, but takes a UTF8String in hex.
  const bytes = Buffer.from(name);
  const { length } = bytes;
  const header = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return `#${Buffer.from([0x0c, ...header, ...bytes]).toString('hex')}`;
}
