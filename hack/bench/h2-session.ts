import { once } from 'node:events';
import { connect, type ClientHttp2Session, type ClientHttp2Stream } from 'node:http2';
import type { Request } from './h2-client.js';

/** A server on loopback, and the user who calls it. */
export interface Caller {
  readonly port: number;
  readonly ca: string;
  readonly token: string;
}

/** A connection by node:http2. It costs more CPU than `H2Client`, but shows headers, and can cancel or stall a stream. */
export class H2Session {
  readonly #caller: Caller;
  #session: ClientHttp2Session | undefined;

  constructor(caller: Caller) {
    this.#caller = caller;
  }

  /** Connects again if it must. The stream ends with `close`, and its errors need no listener. */
  send(request: Request, signal?: AbortSignal): ClientHttp2Stream {
    const { method = 'GET', path, headers, body } = request;
    const content = body !== undefined && {
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(body),
    };
    const authorization = `Bearer ${this.#caller.token}`;
    const all = { ':method': method, ':path': path, 'user-agent': 'bench', authorization, ...content, ...headers };
    const stream = this.#connected().request(all, { signal });
    if (body !== undefined) stream.end(body);
    return stream.on('error', () => undefined);
  }

  close(): void {
    this.#session?.destroy();
  }

  #connected(): ClientHttp2Session {
    if (this.#session && !this.#session.closed && !this.#session.destroyed) return this.#session;
    const { port, ca } = this.#caller;
    // Node's own limits would refuse streams and long queries that the server should get to see.
    const options = { ca, maxSessionMemory: 100_000, maxSendHeaderBlockLength: 1 << 20 };
    return (this.#session = connect(`https://127.0.0.1:${port}`, options).on('error', () => undefined));
  }
}

/** The status and the Retry-After of a reply. Rejects if the stream ends without one. */
export function headOf(stream: ClientHttp2Stream): Promise<{ status: number; retryAfter: string | undefined }> {
  return new Promise((resolve, reject) => {
    stream.once('response', (headers) =>
      resolve({ status: headers[':status'] ?? 0, retryAfter: headers['retry-after'] }),
    );
    stream.once('error', reject).once('close', () => reject(new Error(`reset with code ${stream.rstCode}`)));
  });
}

/** Reads a reply to its end, and gives its first chunk or two. Rejects if it is cut short. */
export async function startOf(stream: ClientHttp2Stream, bytes = 4096): Promise<string> {
  let text = '';
  stream.on('data', (chunk: Buffer) => {
    if (text.length < bytes) text += chunk.toString('latin1', 0, bytes);
  });
  if (!stream.destroyed) await Promise.race([once(stream, 'end'), once(stream, 'close')]);
  if (stream.rstCode) throw new Error(`reset with code ${stream.rstCode}`);
  return text;
}
