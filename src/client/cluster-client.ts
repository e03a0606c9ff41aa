import { once, setMaxListeners } from 'node:events';
import { Agent as HttpAgent, request as plainRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { request } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import { abortable, onAbort } from '../machinery/abort.js';
import { HIGHEST_MAX_OBJECT_BYTES } from '../machinery/object-size.js';
import { ApiError, TimeoutError } from './api-error.js';
import { askedDelayMs } from './backoff.js';
import type { ClusterConfig } from './cluster-config.js';
import { TlsAgent } from './connection/tls-agent.js';
import { type Credentials, RotatingCredentials } from './credentials.js';
import { readLines, readText } from './response-body.js';

/** One request to the cluster. */
export interface Call {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Readonly<Record<string, string>>;
  /** Is sent as JSON, or as it is if it is a Buffer. */
  readonly body?: object;
  /** By default plain JSON, and for a PATCH a JSON merge patch. */
  readonly contentType?: string;
  /** Plain JSON by default. */
  readonly accept?: string;
  /** For the whole call, from the wait for a connection to the answer's last byte. `Infinity` leaves it to `signal`. */
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
  /** How often to send it again, within `timeoutMs`, after a 429 or 5xx that has Retry-After. 10 by default. */
  readonly maxRetries?: number;
}

/** What ends one call early. */
interface Limit {
  readonly signal: AbortSignal;
  /** The refusal that the call is waiting out, if any. Should its time run out meanwhile, it fails with that. */
  refusal?: ApiError | undefined;
  readonly release: () => void;
}

/** As in client-go. */
const DEFAULT_MAX_RETRIES = 10;
/** Further calls wait for a free connection, within their own time limit. */
export const MAX_CONNECTIONS = 256;
/** kube-apiserver closes an idle connection after 90 s. Closing first keeps a request from meeting that. */
const IDLE_CONNECTION_MS = 60_000;
/** For an answer, and for one event. Twice the largest object, which another version may make longer. */
const MAX_ANSWER_BYTES = 2 * HIGHEST_MAX_OBJECT_BYTES;
/** A timer set for longer fires at once. It is nearly 25 days. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Sends JSON to one kube-apiserver over kept-alive connections, and follows rotated credentials. Typed clients,
 * informers and leader election are built on it, and can share one.
 *
 * @example
 * ```ts
 * import { ClusterClient, inClusterConfig } from 'pizza-apiserver/client';
 *
 * const cluster = await ClusterClient.open(inClusterConfig(process.env));
 * try {
 *   console.log(await cluster.send({ method: 'GET', path: '/version', timeoutMs: 10_000 }));
 * } finally {
 *   cluster.close();
 * }
 * ```
 */
export class ClusterClient {
  readonly #config: ClusterConfig;
  readonly #credentials: RotatingCredentials;
  readonly #agent: HttpAgent;
  readonly #closing = new AbortController();

  /** Reads the credentials, so that a missing file shows at once. It makes no connection. */
  static async open(config: ClusterConfig): Promise<ClusterClient> {
    const credentials = new RotatingCredentials(config.readCredentials, undefined, config.credentialsTimeoutMs);
    await credentials.current();
    return new ClusterClient(config, credentials);
  }

  private constructor(config: ClusterConfig, credentials: RotatingCredentials) {
    this.#config = config;
    this.#credentials = credentials;
    const pool = { keepAlive: true, maxSockets: MAX_CONNECTIONS, timeout: IDLE_CONNECTION_MS };
    this.#agent = isPlain(config) ? new HttpAgent(pool) : new TlsAgent(pool);
    setMaxListeners(0, this.#closing.signal);
  }

  /** Resolves to the answer's JSON, unchecked. Any answer but a 2xx is an ApiError. */
  async send(call: Call): Promise<unknown> {
    const limit = this.#limit(call);
    try {
      return parseAnswer(await readText(await this.#start(call, limit), MAX_ANSWER_BYTES));
    } catch (error) {
      limit.signal.throwIfAborted();
      throw error;
    } finally {
      limit.release();
    }
  }

  /** Yields the JSON on each line of the answer, as it arrives. */
  async *stream(call: Call): AsyncGenerator<unknown, void> {
    for await (const line of readLines(this.bytes(call), MAX_ANSWER_BYTES)) yield parseAnswer(line);
  }

  /** Yields the answer as it arrives. Leaving the loop ends the request. */
  async *bytes(call: Call): AsyncGenerator<Buffer, void> {
    const limit = this.#limit(call);
    try {
      yield* await this.#start(call, limit);
    } catch (error) {
      limit.signal.throwIfAborted();
      throw error;
    } finally {
      limit.release();
    }
  }

  /** @internal Resolves once the cluster has accepted it. The caller must close it, and listen for its errors. */
  async openWebSocket(call: Call, protocol: string): Promise<WebSocket> {
    const { WebSocket } = await import('ws');
    const { url, options } = this.#target(call, await this.#credentials.current());
    const socket = new WebSocket(url, protocol, { ...options, handshakeTimeout: call.timeoutMs });
    await once(socket, 'open');
    return socket;
  }

  /** Fails the calls in progress and all later ones. */
  close(reason = new Error('the cluster client is closed')): void {
    this.#closing.abort(reason);
    this.#agent.destroy();
  }

  // On Node 20, AbortSignal.any() leaves an entry on a long-lived signal for each call.
  #limit({ timeoutMs, signal }: Call): Limit {
    const controller = new AbortController();
    const sources = signal ? [this.#closing.signal, signal] : [this.#closing.signal];
    for (const source of sources) source.throwIfAborted();
    const listeners = sources.map((source) => onAbort(source, () => controller.abort(source.reason)));
    const timer = setTimeout(
      () => {
        if (limit.refusal === undefined) this.#dropIdleConnections();
        controller.abort(limit.refusal ?? new TimeoutError(timeoutMs));
      },
      Math.min(timeoutMs, MAX_TIMER_MS),
    );
    const release = () => {
      clearTimeout(timer);
      for (const remove of listeners) remove();
    };
    const limit: Limit = { signal: controller.signal, release };
    return limit;
  }

  /** What silenced one connection has likely silenced them all, and each would cost a later call its whole time. */
  #dropIdleConnections(): void {
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }

  /** With Retry-After the server itself asks for the call again, so that goes for a write too. */
  async #start(call: Call, limit: Limit): Promise<IncomingMessage> {
    const { signal } = limit;
    for (let retriesLeft = call.maxRetries ?? DEFAULT_MAX_RETRIES; ; retriesLeft--) {
      try {
        return await this.#attempt(call, signal);
      } catch (error) {
        if (retriesLeft <= 0 || !asksForRetry(error)) throw error;
        limit.refusal = error;
        await sleep(askedDelayMs(error), undefined, { signal });
        limit.refusal = undefined;
      }
    }
  }

  async #attempt(call: Call, signal: AbortSignal): Promise<IncomingMessage> {
    const credentials = await abortable(this.#credentials.current(), signal);
    // A request that is still waiting for a connection does not report its own abort until it gets one.
    const response = await abortable(this.#request(call, credentials, signal), signal);
    const { onWarning } = this.#config;
    if (onWarning) for (const warning of warningsOf(response)) onWarning(warning);
    const code = response.statusCode ?? 0;
    if (code >= 200 && code < 300) return response;
    if (code === 401) this.#credentials.markStale();
    const status = jsonOrText(await readText(response, MAX_ANSWER_BYTES));
    throw new ApiError(code, status, response.headers['retry-after']);
  }

  #request(call: Call, credentials: Credentials, signal: AbortSignal): Promise<IncomingMessage> {
    const { url, options } = this.#target(call, credentials);
    const body = call.body && (Buffer.isBuffer(call.body) ? call.body : Buffer.from(JSON.stringify(call.body)));
    // Node states no length for the body of a DELETE by itself.
    const headers = {
      ...options.headers,
      ...(body && { 'content-type': contentTypeOf(call), 'content-length': body.length }),
    };
    const open = isPlain(this.#config) ? plainRequest : request;
    return new Promise((resolve, reject) => {
      open(url, { ...options, method: call.method, headers, signal }, resolve)
        .on('error', reject)
        .end(body);
    });
  }

  #target(call: Call, { token, auth, ...tls }: Credentials) {
    if (isPlain(this.#config) && (token || auth)) throw new Error('credentials are sent only to an https:// server');
    const { server, serverName: servername, skipTlsVerify, proxy } = this.#config;
    const url = new URL(server);
    url.pathname = server.pathname.replace(/\/$/, '') + call.path;
    url.search = new URLSearchParams(call.query).toString();
    const headers = {
      accept: call.accept ?? 'application/json',
      ...callerHeaders(this.#config),
      ...(token ? { authorization: `Bearer ${token}` } : {}),
    };
    return {
      url,
      options: { ...tls, agent: this.#agent, proxy, servername, rejectUnauthorized: !skipTlsVerify, headers, auth },
    };
  }
}

const isPlain = ({ server }: ClusterConfig): boolean => server.protocol === 'http:';

const asksForRetry = (error: unknown): error is ApiError =>
  error instanceof ApiError && (error.code === 429 || error.code >= 500) && error.retryAfterSeconds !== undefined;

const contentTypeOf = ({ method, contentType }: Call): string =>
  contentType ?? (method === 'PATCH' ? 'application/merge-patch+json' : 'application/json');

export function callerHeaders({
  userAgent,
  impersonate,
}: Pick<ClusterConfig, 'userAgent' | 'impersonate'>): OutgoingHttpHeaders {
  // Node sends a header's characters as Latin-1, and Kubernetes reads UTF-8.
  const utf8 = (text: string) => Buffer.from(text).toString('latin1');
  return {
    ...(userAgent ? { 'user-agent': userAgent } : {}),
    ...(impersonate ? { 'impersonate-user': utf8(impersonate.user) } : {}),
    ...(impersonate?.uid ? { 'impersonate-uid': utf8(impersonate.uid) } : {}),
    ...(impersonate?.groups?.length ? { 'impersonate-group': impersonate.groups.map(utf8) } : {}),
  };
}

function warningsOf({ headers: { warning = '' } }: IncomingMessage): string[] {
  const quoted = Buffer.from(warning, 'latin1')
    .toString()
    .matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g);
  return Array.from(quoted, ([, text = '']) => text.replace(/\\(.)/g, '$1'));
}

function parseAnswer(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's message quotes the text, which may be a Secret.
    throw new SyntaxError('the cluster sent invalid JSON');
  }
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
