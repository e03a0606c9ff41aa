// URLs the way Go's net/url reads them. WHATWG's URL would not do: it finds another host in `https://a\@b`.
import { StacklessError } from '../errors/stackless-error.js';
import { parseAddress } from './address.js';
import { quote } from './quote.js';

export interface Url {
  readonly scheme: string;
  readonly host: string;
  readonly escapedPath: string;
  readonly query: string;
  /** The same for URLs that Go prints the same. */
  readonly identity: string;
}

export class UrlError extends StacklessError {}

const BAD_ESCAPE = /%(?![\da-f]{2}).{0,2}/is;
const BAD_HOST_ESCAPE = /%(?![89a-f][\da-f]|25).{0,2}/is;
const BAD_IN_HOST = /[^\w!$&'()*+,;=:[\]<>"\-.~%\x80-\uffff]/;
const USER_INFO = /^[\w\-.:~!$&'()*+,;=%@]*$/;
const ESCAPED_PATH = /^[\w\-.~$&+,/:;=@!'()*[\]%]*$/;
const ESCAPED_FRAGMENT = /^[\w\-.~$&+,/:;=@?!'()*[\]%]*$/;

function refuse(problem: string): never {
  throw new UrlError(problem);
}

function cut(text: string, separator: string): [string, string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

/** Go's `ParseRequestURI`: an absolute URL or an absolute path. It knows no fragment. */
export const parseRequestUri = (text: string): Url => naming(text, () => parse(text, true));

/** Go's `Parse`, for text that `parseRequestUri` has passed. */
export function parseUrl(text: string): Url {
  const [rest, fragment = ''] = cut(text, '#');
  const url = naming(rest, () => parse(rest, false));
  const bytes = naming(text, () => unescape(fragment));
  const shown = ESCAPED_FRAGMENT.test(fragment) ? fragment : escape(bytes, /[^\w\-.~$&+,/:;=@?!()*]/g);
  return { ...url, identity: `${url.identity}#${shown}` };
}

function naming<T>(text: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof UrlError ? new UrlError(`parse ${quote(text)}: ${error.message}`) : error;
  }
}

function parse(text: string, isRequest: boolean): Url {
  if (/[^ -~\x80-\uffff]/.test(text)) refuse('net/url: invalid control character in URL');
  if (text === '') refuse('empty url');
  if (text === '*') return { scheme: '', host: '', escapedPath: '*', query: '', identity: '*' };
  if (text.startsWith(':')) refuse('missing protocol scheme');
  const prefix = /^[a-z][a-z\d+.-]*:/i.exec(text)?.[0].toLowerCase() ?? '';
  const scheme = prefix.slice(0, -1);
  const [rest, query] = cut(text.slice(prefix.length), '?');
  const url = (host: string, escapedPath: string, middle: string): Url => {
    const identity = prefix + middle + escapedPath + (query === undefined ? '' : `?${query}`);
    return { scheme, host, escapedPath, query: query ?? '', identity };
  };
  if (!rest.startsWith('/')) return scheme ? url('', '', rest) : refuse('invalid URI for request');
  const hasAuthority = rest.startsWith('//') && (scheme !== '' || (!isRequest && !rest.startsWith('///')));
  if (!hasAuthority) return url('', escapePath(rest), '');

  const [authority, path] = cut(rest.slice(2), '/');
  const hostAt = authority.lastIndexOf('@') + 1;
  const host = parseHost(authority.slice(hostAt));
  const user = authority.slice(0, hostAt);
  if (!USER_INFO.test(user)) refuse('net/url: invalid userinfo');
  const credentials = cut(user.slice(0, -1), ':').map((part) => part && unescape(part));
  const middle = authority || path !== undefined ? `//${user && JSON.stringify(credentials)}${host}` : '';
  return url(host, path === undefined ? '' : escapePath(`/${path}`), middle);
}

function parseHost(text: string): string {
  const openAt = text.lastIndexOf('[');
  const closeAt = text.lastIndexOf(']');
  if (openAt >= 0 && closeAt < 0) refuse("missing ']' in host");
  const port = openAt >= 0 ? text.slice(closeAt + 1) : text.includes(':') ? text.slice(text.lastIndexOf(':')) : '';
  if (!/^(?::\d*)?$/.test(port)) refuse(`invalid port ${quote(port)} after host`);
  if (openAt < 0) return unescapeHost(text, BAD_HOST_ESCAPE);

  const inner = text.slice(openAt + 1, closeAt);
  const zoneAt = inner.includes('%25') ? inner.indexOf('%25') : inner.length;
  const address = unescapeHost(inner.slice(0, zoneAt), BAD_HOST_ESCAPE);
  const zone = unescapeHost(inner.slice(zoneAt), BAD_ESCAPE);
  if (BAD_IN_HOST.test(zone.replaceAll(' ', ''))) refuse('invalid URL escape in the zone');
  if (zone === '%' || parseAddress(address)?.bits !== 128) refuse('invalid IP-literal');
  return `[${address}${zone}]${port}`;
}

function unescapeHost(text: string, badEscape: RegExp): string {
  const [escape, character] = [badEscape.exec(text), BAD_IN_HOST.exec(text)];
  if (character && character.index < (escape?.index ?? Infinity)) {
    refuse(`invalid character ${quote(character[0])} in host name`);
  }
  if (escape) refuse(`invalid URL escape ${quote(escape[0])}`);
  return textOf(unescape(text));
}

/** The result has a character for each byte. */
function unescape(text: string): string {
  const bad = BAD_ESCAPE.exec(text);
  if (bad) refuse(`invalid URL escape ${quote(bad[0])}`);
  const bytes = Buffer.from(text).toString('latin1');
  return bytes.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

const textOf = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

const escape = (bytes: string, unsafe: RegExp): string =>
  bytes.replace(unsafe, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);

/** A path that is escaped well enough stays as it was written. */
function escapePath(path: string): string {
  const bytes = unescape(path);
  return ESCAPED_PATH.test(path) ? path : escape(bytes, /[^\w\-.~$&+,/:;=@]/g);
}

export function splitHost(host: string): { hostname: string; port: string } {
  const colonAt = host.lastIndexOf(':');
  const hasPort = colonAt >= 0 && /^\d*$/.test(host.slice(colonAt + 1));
  const hostname = (hasPort ? host.slice(0, colonAt) : host).replace(/^\[(.*)\]$/s, '$1');
  return { hostname, port: hasPort ? host.slice(colonAt + 1) : '' };
}

/** A pair with a semicolon or a bad escape in it is left out. */
export function parseQuery(query: string): Map<string, string[]> {
  const values = new Map<string, string[]>();
  for (const pair of query.split('&')) {
    if (pair === '' || pair.includes(';') || BAD_ESCAPE.test(pair)) continue;
    const [key = '', value = ''] = cut(pair.replaceAll('+', ' '), '=').map((part) => textOf(unescape(part ?? '')));
    const list = values.get(key) ?? [];
    values.set(key, list);
    list.push(value);
  }
  return values;
}
