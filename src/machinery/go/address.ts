// IP addresses as text, the way Go's netip package reads and writes them.

export interface Address {
  readonly bits: 32 | 128;
  readonly value: bigint;
}

const OCTET = /^(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$/;
const GROUP = /^[\da-f]{1,4}$/i;
/** Eight groups, of which the last two are written as an IPv4 address. */
const LONGEST_ADDRESS = 45;

/** It takes no zone. */
export function parseAddress(text: string): Address | undefined {
  if (text.length > LONGEST_ADDRESS) return undefined;
  const [bits, value] = text.includes(':')
    ? ([128, parseVersion6(text)] as const)
    : ([32, parseVersion4(text)] as const);
  return value === undefined ? undefined : { bits, value };
}

function parseVersion4(text: string): bigint | undefined {
  const octets = text.split('.');
  if (octets.length !== 4 || !octets.every((octet) => OCTET.test(octet))) return undefined;
  return BigInt(octets.reduce((value, octet) => value * 256 + Number(octet), 0));
}

function parseVersion6(text: string): bigint | undefined {
  const lastAt = text.lastIndexOf(':') + 1;
  const embedded = parseVersion4(text.slice(lastAt));
  const halves = (embedded === undefined ? text : `${text.slice(0, lastAt)}0:0`).split('::');
  const [head = [], tail = []] = halves.map((half) => (half === '' ? [] : half.split(':')));
  const missing = 8 - head.length - tail.length;
  if (halves.length > 2 || (halves.length === 2 ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...head, ...Array<string>(missing).fill('0'), ...tail];
  if (!groups.every((group) => GROUP.test(group))) return undefined;
  return BigInt(`0x${groups.map((group) => group.padStart(4, '0')).join('')}`) | (embedded ?? 0n);
}

export const isMappedVersion4 = ({ bits, value }: Address): boolean => bits === 128 && value >> 32n === 0xffffn;

/** The canonical form of RFC 5952: the first of the longest runs of zero groups becomes `::`. */
export function formatAddress(address: Address): string {
  const { bits, value } = address;
  if (bits === 32) return [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 0xffn).join('.');
  if (isMappedVersion4(address)) return `::ffff:${formatAddress({ bits: 32, value })}`;
  const text = Array.from({ length: 8 }, (_, at) => ((value >> BigInt(112 - 16 * at)) & 0xffffn).toString(16)).join(
    ':',
  );
  const runs = text.match(/\b0(?::0)+\b/g) ?? [];
  const longest = runs.reduce((best: string, run: string) => (run.length > best.length ? run : best), '');
  return longest === '' ? text : text.replace(new RegExp(`:?\\b${longest}\\b:?`), '::');
}
