import { fail, noSuchOverload } from '../errors.js';
import { formatAddress, isMappedVersion4, parseAddress, type Address } from '../../machinery/go/address.js';
import { quote } from '../../machinery/go/quote.js';
import { sameIdentity } from '../values/comparison.js';
import { BOOL, INT, STRING, typeOfClass, type Boxed, type CelType, type Value } from '../values/value.js';
import { constantsFor, func, method, type Library } from './overload.js';
import { textCost } from './strings.js';

class Ip implements Boxed {
  readonly type: CelType = IP;
  readonly address: Address;

  constructor(address: Address) {
    this.address = address;
  }

  get identity(): string {
    return `${this.address.bits} ${this.address.value}`;
  }

  equals(other: Value): boolean | undefined {
    return sameIdentity(this, other);
  }
}

class Cidr implements Boxed {
  readonly type: CelType = CIDR;
  /** As it was written: the bits after the prefix may be set. */
  readonly address: Address;
  readonly length: number;

  constructor(address: Address, length: number) {
    this.address = address;
    this.length = length;
  }

  get identity(): string {
    return `${this.address.bits} ${this.address.value} ${this.length}`;
  }

  equals(other: Value): boolean | undefined {
    return sameIdentity(this, other);
  }

  masked(): Cidr {
    const { bits, value } = this.address;
    const shift = BigInt(bits - this.length);
    return new Cidr({ bits, value: (value >> shift) << shift }, this.length);
  }

  contains({ bits, value }: Address): boolean {
    return bits === this.address.bits && (value ^ this.address.value) >> BigInt(bits - this.length) === 0n;
  }

  covers(other: Cidr): boolean {
    return this.length <= other.length && this.contains(other.address);
  }
}

const IP: CelType<Ip> = typeOfClass('net.IP', Ip);
const CIDR: CelType<Cidr> = typeOfClass('net.CIDR', Cidr);

/** The address, or why there is none. */
function parseIp(text: string): Ip | string {
  const address = parseAddress(text);
  if (address && !isMappedVersion4(address)) return new Ip(address);
  if (address) return `IPv4-mapped IPv6 address ${quote(text)} is not allowed`;
  if (text.includes('%') && text.includes(':')) return `IP address ${quote(text)} with zone value is not allowed`;
  return `IP Address ${quote(text)} parse error during conversion from string: unable to parse IP`;
}

function parseCidr(text: string): Cidr | undefined {
  const [, addressText = '', length] = /^([^/]*)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const address = parseAddress(addressText);
  const isValid = address && !isMappedVersion4(address) && Number(length) <= address.bits;
  return isValid ? new Cidr(address, Number(length)) : undefined;
}

function toIp(text: string): Ip {
  const ip = parseIp(text);
  return typeof ip === 'string' ? fail(ip) : ip;
}

const toCidr = (text: string): Cidr =>
  parseCidr(text) ?? fail(`network address parse error during conversion from string: ${quote(text)} is not a CIDR`);

function containsText(cidr: Cidr, text: string): boolean {
  const ip = parseIp(text);
  return typeof ip === 'string' ? noSuchOverload() : cidr.contains(ip.address);
}

function within(...ranges: readonly string[]): (ip: Ip) => boolean {
  const cidrs = ranges.map(toCidr);
  return ({ address }) => cidrs.some((cidr) => cidr.contains(address));
}

const UNSPECIFIED = ['0.0.0.0/32', '::/128'];
const LOOPBACK = ['127.0.0.0/8', '::1/128'];
const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10'];
const isNotGlobal = within(...UNSPECIFIED, ...LOOPBACK, ...LINK_LOCAL, '224.0.0.0/4', 'ff00::/8', '255.255.255.255/32');
/** In IPv6 the scope is the fourth hexadecimal digit, whatever the flags in the third. */
const isLinkLocalMulticast = ({ address: { bits, value } }: Ip): boolean =>
  bits === 32 ? value >> 8n === 0xe00000n : ((value >> 112n) & 0xff0fn) === 0xff02n;
/** Kubernetes counts the bytes of the prefix, of which there may be none. */
const containsCost = ({ length }: Cidr): number => Math.min(1, length);

export const network: Library = {
  constants: constantsFor(IP, CIDR),
  overloads: [
    func('ip', [STRING], IP, toIp, textCost),
    func('isIP', [STRING], BOOL, (text) => parseIp(text) instanceof Ip, textCost),
    func('ip.isCanonical', [STRING], BOOL, (text) => formatAddress(toIp(text).address) === text, textCost),
    func('string', [IP], STRING, (ip) => formatAddress(ip.address)),
    method('family', [IP], INT, ({ address }) => (address.bits === 32 ? 4n : 6n)),
    method('isUnspecified', [IP], BOOL, within(...UNSPECIFIED)),
    method('isLoopback', [IP], BOOL, within(...LOOPBACK)),
    method('isLinkLocalUnicast', [IP], BOOL, within(...LINK_LOCAL)),
    method('isLinkLocalMulticast', [IP], BOOL, isLinkLocalMulticast),
    method('isGlobalUnicast', [IP], BOOL, (ip) => !isNotGlobal(ip)),

    func('cidr', [STRING], CIDR, toCidr, textCost),
    func('isCIDR', [STRING], BOOL, (text) => parseCidr(text) !== undefined, textCost),
    func('string', [CIDR], STRING, (cidr) => `${formatAddress(cidr.address)}/${cidr.length}`),
    method('containsIP', [CIDR, IP], BOOL, (cidr, ip) => cidr.contains(ip.address), containsCost),
    method('containsIP', [CIDR, STRING], BOOL, containsText, containsCost),
    method('containsCIDR', [CIDR, CIDR], BOOL, (cidr, other) => cidr.covers(other)),
    method('containsCIDR', [CIDR, STRING], BOOL, (cidr, text) => cidr.covers(toCidr(text))),
    method('ip', [CIDR], IP, ({ address }) => new Ip(address)),
    method('masked', [CIDR], CIDR, (cidr) => cidr.masked()),
    method('prefixLength', [CIDR], INT, ({ length }) => BigInt(length)),
  ],
};
