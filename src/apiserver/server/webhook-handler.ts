import { ValueBudget } from '../../machinery/codec/value-budget.js';
import {
  badRequest,
  internalError,
  methodNotAllowed,
  StatusError,
  tooLarge,
  tooManyRequests,
  unauthorized,
} from '../../machinery/errors/status.js';
import { DEFAULT_MAX_OBJECT_BYTES } from '../../machinery/object-size.js';
import { Semaphore } from '../../machinery/semaphore.js';
import { atOnce } from '../../machinery/steps.js';
import type { UserInfo } from '../../machinery/user-info.js';
import { connectionOf } from '../auth/delegation.js';
import type { Exchange, Filter } from '../endpoints/exchange.js';
import { type HealthCheck, healthPaths, isHealthPath } from '../endpoints/health.js';
import { withUpload } from '../endpoints/request/upload.js';
import { sendBody } from '../endpoints/response/body-writer.js';
import { logRequests } from '../logging/request-log.js';
import type { ReviewMetrics } from '../metrics/review-metrics.js';
import type { ServerContext } from '../registry/server-context.js';
import { WriteMemory } from '../registry/write/write-memory.js';
import { answerAccessReview, answerTokenReview } from '../webhooks/access-reviews.js';
import { answerAdmission } from '../webhooks/admission-review.js';
import { FAILED, isAdmission, type Answer, type Webhook } from '../webhooks/webhook.js';
import { limitTime } from './filters/limit-time.js';
import type { Hide } from './flag-values.js';
import { trackInFlight, type RequestsInFlight } from './filters/track-in-flight.js';
import { REQUEST_LOG_VERBOSITY, requestInfo } from './handler.js';
import type { RequestHandler } from './listener/connection.js';
import type { FrontProxyTrust } from './listener/connections.js';
import type { ServerOptions } from './options.js';
import { routeRequests } from './router.js';

/** The longest that kube-apiserver waits for a webhook. */
export const MAX_REVIEW_MS = 30_000;
/** What a review may hold besides the new object and the old one: the user, with every group. */
const REVIEW_OVERHEAD_BYTES = 1024 * 1024;

const KUBE_APISERVER: UserInfo = { username: 'kube-apiserver', groups: [], extra: {} };
const STRANGER: UserInfo = { username: 'system:anonymous', groups: [], extra: {} };

interface Dependencies {
  readonly options: Pick<ServerOptions, 'maxObjectBytes' | 'maxMutatingRequestsInflight' | 'verbosity'>;
  readonly context: ServerContext;
  /** Tells kube-apiserver by its client certificate. It cannot be asked: it is waiting for the answer. */
  readonly trust: FrontProxyTrust;
  readonly metrics: ReviewMetrics;
  readonly requests: RequestsInFlight;
  readonly readiness: readonly HealthCheck[];
  readonly hide: Hide;
}

/** Everything between the listener and the webhooks, which are given by path. */
export function webhookHandler(webhooks: ReadonlyMap<string, Webhook>, deps: Dependencies): RequestHandler {
  const { options, context, trust, metrics } = deps;
  const { log } = context;
  const seats = new Semaphore(options.maxMutatingRequestsInflight || Infinity);
  const onTerminated = metrics.requests.terminated.bind(metrics.requests);
  const identifyCaller: Filter = (exchange) => {
    const connection = connectionOf(exchange.request);
    exchange.user = connection && trust.isFrontProxy(connection) ? KUBE_APISERVER : STRANGER;
  };
  // kube-apiserver needs no seat, so that strangers' requests cannot crowd its reviews out.
  const limitStrangers: Filter = (exchange) => {
    if (exchange.user !== STRANGER || isHealthPath(exchange.info.path)) return;
    const release = seats.tryAcquire(1);
    if (release === undefined) {
      onTerminated(exchange.info, 429);
      throw tooManyRequests('Too many requests, please try again later.');
    }
    exchange.onClose(release);
  };
  return routeRequests({
    filters: [
      requestInfo(),
      (exchange) => metrics.requests.track(exchange),
      ...(options.verbosity >= REQUEST_LOG_VERBOSITY ? [logRequests(log)] : []),
      trackInFlight(deps.requests),
      limitTime({ maxMs: MAX_REVIEW_MS, onTimeout: onTerminated }),
      identifyCaller,
      limitStrangers,
    ],
    endpoints: [reviewEndpoint(webhooks, deps)],
    paths: healthPaths(deps.readiness).set('/metrics', metrics.handler),
    hide: deps.hide,
    log,
  });
}

function reviewEndpoint(webhooks: ReadonlyMap<string, Webhook>, { options, context, metrics }: Dependencies): Filter {
  const maxBytes = 2 * (options.maxObjectBytes ?? DEFAULT_MAX_OBJECT_BYTES) + REVIEW_OVERHEAD_BYTES;
  const overLimit = () => tooLarge(`limit is ${maxBytes} (twice --max-object-size, and 1 MiB)`);
  const memory = new WriteMemory();

  async function review(exchange: Exchange, webhook: Webhook, body: Buffer): Promise<void> {
    const { signal, info } = exchange;
    const question = parseBody(body);
    const count = metrics.startReview(info.path);
    const answer = await answerBy(webhook, question, { ...context, signal }).catch((err: unknown) => {
      count('error');
      if (err instanceof StatusError) throw err;
      if (!signal.aborted) context.log.error({ err, webhook: info.path }, 'a webhook failed');
      throw internalError(FAILED);
    });
    count(answer.outcome);
    await sendBody(exchange, 200, 'application/json', Buffer.from(JSON.stringify(answer.review)));
  }

  return (exchange) => {
    const { info, user } = exchange;
    const webhook = webhooks.get(info.path);
    if (webhook === undefined) return undefined;
    // kube-apiserver shows admission webhooks no credentials, unless an admin has configured some.
    if (!isAdmission(webhook) && user !== KUBE_APISERVER) throw unauthorized();
    if (info.verb !== 'post') throw methodNotAllowed();
    return withUpload(exchange, { maxBytes, overLimit, memory }, (body) =>
      memory.forWork(body.length, exchange, () => review(exchange, webhook, body)),
    );
  };
}

function answerBy(
  webhook: Webhook,
  review: unknown,
  context: ServerContext & { signal: AbortSignal },
): Promise<Answer> {
  if (isAdmission(webhook)) return answerAdmission(webhook, review, context);
  if (webhook.type === 'authentication') return answerTokenReview(webhook, review, context);
  return answerAccessReview(webhook, review, context);
}

/** Unlike the server's own parser, it takes integers of any size: the object is not this server's to refuse. */
function parseBody(body: Buffer): unknown {
  const budget = ValueBudget.for(body);
  if (budget) atOnce(budget.spendOnJson(body));
  try {
    return JSON.parse(body.toString());
  } catch {
    // The parser's message quotes the text, which may hold a token.
    throw badRequest('cannot read the review: it is not JSON');
  }
}
