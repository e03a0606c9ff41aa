import type { Logger } from '../../machinery/logger.js';
import { audit, auditingFailures, auditingPanics } from '../audit/filters.js';
import type { Auditor } from '../audit/open-auditor.js';
import type { Authenticator } from '../auth/authenticator.js';
import type { Authorizer } from '../auth/authorizer.js';
import type { ErrorHandler, Filter } from '../endpoints/exchange.js';
import { logRequests } from '../logging/request-log.js';
import type { Metrics } from '../metrics/metrics.js';
import type { NamespaceGuard } from '../registry/namespaces/namespace-guard.js';
import type { ServedResource } from '../registry/verbs.js';
import { authenticate } from './filters/authenticate.js';
import { authorize } from './filters/authorize.js';
import { cors } from './filters/cors.js';
import { guardNamespace } from './filters/guard-namespace.js';
import { impersonate } from './filters/impersonate.js';
import { limitInFlight } from './filters/limit-in-flight.js';
import { limitTime } from './filters/limit-time.js';
import { measure } from './filters/measure.js';
import { recoverErrors } from './filters/recover-errors.js';
import { requestInfo } from './filters/request-info.js';
import { requireRecordedStore } from './filters/require-recorded-store.js';
import { trackInFlight, type RequestsInFlight } from './filters/track-in-flight.js';
import type { ServerOptions } from './options.js';
import type { Seats } from './seats.js';

const REQUEST_LOG_VERBOSITY = 3;

export interface ChainDependencies {
  readonly options: Pick<ServerOptions, 'requestTimeoutMs' | 'corsAllowedOrigins' | 'verbosity'>;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly requests: RequestsInFlight;
  readonly seats: { readonly reads: Seats; readonly writes: Seats };
  readonly authenticator: Authenticator;
  readonly auditor: Auditor;
  readonly authorizer: Authorizer;
  readonly storeProblem: () => string | undefined;
  readonly namespaceGuard?: NamespaceGuard | undefined;
}

export interface HandlerChain {
  /** Stands around all that follows. */
  readonly onError: ErrorHandler;
  readonly filters: readonly Filter[];
}

/** What every request passes through before its endpoint, in running order. */
export function handlerChain(
  resources: readonly ServedResource[],
  { options, log, metrics, auditor, authorizer, ...deps }: ChainDependencies,
): HandlerChain {
  const onTerminated = metrics.terminated.bind(metrics);
  return {
    onError: auditingPanics(recoverErrors(log)),
    filters: [
      requestInfo(resources),
      measure(metrics),
      ...(options.verbosity >= REQUEST_LOG_VERBOSITY ? [logRequests(log)] : []),
      trackInFlight(deps.requests),
      limitTime({ maxMs: options.requestTimeoutMs, onTimeout: onTerminated }),
      cors(options.corsAllowedOrigins),
      auditingFailures(auditor, authenticate(deps.authenticator)),
      audit(auditor),
      impersonate(authorizer),
      limitInFlight({ ...deps.seats, onRefusal: onTerminated }),
      authorize(authorizer),
      requireRecordedStore(deps.storeProblem),
      ...(deps.namespaceGuard ? [guardNamespace(deps.namespaceGuard)] : []),
    ],
  };
}
