import { createPrivateKey, createPublicKey, generateKeyPairSync, X509Certificate } from 'node:crypto';
import { link, mkdir, readFile, rename } from 'node:fs/promises';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { ignoring, writeWhole } from './write-whole.js';

/** Marks a certificate as made here. Any other is someone's own, and is never replaced. */
const COMMON_NAME = 'self-signed apiserver';
const HOUR_MS = 3_600_000;
const LIFETIME_MS = 365 * 24 * HOUR_MS;
/** Time enough for someone to notice a renewal that keeps failing. */
const RENEW_BEFORE_MS = 30 * 24 * HOUR_MS;
const WILDCARD_ADDRESSES = ['0.0.0.0', '::', ''];

export const selfSignedFiles = (directory: string): { certFile: string; keyFile: string } => ({
  certFile: join(directory, 'apiserver.crt'),
  keyFile: join(directory, 'apiserver.key'),
});

/** Makes or renews the pair in a directory. The key is made once and kept, so no crash or race can mismatch the two. */
export async function ensureSelfSigned(
  directory: string,
  bindAddress: string,
): Promise<{ certFile: string; keyFile: string }> {
  const files = selfSignedFiles(directory);
  const bound = WILDCARD_ADDRESSES.includes(bindAddress) ? [] : [bindAddress];
  const hosts = [...new Set(['localhost', '127.0.0.1', '::1', ...bound])];
  const existing = await readFile(files.certFile, 'utf8').catch(ignoring('ENOENT'));
  if (existing !== undefined && !needsRenewal(existing, hosts)) return files;

  await mkdir(directory, { recursive: true, mode: 0o700 });
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const newKey = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  // Unlike a rename, a link leaves a key that is already there.
  await writeWhole(files.keyFile, newKey, 0o600, link).catch(ignoring('EEXIST'));
  await writeWhole(files.certFile, await certify(await readFile(files.keyFile, 'utf8'), hosts), 0o644, rename);
  return files;
}

/** Whether it was made here, and nears its end or lacks one of the hosts. */
export function needsRenewal(pem: string, hosts: readonly string[] = []): boolean {
  let certificate: X509Certificate;
  try {
    certificate = new X509Certificate(pem);
  } catch {
    // Not ours. Loading it will say what is wrong.
    return false;
  }
  if (certificate.subject !== `CN=${COMMON_NAME}`) return false;
  const covers = (host: string) => (isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host));
  return Date.parse(certificate.validTo) - Date.now() < RENEW_BEFORE_MS || !hosts.every(covers);
}

async function certify(privateKey: string, hosts: readonly string[]): Promise<string> {
  // Most starts need no new certificate, and this import is a large one.
  const { generate } = await import('selfsigned');
  const publicKey = createPublicKey(privateKey).export({ type: 'spki', format: 'pem' }).toString();
  const { cert } = await generate([{ name: 'commonName', value: COMMON_NAME }], {
    keyPair: { privateKey, publicKey },
    keyType: createPrivateKey(privateKey).asymmetricKeyType === 'rsa' ? 'rsa' : 'ec',
    algorithm: 'sha256',
    // A client's clock may be behind.
    notBeforeDate: new Date(Date.now() - HOUR_MS),
    notAfterDate: new Date(Date.now() + LIFETIME_MS),
    extensions: [
      { name: 'basicConstraints', cA: false, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      {
        name: 'subjectAltName',
        altNames: hosts.map((host) => (isIP(host) ? { type: 7, ip: host } : { type: 2, value: host })),
      },
    ],
  });
  return `${cert.trimEnd()}\n`;
}
