import { once } from 'node:events';
import { connect, isIP, isIPv6, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { Duplex } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import { messageOf } from '../../machinery/errors/message-of.js';
import { hostOf } from './proxy.js';
import { verifying } from './server-certificate.js';

/** A proxy's answer to CONNECT, with its headers. */
const MAX_PROXY_ANSWER_BYTES = 64 << 10;
const DEFAULT_PORTS: Readonly<Record<string, number>> = { 'http:': 80, 'https:': 443 };
const SOCKS_PORT = 1080;
const SOCKS = { version: 5, noLogin: 0, password: 2, connect: 1, ipv4: 1, name: 3, ipv6: 4 };

export interface Destination {
  readonly host: string;
  readonly port: number;
}

/**
 * A connection through a proxy. It exists at once and holds writes until the proxy agrees, because an agent counts
 * only the sockets that it has against its limit. The request that waits for it bounds the wait, by destroying it.
 */
export class Tunnel extends Duplex {
  readonly socket: Socket;
  readonly #opened: Promise<void>;

  /** An https:// proxy may have a public certificate or, as with Go, one under the destination's `bundle`. */
  constructor(proxy: URL, destination: Destination, bundle: string | undefined) {
    super({ allowHalfOpen: false });
    const address = { host: hostOf(proxy), port: Number(proxy.port || (DEFAULT_PORTS[proxy.protocol] ?? SOCKS_PORT)) };
    const servername = isIP(address.host) ? undefined : address.host;
    const socket =
      proxy.protocol === 'https:'
        ? verifying(connectTls({ ...address, servername, rejectUnauthorized: false }), address.host, bundle)
        : connect(address);
    const fail = (error: unknown) => void this.destroy(new Error(`the proxy ${proxy.host}: ${messageOf(error)}`));
    this.socket = socket.setNoDelay().on('error', fail);
    const negotiate = proxy.protocol.startsWith('socks') ? askSocksProxy : askHttpProxy;
    this.#opened = negotiate(socket, proxy, destination).then(() => {
      socket.on('data', (chunk: Buffer) => this.push(chunk) || socket.pause());
      socket.on('end', () => this.push(null)).resume();
    }, fail);
  }

  override _read(): void {
    void this.#opened.then(() => this.socket.resume());
  }

  override _write(chunk: Buffer, _encoding: string, done: (error?: Error | null) => void): void {
    void this.#opened.then(() => this.socket.write(chunk, done));
  }

  override _final(done: () => void): void {
    void this.#opened.then(() => this.socket.end(done));
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.socket.destroy();
    done(error);
  }
}

async function askHttpProxy(socket: Socket, { username, password }: URL, { host, port }: Destination): Promise<void> {
  const authority = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const login = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
  const authorization = username || password ? `Proxy-Authorization: Basic ${login}\r\n` : '';
  socket.write(`CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}\r\n${authorization}\r\n`);
  let head = '';
  for (let line = ''; !/^\r?\n$/.test(line);) {
    line = (line.endsWith('\n') ? '' : line) + (await take(socket, 1)).toString('latin1');
    if (line.endsWith('\n')) head += line;
    if (head.length + line.length > MAX_PROXY_ANSWER_BYTES) throw new Error('its answer is too long');
  }
  const code = /^HTTP\/1\.[01] (\d{3})/.exec(head)?.[1];
  if (code !== '200') throw new Error(code ? `it answered CONNECT with ${code}` : 'it does not speak HTTP');
}

/** RFC 1928 and 1929. As with Go, the proxy resolves the name. */
async function askSocksProxy(socket: Socket, { username, password }: URL, { host, port }: Destination): Promise<void> {
  const ask = (answerBytes: number, ...bytes: number[]) => {
    socket.write(Buffer.from(bytes));
    return take(socket, answerBytes);
  };
  const methods = username ? [SOCKS.noLogin, SOCKS.password] : [SOCKS.noLogin];
  const [version, method = -1] = await ask(2, SOCKS.version, methods.length, ...methods);
  if (version !== SOCKS.version) throw new Error('it does not speak SOCKS 5');
  if (!methods.includes(method)) throw new Error('it wants a login that was not given');
  if (method === SOCKS.password) {
    const [, status] = await ask(2, 1, ...counted(unescape(username)), ...counted(unescape(password)));
    if (status !== 0) throw new Error('it refused the user or the password');
  }
  const request = [SOCKS.version, SOCKS.connect, 0, ...socksAddress(host), port >> 8, port & 0xff];
  const [, status, , type] = await ask(4, ...request);
  if (status !== 0) throw new Error(`it refused the connection with the SOCKS code ${status}`);
  const addressBytes = type === SOCKS.name ? (await take(socket, 1)).readUInt8() : type === SOCKS.ipv6 ? 16 : 4;
  await take(socket, addressBytes + 2);
}

function socksAddress(host: string): number[] {
  if (!isIP(host)) return [SOCKS.name, ...counted(host)];
  if (!isIPv6(host)) return [SOCKS.ipv4, ...host.split('.').map(Number)];
  const [front = [], back = []] = host.split('::').map((half) => half.split(':').filter(Boolean));
  const groups = [...front, ...Array<string>(8 - front.length - back.length).fill('0'), ...back];
  return [SOCKS.ipv6, ...Buffer.from(groups.map((group) => group.padStart(4, '0')).join(''), 'hex')];
}

function counted(text: string): number[] {
  const bytes = Buffer.from(text);
  if (bytes.length > 0xff) throw new Error('SOCKS takes no name or password of more than 255 bytes');
  return [bytes.length, ...bytes];
}

/** Reads exactly so many bytes, and leaves the rest for the tunnel. */
async function take(socket: Socket, count: number): Promise<Buffer> {
  const bytes: Buffer[] = [];
  while (bytes.length < count) {
    const byte: unknown = socket.read(1);
    if (Buffer.isBuffer(byte)) bytes.push(byte);
    else await untilReadable(socket);
  }
  return Buffer.concat(bytes);
}

async function untilReadable(socket: Socket): Promise<void> {
  if (!socket.readable) throw new Error('it closed the connection');
  const waiting = new AbortController();
  const events = ['readable', 'end', 'close'].map((event) => once(socket, event, { signal: waiting.signal }));
  await Promise.race(events).finally(() => waiting.abort());
}
