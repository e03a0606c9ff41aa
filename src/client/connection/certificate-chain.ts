// Checks a certificate's path by Go's rules. OpenSSL has other rules, and judges once, at the handshake, against all CAs
// as one pool. A server must know which CA signed a client, and judge it again when the CAs change or time passes.
import { X509Certificate } from 'node:crypto';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { TLSSocket, type DetailedPeerCertificate } from 'node:tls';
import type * as X509 from '@peculiar/x509';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../machinery/errors/message-of.js';

/** The certificates in a peer's chain. Real chains have two or three. */
const MAX_CHAIN_LENGTH = 10;
/** The shortest RSA key that Go takes. */
const MIN_RSA_BITS = 1024;
const USAGES = { server: '1.3.6.1.5.5.7.3.1', client: '1.3.6.1.5.5.7.3.2' };
const ANY_USAGE = '2.5.29.37.0';
const NAME_CONSTRAINTS = '2.5.29.30';
const BASIC_CONSTRAINTS = '2.5.29.19';
/** With key usage, alternative names, policies and extended key usage: what may be marked critical. */
const UNDERSTOOD_EXTENSIONS = [BASIC_CONSTRAINTS, '2.5.29.15', '2.5.29.17', '2.5.29.32', '2.5.29.37'];
/** Not MD5 or SHA-1. */
const STRONG_SIGNATURES = [
  ...[10, 11, 12, 13].map((last) => `1.2.840.113549.1.1.${last}`), // RSA with PSS, SHA-256, SHA-384 and SHA-512
  ...[2, 3, 4].map((last) => `1.2.840.10045.4.3.${last}`), // ECDSA with SHA-256, SHA-384 and SHA-512
  '1.3.101.112', // Ed25519
];

type Role = keyof typeof USAGES;

/** The certificates that the peer sent, leaf first. None of them has been checked. */
export function presentedChain(socket: Socket): X509Certificate[] {
  const chain: X509Certificate[] = [];
  // getPeerX509Certificate() would give the issuers once, and then lose them for every later reader.
  let link: Partial<DetailedPeerCertificate> | null | undefined =
    socket instanceof TLSSocket ? socket.getPeerCertificate(true) : undefined;
  while (link?.raw && chain.length < MAX_CHAIN_LENGTH) {
    chain.push(new X509Certificate(link.raw));
    link = link.issuerCertificate === link ? undefined : link.issuerCertificate;
  }
  return chain;
}

/** Why a chain, leaf first, does not prove a client or a server under any of the CAs. Undefined if it does. */
export function chainProblem(
  chain: readonly X509Certificate[],
  cas: readonly X509Certificate[],
  nowMs: number,
  role: Role,
): string | undefined {
  let problem: string | undefined;
  try {
    // A CA that was renewed with the same key gives two paths, and one good path is enough.
    for (const path of pathsToCas(chain, cas)) {
      problem = pathProblem(path, nowMs, role);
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
      else if (namesIssuer(certificate, ca)) yield [...path, ca];
    }
  }
}

/** OpenSSL also holds key identifiers to agree, where Go takes them for a hint. */
const namesIssuer = (certificate: X509Certificate, issuer: X509Certificate): boolean =>
  certificate.issuer === issuer.subject || certificate.checkIssued(issuer);

/** It starts at the CA, so that no work is done with a key that nobody trusted has vouched for. */
function pathProblem(path: readonly X509Certificate[], nowMs: number, role: Role): string | undefined {
  let issuer: X509Certificate | undefined;
  for (const [index, certificate] of [...path.entries()].reverse()) {
    const problem =
      (issuer && signatureProblem(certificate, issuer, issuer === path.at(-1))) ??
      roleProblem(certificate, role) ??
      useProblem(certificate, index - 1, nowMs);
    if (problem !== undefined) return `${index === 0 ? 'the certificate' : 'an issuer of the certificate'} ${problem}`;
    issuer = certificate;
  }
  return undefined;
}

function signatureProblem(certificate: X509Certificate, issuer: X509Certificate, isRoot: boolean): string | undefined {
  // A certificate of version 1 has no way to say that it is a CA.
  if (!issuer.ca && !(isRoot && detailsOf(issuer).isVersion1)) return 'is signed by a certificate that is not a CA';
  if (!namesIssuer(certificate, issuer) || !certificate.verify(issuer.publicKey)) return 'has a wrong signature';
  return STRONG_SIGNATURES.includes(detailsOf(certificate).signatureAlgorithm) ? undefined : 'has a weak signature';
}

function useProblem(certificate: X509Certificate, casBelow: number, nowMs: number): string | undefined {
  const [fromMs, toMs] = validityOf(certificate);
  if (!(fromMs <= nowMs && nowMs < toMs)) return 'has expired or is not yet valid';
  const { modulusLength = Infinity } = certificate.publicKey.asymmetricKeyDetails ?? {};
  if (modulusLength < MIN_RSA_BITS) return 'has a key that is too short';
  const { extensions, maxPathLength } = detailsOf(certificate);
  if (casBelow > maxPathLength) return 'allows fewer intermediate CAs';
  if (extensions.some(({ id }) => id === NAME_CONSTRAINTS)) return 'has name constraints, which are not supported';
  const hasUnknown = extensions.some(({ id, isCritical }) => isCritical && !UNDERSTOOD_EXTENSIONS.includes(id));
  return hasUnknown ? 'has an unknown critical extension' : undefined;
}

/** Despite its name and its type, `keyUsage` is the extended key usage, and absent where a certificate sets no limit. */
function roleProblem({ keyUsage }: { keyUsage?: string[] }, role: Role): string | undefined {
  const isAllowed = keyUsage?.some((usage) => usage === USAGES[role] || usage === ANY_USAGE) ?? true;
  return isAllowed ? undefined : `is not for ${role} authentication`;
}

/** What verification needs of a certificate and Node does not show. */
interface CertificateDetails {
  readonly isVersion1: boolean;
  readonly signatureAlgorithm: string;
  readonly extensions: readonly { readonly id: string; readonly isCritical: boolean }[];
  /** How many CAs may stand between this one and a leaf. */
  readonly maxPathLength: number;
}

/** Parsing costs about as much as a handshake, and nearly every connection shows the front proxy's certificate. */
const detailsByFingerprint = new LRUCache<string, CertificateDetails>({ max: 1024 });

function detailsOf({ raw, fingerprint256 }: X509Certificate): CertificateDetails {
  const details = detailsByFingerprint.get(fingerprint256) ?? parseDetails(raw);
  detailsByFingerprint.set(fingerprint256, details);
  return details;
}

function parseDetails(der: Buffer): CertificateDetails {
  // The library takes 0.1 s and 14 MB, so it is loaded for the first certificate and not at start-up.
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- the package's own types
  const x509 = createRequire(import.meta.url)('@peculiar/x509') as typeof X509;

  // The public `extensions` decodes each one, and throws on some that are valid and of no concern here.
  class Certificate extends x509.X509Certificate {
    details(): CertificateDetails {
      const { signatureAlgorithm, tbsCertificate } = this.asn;
      const extensions = tbsCertificate.extensions ? [...tbsCertificate.extensions] : [];
      const constraints = extensions.find(({ extnID }) => extnID === BASIC_CONSTRAINTS);
      const alone = constraints && new x509.Extension(BASIC_CONSTRAINTS, true, constraints.extnValue.buffer);
      const pathLength = alone && new x509.BasicConstraintsExtension(alone.rawData).pathLength;
      return {
        isVersion1: !tbsCertificate.version,
        signatureAlgorithm: signatureAlgorithm.algorithm,
        extensions: extensions.map(({ extnID, critical }) => ({ id: extnID, isCritical: critical })),
        maxPathLength: pathLength ?? Infinity,
      };
    }
  }
  return new Certificate(der).details();
}
