import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { LOOPBACK } from './ports.js';

/** Longer than the 60 s after which kube-apiserver itself gives up. */
const REQUEST_TIMEOUT_MS = 70_000;

/** A client certificate, a bearer token, or both. `{}` is anonymous. */
export interface Credentials {
  readonly cert?: string;
  readonly key?: string;
  readonly token?: string;
}

/** What to send, and as whom. */
export interface RequestOptions {
  /** GET, or POST if there is a body. */
  readonly method?: string;
  /** A string or bytes go as they are, anything else as JSON. The default Content-Type is JSON's. */
  readonly body?: unknown;
  /** A list sends one line for each value. */
  readonly headers?: OutgoingHttpHeaders;
  /** The admin, unless given. */
  readonly as?: Credentials;
  readonly signal?: AbortSignal;
}

/** A whole response. */
export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly bytes: Buffer;
  readonly text: string;
  /** The parsed text, if the reply is JSON. */
  readonly body: unknown;
}

/** A reply of one JSON value a line, such as a watch. */
export interface StreamedReply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** The next value; undefined after a clean end. Rejects if the connection breaks. */
  next(): Promise<unknown>;
  close(): void;
}

export interface Endpoint {
  readonly port: number;
  readonly ca: string;
  readonly admin: Credentials;
}

/** Plain HTTP/1.1 requests to a server on loopback. Nothing is retried, and no status is an error. */
export class HttpsClient {
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  get url(): string {
    return `https://${LOOPBACK}:${this.#endpoint.port}`;
  }

  async request(path: string, options: RequestOptions = {}): Promise<Reply> {
    const signal = options.signal ?? AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    const response = await this.#send(path, { ...options, signal });
    const { statusCode = 0, headers } = response;
    const bytes = await buffer(response);
    const text = bytes.toString();
    return { status: statusCode, headers, bytes, text, body: parseOrUndefined(text) };
  }

  /** As `request`, for set-up: anything but a 2xx throws. Gives the body. */
  async requestOk(path: string, options: RequestOptions = {}): Promise<unknown> {
    const { status, text, body } = await this.request(path, options);
    if (status < 200 || status > 299) throw new Error(`${path} answered ${status}: ${text.trim()}`);
    return body;
  }

  /** Resolves as soon as the headers arrive. */
  async stream(path: string, options: RequestOptions = {}): Promise<StreamedReply> {
    const response = await this.#send(path, options);
    const reader = createInterface({ input: response });
    // A break is reported by next(); nobody may be waiting when it comes.
    reader.on('error', () => undefined);
    const lines = reader[Symbol.asyncIterator]();
    return {
      status: response.statusCode ?? 0,
      headers: response.headers,
      async next() {
        const line = await lines.next();
        return line.done ? undefined : (JSON.parse(line.value) as unknown);
      },
      close() {
        reader.close();
        response.destroy();
      },
    };
  }

  #send(path: string, { method, body, headers, as, signal }: RequestOptions): Promise<IncomingMessage> {
    const { port, ca, admin } = this.#endpoint;
    const { cert, key, token } = as ?? admin;
    const payload =
      body === undefined || typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body);
    // A connection of its own cannot be left over from before a restart. It is keep-alive all the same, since a
    // server that refuses a body early and then closes may reset the connection before its answer is read.
    const agent = new Agent({ keepAlive: true, ca, cert, key });
    return new Promise((resolve, reject) => {
      const outgoing = request({
        agent,
        host: LOOPBACK,
        port,
        path,
        signal,
        method: method ?? (payload === undefined ? 'GET' : 'POST'),
        headers: {
          ...(token !== undefined && { authorization: `Bearer ${token}` }),
          ...(payload !== undefined && { 'content-type': 'application/json' }),
          ...(payload !== undefined && { 'content-length': Buffer.byteLength(payload) }),
          ...headers,
        },
      });
      outgoing.on('error', reject).on('response', (response) => resolve(response.on('close', () => agent.destroy())));
      outgoing.end(payload);
    });
  }
}

/** Content-Type is no guide: kube-apiserver labels its OpenAPI index as plain text, and a watch's lines as JSON. */
function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
