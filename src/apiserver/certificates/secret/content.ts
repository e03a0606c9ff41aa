import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';

const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

export interface ParsedKeyPair {
  readonly certificate: X509Certificate;
  readonly key: KeyObject;
}

export interface Leaf extends ParsedKeyPair {
  readonly issuer: X509Certificate;
}

/** What the Secret holds. */
export interface SecretContent {
  /** Every CA that the aggregator is to trust. */
  readonly bundle: readonly X509Certificate[];
  /** The one of them that signs new certificates. */
  readonly authority: ParsedKeyPair;
  readonly leaf: Leaf;
}

/** As much of it as could be read. */
export type PartialContent = Pick<SecretContent, 'bundle'> & Partial<SecretContent>;

export const isComplete = (content: PartialContent): content is SecretContent =>
  content.authority !== undefined && content.leaf !== undefined;

export const isSame = (a: X509Certificate, b: X509Certificate): boolean => a.raw.equals(b.raw);

export const includes = (bundle: readonly X509Certificate[], ca: X509Certificate): boolean =>
  bundle.some((member) => isSame(member, ca));

export const expiryMs = (certificate: X509Certificate): number => Date.parse(certificate.validTo);

export const keyPem = (key: KeyObject): string => key.export({ type: 'pkcs8', format: 'pem' }).toString();

const toBase64 = (text: string): string => Buffer.from(text).toString('base64');
const fromBase64 = (value: unknown): string =>
  typeof value === 'string' ? Buffer.from(value, 'base64').toString() : '';

export const encodeBundle = (bundle: readonly X509Certificate[]): string => toBase64(bundle.join(''));

/** Leaves out whatever is no certificate. */
export const decodeBundle = (value: unknown): X509Certificate[] =>
  (fromBase64(value).match(PEM_CERTIFICATE) ?? []).flatMap((pem) => ifReadable(() => new X509Certificate(pem)) ?? []);

export const encodeContent = ({ bundle, authority, leaf }: SecretContent): Record<string, string> => ({
  'ca.crt': encodeBundle(bundle),
  'ca.key': toBase64(keyPem(authority.key)),
  'tls.crt': encodeBundle([leaf.certificate]),
  'tls.key': toBase64(keyPem(leaf.key)),
});

/** Reads a Secret's `data`. A part that does not fit the others counts as missing. */
export function decodeContent(data: Readonly<Record<string, unknown>>): PartialContent {
  const bundle = decodeBundle(data['ca.crt']);
  const cas = bundle.filter(({ ca }) => ca);
  const pair = pairOf(decodeBundle(data['tls.crt']), data['tls.key']);
  const issuer = pair && cas.find((ca) => pair.certificate.checkIssued(ca) && pair.certificate.verify(ca.publicKey));
  return { bundle, authority: pairOf(cas, data['ca.key']), leaf: pair && issuer && { ...pair, issuer } };
}

function pairOf(candidates: readonly X509Certificate[], encodedKey: unknown): ParsedKeyPair | undefined {
  const key = ifReadable(() => createPrivateKey(fromBase64(encodedKey)));
  // The only kind of key that is made, and signed with, here.
  if (key?.asymmetricKeyDetails?.namedCurve !== 'prime256v1') return undefined;
  const certificate = candidates.find((candidate) => candidate.checkPrivateKey(key));
  return certificate && { certificate, key };
}

function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
