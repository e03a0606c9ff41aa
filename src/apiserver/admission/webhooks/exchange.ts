import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { TlsRequestOptions } from '../../../client/connection/tls-agent.js';
import { valueAt } from '../../../machinery/json.js';
import { OwnFailure } from './own-failure.js';

/** The headers of a webhook's reply, as in kube-apiserver. */
const MAX_HEADER_BYTES = 10 << 20;
/** Go takes bare line feeds, and a length beside chunks. Only this server reads the reply, so nothing can be smuggled. */
const PARSER = { maxHeaderSize: MAX_HEADER_BYTES, insecureHTTPParser: true };

export interface Reply {
  readonly code: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

/** Sends one request, and resolves once the reply begins. */
export const send = (url: URL, options: TlsRequestOptions, body: Buffer | undefined): Promise<IncomingMessage> =>
  new Promise((resolve, reject) => {
    const outgoing = request(url, { ...options, ...PARSER }, resolve);
    let isAnswered = false;
    outgoing.once('response', () => (isAnswered = true));
    outgoing.on('error', (error) => {
      // The server closed an idle connection just as it was taken. Each such try uses one up, so the tries end.
      const code = valueAt(error, ['code']);
      const wasStale = outgoing.reusedSocket && !isAnswered && (code === 'ECONNRESET' || code === 'EPIPE');
      if (wasStale) resolve(send(url, options, body));
      else reject(error);
    });
    outgoing.end(body);
  });

export async function readReply(response: IncomingMessage, maxBytes: number): Promise<Reply> {
  const { statusCode: code = 0, headers } = response;
  const isPacked = headers['content-encoding']?.toLowerCase() === 'gzip' && headers['content-length'] !== '0';
  // An error reaches the reader through the last stream.
  const chunks = isPacked ? pipeline(response, createGunzip(), () => undefined) : response;
  return { code, headers, body: await readBody(chunks, maxBytes) };
}

export async function readBody(body: AsyncIterable<Buffer>, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new OwnFailure(`the reply has more than ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
