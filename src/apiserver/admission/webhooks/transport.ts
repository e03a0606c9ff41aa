import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { Agent, request, type RequestOptions } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { urlToHttpOptions } from 'node:url';
import { abortable, deadline } from '../../../machinery/abort.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { valueAt } from '../../../machinery/json.js';
import type { Webhook } from './configuration.js';
import { dnsNameOf, type ServiceResolver } from './service-resolver.js';

/** Connections to one webhook server. Further calls wait for a free one, within their own time limit. */
const MAX_CONNECTIONS = 256;
const IDLE_CONNECTION_MS = 60_000;
/** How much of a webhook's error page is quoted. Enough to tell what went wrong. */
const MAX_QUOTED_CHARACTERS = 2048;
/** Redirects in one call to a webhook, as in kube-apiserver. */
const MAX_REDIRECTS = 10;
/** Retries after a `Retry-After`, as in kube-apiserver. The webhook's time limit covers all tries together. */
const MAX_RETRIES = 10;

interface Post {
  readonly body: Buffer;
  readonly maxReplyBytes: number;
}

interface Reply {
  readonly code: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
}

/** Posts JSON to webhooks over kept-alive connections. It is HTTP/1.1, so that a Service spreads the calls. */
export class WebhookTransport {
  readonly #services: ServiceResolver;
  // The agent keeps connections apart by their authorities and server name too.
  readonly #agent = new Agent({ keepAlive: true, maxSockets: MAX_CONNECTIONS, timeout: IDLE_CONNECTION_MS });

  constructor(services: ServiceResolver) {
    this.#services = services;
  }

  /** Resolves to the text of a successful reply. */
  async post(webhook: Webhook, post: Post, signal: AbortSignal): Promise<string> {
    const url = urlOf(webhook);
    const limit = deadline(signal, webhook.timeoutSeconds * 1000);
    // Neither a look-up nor a request that waits for a connection notices an abort by itself.
    const reply = await abortable(this.#withRetries(webhook, url, post, limit.signal), limit.signal)
      .catch((cause: unknown) => {
        const why = limit.signal.aborted ? 'context deadline exceeded' : describeFailure(cause);
        throw new Error(`Post "${url.href}": ${why}`, { cause });
      })
      .finally(() => limit.end());
    if (reply.code < 200 || reply.code > 299) throw new Error(describeRefusal(reply));
    return reply.text;
  }

  close(): void {
    this.#agent.destroy();
  }

  async #withRetries(webhook: Webhook, url: URL, post: Post, signal: AbortSignal): Promise<Reply> {
    for (let retries = 0; ; retries++) {
      const reply = await this.#withRedirects(webhook, url, post, signal);
      const seconds = retryAfterSeconds(reply);
      if (seconds === undefined || seconds >= webhook.timeoutSeconds || retries === MAX_RETRIES) return reply;
      await sleep(seconds * 1000, undefined, { signal });
    }
  }

  async #withRedirects(webhook: Webhook, first: URL, post: Post, signal: AbortSignal): Promise<Reply> {
    for (let url = first, redirects = 0; redirects < MAX_REDIRECTS; redirects++) {
      const reply = await this.#exchange(webhook, url, post, signal);
      const { location } = reply.headers;
      // Any other redirect turns the call into a GET, which carries no review.
      if (!location || (reply.code !== 307 && reply.code !== 308)) return reply;
      url = new URL(location, url);
      if (url.protocol !== 'https:') throw new Error('redirected to a URL that is not https://');
    }
    throw new Error(`stopped after ${MAX_REDIRECTS} redirects`);
  }

  async #exchange({ target, caBundle }: Webhook, url: URL, post: Post, signal: AbortSignal): Promise<Reply> {
    const options = {
      method: 'POST',
      agent: this.#agent,
      signal,
      headers: { host: url.host, accept: 'application/json, */*', 'content-type': 'application/json' },
      // Go trusts any certificate in a bundle, be it a root or not.
      ...(caBundle && { ca: caBundle, allowPartialTrustChain: true }),
      ...(target.kind === 'service' && {
        hostname:
          url.hostname === dnsNameOf(target) ? await this.#services.hostOf(target) : urlToHttpOptions(url).hostname,
        // It holds after a redirect too, so the review reaches only those who have the Service's certificate.
        servername: dnsNameOf(target),
      }),
    };
    return readReply(await send(url, options, post.body), post.maxReplyBytes);
  }
}

function urlOf({ target, timeoutSeconds }: Webhook): URL {
  const url = new URL(target.kind === 'url' ? target.url : `https://${dnsNameOf(target)}:${target.port}`);
  if (target.kind === 'service') url.pathname = target.path;
  url.search = `timeout=${timeoutSeconds}s`;
  return url;
}

const send = (url: URL, options: RequestOptions, body: Buffer): Promise<IncomingMessage> =>
  new Promise((resolve, reject) => {
    const outgoing = request(url, options, resolve);
    let isAnswered = false;
    outgoing.once('response', () => (isAnswered = true));
    outgoing.on('error', (error) => {
      // The server closed an idle connection just as it was taken. Each such try uses one up, so the tries end.
      const wasStale = outgoing.reusedSocket && !isAnswered && valueAt(error, ['code']) === 'ECONNRESET';
      if (wasStale) resolve(send(url, options, body));
      else reject(error);
    });
    outgoing.end(body);
  });

async function readReply(response: IncomingMessage, maxBytes: number): Promise<Reply> {
  const body: AsyncIterable<Buffer> = response;
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new Error(`the reply has more than ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return { code: response.statusCode ?? 0, headers: response.headers, text: Buffer.concat(chunks).toString() };
}

function retryAfterSeconds({ code, headers }: Reply): number | undefined {
  const text = headers['retry-after'] ?? '';
  return (code === 429 || code >= 500) && /^\d+$/.test(text) ? Number(text) : undefined;
}

/** When every address of a name fails, Node's error has no message of its own. */
const describeFailure = (error: unknown): string =>
  error instanceof AggregateError ? error.errors.map(messageOf).join(', ') : messageOf(error);

function describeRefusal({ code, text }: Reply): string {
  if (code === 404) return 'the server could not find the requested resource';
  if (code === 503) return 'the server is currently unable to handle the request';
  if (code < 500) return `the server responded with the status code ${code} but did not return more information`;
  const quoted = JSON.stringify(text.slice(0, MAX_QUOTED_CHARACTERS).trim());
  return `an error on the server (${quoted}) has prevented the request from succeeding`;
}
