// OpenSSL judges a client once, at the handshake, and against all CAs as one pool. We must know which CA signed it, and
// judge it again when the CAs change or time passes, so the path is checked here.
import type { X509Certificate } from 'node:crypto';
import { messageOf } from '../../machinery/errors/message-of.js';
import { BASIC_CONSTRAINTS, detailsOf } from './certificate-details.js';

const CLIENT_USAGES = ['1.3.6.1.5.5.7.3.2', '2.5.29.37.0'];
const NAME_CONSTRAINTS = '551d1e';
/** With key usage, alternative names, policies and extended key usage: what may be marked critical. */
const UNDERSTOOD_EXTENSIONS = [BASIC_CONSTRAINTS, '551d0f', '551d11', '551d20', '551d25'];
/** RSA with SHA-256, -384, -512 and PSS; ECDSA with SHA-256, -384 and -512; Ed25519. Not MD5 or SHA-1. */
const STRONG_SIGNATURES = /^(2a864886f70d01010[abcd]|2a8648ce3d04030[234]|2b6570)$/;

/** Why a chain, leaf first, does not prove a client under any of the CAs. Undefined if it does. */
export function chainProblem(
  chain: readonly X509Certificate[],
  cas: readonly X509Certificate[],
  nowMs: number,
): string | undefined {
  let problem: string | undefined;
  try {
    // A CA that was renewed with the same key gives two paths, and one good path is enough.
    for (const path of pathsToCas(chain, cas)) {
      problem = pathProblem(path, nowMs);
      if (problem === undefined) return undefined;
    }
  } catch (error) {
    return `the certificate cannot be read: ${messageOf(error)}`;
  }
  return problem ?? 'the certificate is signed by an unknown authority';
}

/** The next moment at which one of the certificates becomes valid or expires. */
export const nextValidityChangeMs = (certificates: readonly X509Certificate[], nowMs: number): number =>
  Math.min(...certificates.flatMap(validityOf).filter((momentMs) => momentMs > nowMs));

const validityOf = ({ validFrom, validTo }: X509Certificate): [number, number] => [
  Date.parse(validFrom),
  Date.parse(validTo),
];

function* pathsToCas(chain: readonly X509Certificate[], cas: readonly X509Certificate[]): Generator<X509Certificate[]> {
  for (const [index, certificate] of chain.entries()) {
    const path = chain.slice(0, index + 1);
    for (const ca of cas) {
      if (ca.raw.equals(certificate.raw)) yield path;
      else if (certificate.checkIssued(ca)) yield [...path, ca];
    }
  }
}

/** It starts at the CA, so that no work is done with a key that nobody trusted has vouched for. */
function pathProblem(path: readonly X509Certificate[], nowMs: number): string | undefined {
  let issuer: X509Certificate | undefined;
  for (const [index, certificate] of [...path.entries()].reverse()) {
    const problem = (issuer && signatureProblem(certificate, issuer)) ?? useProblem(certificate, index - 1, nowMs);
    if (problem !== undefined) return `${index === 0 ? 'the certificate' : 'an issuer of the certificate'} ${problem}`;
    issuer = certificate;
  }
  return undefined;
}

function signatureProblem(certificate: X509Certificate, issuer: X509Certificate): string | undefined {
  if (!issuer.ca) return 'is signed by a certificate that is not a CA';
  if (!certificate.checkIssued(issuer) || !certificate.verify(issuer.publicKey)) return 'has a wrong signature';
  return STRONG_SIGNATURES.test(detailsOf(certificate).signatureAlgorithm) ? undefined : 'has a weak signature';
}

function useProblem(certificate: X509Certificate, casBelow: number, nowMs: number): string | undefined {
  const [fromMs, toMs] = validityOf(certificate);
  if (!(fromMs <= nowMs && nowMs < toMs)) return 'has expired or is not yet valid';
  if (!isForClients(certificate)) return 'is not for client authentication';
  const { extensions, maxPathLength } = detailsOf(certificate);
  if (casBelow > maxPathLength) return 'allows fewer intermediate CAs';
  if (extensions.some(({ id }) => id === NAME_CONSTRAINTS)) return 'has name constraints, which are not supported';
  const hasUnknown = extensions.some(({ id, isCritical }) => isCritical && !UNDERSTOOD_EXTENSIONS.includes(id));
  return hasUnknown ? 'has an unknown critical extension' : undefined;
}

/** Despite its name and its type, `keyUsage` is the extended key usage, and absent where a certificate sets no limit. */
const isForClients = ({ keyUsage }: { keyUsage?: string[] }): boolean =>
  keyUsage?.some((usage) => CLIENT_USAGES.includes(usage)) ?? true;
