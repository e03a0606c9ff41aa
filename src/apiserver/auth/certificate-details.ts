import type { X509Certificate } from 'node:crypto';

/** What verification needs of a certificate and Node does not show. Object identifiers are their DER bytes in hex. */
export interface CertificateDetails {
  readonly signatureAlgorithm: string;
  readonly extensions: readonly { readonly id: string; readonly isCritical: boolean }[];
  /** How many CAs may stand between this one and a leaf. */
  readonly maxPathLength: number;
}

interface Element {
  readonly tag: number;
  readonly content: Buffer;
}

const BOOLEAN = 0x01;
const INTEGER = 0x02;
const EXTENSIONS = 0xa3;
export const BASIC_CONSTRAINTS = '551d13';

/** Reads the layout of RFC 5280, section 4.1. An ASN.1 library would add to every server's memory and start-up. */
export function detailsOf(certificate: X509Certificate): CertificateDetails {
  const [body, algorithm] = inside(elements(certificate.raw)[0]);
  const [extensionList] = inside(inside(body).find(({ tag }) => tag === EXTENSIONS));
  const extensions = inside(extensionList).map((extension) => {
    const [id, ...rest] = inside(extension);
    const isCritical = rest.some(({ tag, content }) => tag === BOOLEAN && content[0] !== 0);
    return { id: hexOf(id), isCritical, value: rest.at(-1) };
  });
  const [constraints] = inside(extensions.find(({ id }) => id === BASIC_CONSTRAINTS)?.value);
  const pathLength = inside(constraints).find(({ tag }) => tag === INTEGER);
  return {
    signatureAlgorithm: hexOf(inside(algorithm)[0]),
    extensions,
    maxPathLength: pathLength ? Number.parseInt(hexOf(pathLength), 16) : Infinity,
  };
}

const hexOf = (element: Element | undefined): string => element?.content.toString('hex') ?? '';

const inside = (element: Element | undefined): Element[] => (element ? elements(element.content) : []);

/** Throws on a length that DER does not allow. */
function elements(der: Buffer): Element[] {
  const found: Element[] = [];
  for (let offset = 0; offset < der.length;) {
    const tag = der.readUInt8(offset);
    const first = der.readUInt8(offset + 1);
    const lengthBytes = first < 0x80 ? 0 : first - 0x80;
    const start = offset + 2 + lengthBytes;
    offset = start + (first < 0x80 ? first : der.readUIntBE(offset + 2, lengthBytes));
    if (offset > der.length) throw new RangeError('a DER element is longer than what holds it');
    found.push({ tag, content: der.subarray(start, offset) });
  }
  return found;
}
