import { X509Certificate } from 'node:crypto';
import { link, mkdir, readFile, rename } from 'node:fs/promises';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { ignoring, writeAtomically } from './atomic-write.js';
import { generateKey, issueCertificate } from './issue.js';

/** Marks a certificate as made here. Any other is someone's own, and is never replaced. */
const COMMON_NAME = 'self-signed apiserver';
const DAY_MS = 86_400_000;
const LIFETIME_MS = 365 * DAY_MS;
/** Time enough for someone to notice a renewal that keeps failing. */
const RENEW_BEFORE_MS = 30 * DAY_MS;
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
  // Unlike a rename, a link leaves a key that is already there.
  await writeAtomically(files.keyFile, generateKey(), 0o600, link).catch(ignoring('EEXIST'));
  const key = await readFile(files.keyFile, 'utf8');
  const { cert } = await issueCertificate({
    usage: 'server',
    commonName: COMMON_NAME,
    hosts,
    key,
    lifetimeMs: LIFETIME_MS,
  });
  await writeAtomically(files.certFile, cert, 0o644, rename);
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
