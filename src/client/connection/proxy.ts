import { BlockList, isIP, isIPv6 } from 'node:net';
import { domainToASCII } from 'node:url';

const PROXY_PROTOCOLS = ['http:', 'https:', 'socks5:', 'socks5h:'];
/** Go never asks a proxy for these. */
const LOOPBACK = ['127.0.0.0/8', '::1'];

/** A URL's host as a socket takes it: an IPv6 address has no brackets. */
export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[(.*)\]$/, '$1');

/** `source` names the setting. The text may hold a password, so no error quotes it. */
export function parseProxyUrl(text: string, source: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.hostname && PROXY_PROTOCOLS.includes(url.protocol) && !/%(?![\da-f]{2})/i.test(text)) return url;
  throw new Error(`${source} is not an http://, https:// or socks5:// URL`);
}

/** The proxy for an https:// URL, by Go's rules for `HTTPS_PROXY` and `NO_PROXY`. Throws if it cannot be read. */
export function proxyFromEnvironment(env: NodeJS.ProcessEnv, url: URL): URL | undefined {
  const proxy = env.HTTPS_PROXY || env.https_proxy;
  const [host, port] = [hostOf(url), url.port || '443'];
  if (!proxy || host === 'localhost') return undefined;
  const exceptions = [...LOOPBACK, ...(env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',')];
  if (exceptions.some((entry) => covers(entry.trim(), host, port))) return undefined;
  return parseProxyUrl(proxy.includes('://') ? proxy : `http://${proxy}`, 'HTTPS_PROXY');
}

/** Names are never resolved: an address matches only addresses, and a name only names. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, network = '', bits] = /^(.*)\/(\d+)$/.exec(entry) ?? [];
  if (bits !== undefined) return isInNetwork(host, network, Number(bits));

  const [, name = entry, onlyPort] = /^\[(.*)\]:(.*)$/.exec(entry) ?? /^([^:]*):([^:]*)$/.exec(entry) ?? [];
  if (!name || (onlyPort && onlyPort !== port)) return false;
  if (isIP(name)) return isInNetwork(host, name, addressBits(name));
  if (isIP(host)) return false;
  const domain = name.replace(/^\*?\./, '');
  const ascii = domainToASCII(domain) || domain;
  // A leading dot leaves out the domain itself.
  return host.endsWith(`.${ascii}`) || (domain === name && host === ascii);
}

const addressBits = (address: string): number => (isIPv6(address) ? 128 : 32);
const familyOf = (address: string) => (isIPv6(address) ? 'ipv6' : 'ipv4');

function isInNetwork(host: string, network: string, bits: number): boolean {
  if (!isIP(host) || !isIP(network) || bits > addressBits(network)) return false;
  // Node counts every IPv4 address as part of ::/0, and Go does not.
  if (!isIPv6(host) && isIPv6(network) && bits < 96) return false;
  const list = new BlockList();
  list.addSubnet(network, bits, familyOf(network));
  return list.check(host, familyOf(host));
}
