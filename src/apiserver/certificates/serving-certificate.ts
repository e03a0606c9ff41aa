import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createSecureContext } from 'node:tls';
import { messageOf } from '../../machinery/errors/message-of.js';
import { ensureSelfSigned, needsRenewal, selfSignedFiles } from './self-signed.js';

/** PEM. `cert` may go on with the intermediate certificates. */
export interface ServingCertificate {
  readonly cert: string;
  readonly key: string;
}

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
  return readPair(await explained(what, () => ensureSelfSigned(certDir, bindAddress)));
}

/** What the files hold now. Nothing is written unless `current` is self-signed and nears its end. */
export function reloadServingCertificate(
  options: ServingCertificateOptions,
  current: ServingCertificate,
): Promise<ServingCertificate> {
  if (options.certFile || needsRenewal(current.cert)) return loadServingCertificate(options);
  return readPair(selfSignedFiles(options.certDir));
}

async function readPair({ certFile, keyFile }: { certFile: string; keyFile: string }): Promise<ServingCertificate> {
  const cert = await explained(`cannot read the certificate ${certFile}`, () => readFile(certFile, 'utf8'));
  const key = await explained(`cannot read the private key ${keyFile}`, () => readFile(keyFile, 'utf8'));
  const leaf = await explained(`${certFile} is not a PEM certificate`, () => new X509Certificate(cert));
  const privateKey = await explained(`${keyFile} is not an unencrypted PEM private key`, () => createPrivateKey(key));
  if (!leaf.checkPrivateKey(privateKey)) throw new Error(`${keyFile} is not the key of the certificate ${certFile}`);
  await explained(`cannot serve with the certificate ${certFile}`, () => createSecureContext({ cert, key }));
  return { cert, key };
}

async function explained<T>(what: string, step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    throw new Error(`${what}: ${messageOf(error)}`, { cause: error });
  }
}
