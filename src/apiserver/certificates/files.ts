import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext } from 'node:tls';
import { messageOf } from '../../machinery/errors/message-of.js';
import { within } from '../../machinery/errors/within.js';
import type { Logger } from '../../machinery/logger.js';
import { ensureSelfSigned, needsRenewal, selfSignedFiles } from './self-signed.js';
import type { KeyPair } from './issue.js';

/** `cert` may go on with the intermediate certificates. */
export type ServingCertificate = KeyPair;

export interface ServingCertificateOptions {
  readonly certFile?: string | undefined;
  readonly keyFile?: string | undefined;
  readonly certDir: string;
  readonly bindAddress: string;
}

/** The given files or, with none, a self-signed certificate that is kept in `certDir`. */
export async function loadServingCertificate(options: ServingCertificateOptions): Promise<ServingCertificate> {
  const { certFile, keyFile, certDir, bindAddress } = options;
  if (certFile && keyFile) return readPair({ certFile, keyFile });
  if (certFile || keyFile) throw new Error('--tls-cert-file and --tls-private-key-file must be given together');
  const what = `cannot keep a self-signed certificate in ${certDir} (see --cert-dir)`;
  return readPair(await within(what, () => ensureSelfSigned(certDir, bindAddress)));
}

/** What the files hold now. Nothing is written unless `current` is self-signed and nears its end. */
function reloadServingCertificate(
  options: ServingCertificateOptions,
  current: ServingCertificate,
): Promise<ServingCertificate> {
  if (options.certFile || needsRenewal(current.cert)) return loadServingCertificate(options);
  return readPair(selfSignedFiles(options.certDir));
}

async function readPair({ certFile, keyFile }: { certFile: string; keyFile: string }): Promise<ServingCertificate> {
  const cert = await within(`cannot read the certificate ${certFile}`, () => readFile(certFile, 'utf8'));
  const key = await within(`cannot read the private key ${keyFile}`, () => readFile(keyFile, 'utf8'));
  const leaf = within(`${certFile} is not a PEM certificate`, () => new X509Certificate(cert));
  const privateKey = within(`${keyFile} is not an unencrypted PEM private key`, () => createPrivateKey(key));
  if (!leaf.checkPrivateKey(privateKey)) throw new Error(`${keyFile} is not the key of the certificate ${certFile}`);
  within(`cannot serve with the certificate ${certFile}`, () => createSecureContext({ cert, key }));
  return { cert, key };
}

/** The files are read by name each time: a watch on them would miss a Secret volume's swap of a link further up. */
const POLL_INTERVAL_MS = 5000;

/** Tells of each new, usable pair until `close()`. An unusable one is logged once, and changes nothing. */
export function followServingCertificate(
  options: ServingCertificateOptions & { readonly pollIntervalMs?: number },
  current: ServingCertificate,
  log: Logger,
  onChange: (certificate: ServingCertificate) => void,
): { close(): void } {
  const closing = new AbortController();
  const { signal } = closing;
  let inUse = current;
  let lastFailure: string | undefined;

  async function poll(): Promise<void> {
    await sleep(options.pollIntervalMs ?? POLL_INTERVAL_MS, undefined, { signal, ref: false });
    const found = await reloadServingCertificate(options, inUse);
    lastFailure = undefined;
    if (signal.aborted || found.cert === inUse.cert) return;
    onChange(found);
    inUse = found;
    const { subject, validTo } = new X509Certificate(found.cert);
    log.info({ subject, validTo }, 'serving with a new certificate');
  }

  function logFailure(error: unknown): void {
    const why = messageOf(error);
    if (signal.aborted || why === lastFailure) return;
    lastFailure = why;
    log.warn({ why }, 'cannot reload the serving certificate, so the previous one stays in use');
  }

  async function run(): Promise<void> {
    while (!signal.aborted) await poll().catch(logFailure);
  }

  void run();
  return { close: () => closing.abort() };
}
