import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../../client/api-error.js';
import { callerHeaders, type ClusterClient } from '../../../client/cluster-client.js';
import { hostOf, proxyFromEnvironment } from '../../../client/connection/proxy.js';
import { TlsAgent, type TlsRequestOptions } from '../../../client/connection/tls-agent.js';
import { abortable, deadline } from '../../../machinery/abort.js';
import { toJsonBytes } from '../../../machinery/codec/json-text.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import type { WebhookLogins } from '../standard-plugin.js';
import type { Webhook } from './configuration.js';
import { readBody, readReply, send, type Reply } from './exchange.js';
import { isOwnFailure, OwnFailure } from './own-failure.js';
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
/** A webhook here is an aggregated API, behind the cluster's own authentication. */
const CLUSTER_HOST = 'kubernetes.default.svc';
const HEADERS = { accept: 'application/json, */*', 'user-agent': 'kube-apiserver-admission' };

export interface TransportDependencies {
  readonly services: Pick<ServiceResolver, 'routeTo'>;
  readonly cluster: Pick<ClusterClient, 'bytes'>;
  readonly logins: WebhookLogins | undefined;
  /** For `HTTPS_PROXY` and `NO_PROXY`. */
  readonly env: NodeJS.ProcessEnv;
}

/** An admission webhook, or a CRD's conversion webhook. */
type Callee = Pick<Webhook, 'target' | 'caBundle' | 'timeoutSeconds'>;

/** One call, through all its redirects and retries. */
interface Call {
  readonly webhook: Callee;
  readonly url: URL;
  readonly review: object;
  readonly body: Buffer;
  readonly maxReplyBytes: number;
  readonly signal: AbortSignal;
  /** Set while a failure, or the end of the time, would be this server's doing and not the webhook's. */
  ownStep?: string | undefined;
}

/** Posts JSON to webhooks over kept-alive connections. It is HTTP/1.1, so that a Service spreads the calls. */
export class WebhookTransport {
  readonly #deps: TransportDependencies;
  // The agent keeps connections apart by their authorities, client certificate and server name too.
  readonly #agent = new TlsAgent({ keepAlive: true, maxSockets: MAX_CONNECTIONS, timeout: IDLE_CONNECTION_MS });

  constructor(deps: TransportDependencies) {
    this.#deps = deps;
  }

  /** Resolves to the body of a successful reply. `maxReplyBytes` is given the size of the request. */
  async post(
    webhook: Callee,
    review: object,
    maxReplyBytes: (sent: number) => number,
    signal: AbortSignal,
  ): Promise<Buffer> {
    const [url, body] = [urlOf(webhook), toJsonBytes(review)];
    const limit = deadline(signal, webhook.timeoutSeconds * 1000);
    const call: Call = { webhook, url, review, body, maxReplyBytes: maxReplyBytes(body.length), signal: limit.signal };
    const work = url.host === CLUSTER_HOST ? this.#throughCluster(call) : this.#withRetries(call);
    // Neither a look-up nor a request that waits for a connection notices an abort by itself.
    const reply = await abortable(work, limit.signal)
      .catch((cause: unknown) => {
        const why = limit.signal.aborted ? 'context deadline exceeded' : describeFailure(cause);
        if (call.ownStep && !isOwnFailure(cause)) throw new OwnFailure(`Post "${url.href}": ${call.ownStep}: ${why}`);
        throw new Error(`Post "${url.href}": ${why}`, { cause });
      })
      .finally(() => limit.end());
    if (reply.code < 200 || reply.code > 206) throw new Error(describeRefusal(reply));
    return reply.body;
  }

  close(): void {
    this.#agent.destroy();
  }

  async #throughCluster({ url, review, maxReplyBytes, signal }: Call): Promise<Reply> {
    const query = Object.fromEntries(url.searchParams);
    const request = { method: 'POST', path: url.pathname, query, body: review, timeoutMs: Infinity, signal } as const;
    try {
      return { code: 200, headers: {}, body: await readBody(this.#deps.cluster.bytes(request), maxReplyBytes) };
    } catch (error) {
      throw hasCode(error, 401) || hasCode(error, 403) ? new OwnFailure(messageOf(error)) : error;
    }
  }

  async #withRetries(call: Call): Promise<Reply> {
    for (let retries = 0; ; retries++) {
      const reply = await this.#withRedirects(call);
      const seconds = retryAfterSeconds(reply);
      if (seconds === undefined || seconds >= call.webhook.timeoutSeconds || retries === MAX_RETRIES) return reply;
      await sleep(seconds * 1000, undefined, { signal: call.signal });
    }
  }

  async #withRedirects(call: Call): Promise<Reply> {
    let { url } = call;
    let body: Buffer | undefined = call.body;
    for (let redirects = 0; redirects < MAX_REDIRECTS; redirects++) {
      const reply = await this.#exchange(call, url, body);
      const { location } = reply.headers;
      if (!location || ![301, 302, 303, 307, 308].includes(reply.code)) return reply;
      if (reply.code < 307) body = undefined;
      url = new URL(location, url);
      if (url.protocol !== 'https:') throw new OwnFailure('redirected to a URL that is not https://');
    }
    throw new Error(`stopped after ${MAX_REDIRECTS} redirects`);
  }

  async #exchange(call: Call, url: URL, body: Buffer | undefined): Promise<Reply> {
    const { webhook, signal } = call;
    // Credentials are for the host that the admin named, and follow no redirect to another.
    const login = url.host === call.url.host ? this.#deps.logins?.(`${url.hostname}:${url.port || 443}`) : undefined;
    call.ownStep = 'cannot get the credentials for it';
    const { token, auth, cert, key } = (await login?.credentials.current()) ?? {};
    const headers = {
      ...HEADERS,
      ...callerHeaders({ impersonate: login?.impersonate }),
      ...(body && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${token}` }),
      host: url.host,
    };
    const connection = {
      ...(await this.#route(call, url)),
      agent: this.#agent,
      ca: webhook.caBundle || undefined,
      cert,
      key,
    };
    const options = { ...connection, method: body ? 'POST' : 'GET', headers, ...(auth && { auth }), signal };
    const response = await send(url, options, body);
    call.ownStep = undefined;
    if (response.statusCode === 401) login?.credentials.markStale();
    return readReply(response, call.maxReplyBytes);
  }

  async #route(call: Call, url: URL): Promise<TlsRequestOptions> {
    const { target } = call.webhook;
    // It holds after a redirect too, so the review reaches only those who have the Service's certificate.
    const name = target.kind === 'service' && { servername: dnsNameOf(target) };
    if (target.kind === 'url' || url.hostname !== dnsNameOf(target)) {
      call.ownStep = 'cannot choose a proxy';
      const proxy = proxyFromEnvironment(this.#deps.env, url);
      call.ownStep = undefined;
      return { ...name, hostname: hostOf(url), proxy };
    }
    const service = `the Service ${target.namespace}/${target.name}`;
    call.ownStep = `cannot read ${service}`;
    const route = await this.#deps.services.routeTo(target);
    call.ownStep = route.kind === 'guess' ? `this server may not get ${service}, and tried its DNS name` : undefined;
    if (route.kind === 'none') throw new Error(route.why);
    return { ...name, hostname: route.host };
  }
}

function urlOf({ target, timeoutSeconds }: Callee): URL {
  const url = new URL(target.kind === 'url' ? target.url : `https://${dnsNameOf(target)}:${target.port}`);
  // Go's client cleans the path, and so drops a slash at its end.
  url.pathname = posix.resolve('/', target.kind === 'url' ? url.pathname : target.path);
  url.search = `timeout=${timeoutSeconds}s`;
  return url;
}

function retryAfterSeconds({ code, headers }: Reply): number | undefined {
  const text = headers['retry-after'] ?? '';
  return (code === 429 || code >= 500) && /^[+-]?\d+$/.test(text) ? Math.max(0, Number(text)) : undefined;
}

/** When every address of a name fails, Node's error has no message of its own. */
const describeFailure = (error: unknown): string =>
  error instanceof AggregateError ? error.errors.map(messageOf).join(', ') : messageOf(error);

function describeRefusal({ code, body }: Reply): string {
  if (code === 404) return 'the server could not find the requested resource';
  if (code === 503) return 'the server is currently unable to handle the request';
  if (code < 500) return `the server responded with the status code ${code} but did not return more information`;
  const quoted = JSON.stringify(body.toString('utf8', 0, MAX_QUOTED_CHARACTERS).trim());
  return `an error on the server (${quoted}) has prevented the request from succeeding`;
}
