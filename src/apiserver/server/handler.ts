import { serviceUnavailable } from '../../machinery/errors/status.js';
import type { Logger } from '../../machinery/logger.js';
import { parseRequestInfo, queryFlag, type ResourceRequestInfo } from '../../machinery/request-info.js';
import { admissionChain } from '../admission/chain.js';
import { audit, auditingFailures, auditPanic } from '../audit/filters.js';
import type { Auditor } from '../audit/open-auditor.js';
import type { Authenticator } from '../auth/authenticator.js';
import { type Authorizer, requireAccess } from '../auth/authorizer.js';
import { authenticate, authorize } from '../auth/filters.js';
import { impersonate } from '../auth/impersonate.js';
import { catalogOf, type ServedGroup } from '../endpoints/catalog.js';
import { discoveryPaths } from '../endpoints/discovery.js';
import type { Filter } from '../endpoints/exchange.js';
import { type HealthCheck, healthPaths } from '../endpoints/health.js';
import type { OpenWatches } from '../endpoints/open-watches.js';
import { openApiPaths } from '../endpoints/openapi/paths.js';
import { resourceEndpoints } from '../endpoints/resource-endpoints.js';
import { fixedDocument, type PathHandler } from '../endpoints/response/fixed-document.js';
import { EncodingCache } from '../endpoints/response/view.js';
import { setAsideEndpoints } from '../endpoints/set-aside-endpoints.js';
import type { EndpointServices } from '../endpoints/verbs/resource-request.js';
import type { Fairness } from '../fairness/fairness.js';
import type { Classify } from '../fairness/flows.js';
import { logRequests } from '../logging/request-log.js';
import type { Metrics } from '../metrics/metrics.js';
import type { Moves } from '../move/moves.js';
import type { NamespaceGuard } from '../registry/namespaces/namespace-guard.js';
import { serveResources } from '../registry/serve-resources.js';
import type { ServerContext } from '../registry/server-context.js';
import type { ServedResource } from '../registry/verbs.js';
import type { Converter } from '../registry/versions/converter.js';
import { WriteMemory } from '../registry/write/write-memory.js';
import type { Store } from '../storage/store.js';
import type { Tracer } from '../tracing/tracer.js';
import { type ApiDefinition, versionInfo } from './api-definition.js';
import { cacheControl } from './filters/cache-control.js';
import { cors } from './filters/cors.js';
import { limitTime } from './filters/limit-time.js';
import { reportCounts } from './filters/report-counts.js';
import { type RequestsInFlight, trackInFlight } from './filters/track-in-flight.js';
import type { Hide } from './flag-values.js';
import type { RequestHandler } from './listener/connection.js';
import type { ServerOptions } from './options.js';
import { routeRequests } from './router.js';

export const REQUEST_LOG_VERBOSITY = 3;

export interface HandlerDependencies {
  readonly options: Pick<ServerOptions, 'requestTimeoutMs' | 'maxObjectBytes' | 'corsAllowedOrigins' | 'verbosity'>;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly tracer?: Tracer | undefined;
  readonly requests: RequestsInFlight;
  readonly fairness: Fairness;
  /** By default each user is a flow. */
  readonly classify?: Classify | undefined;
  readonly authenticator: Authenticator;
  readonly auditor: Auditor;
  readonly authorizer: Authorizer;
  readonly store: Store;
  readonly converter: Converter;
  /** Why this server must not serve from its store, if so. */
  readonly storeProblem: () => string | undefined;
  readonly namespaceGuard?: NamespaceGuard | undefined;
  readonly moves?: Pick<Moves, 'gate' | 'fence' | 'endpoints'> | undefined;
  /** Hears of each namespace in which objects may have come or gone. */
  readonly recount?: ((namespace: string) => void) | undefined;
  readonly watches: OpenWatches;
  readonly readiness: readonly HealthCheck[];
  /** Serves `/logs`, if that is switched on. */
  readonly recent: PathHandler | undefined;
  readonly hostEndpoints?: readonly Filter[];
  /** For the API's own code. */
  readonly context: ServerContext;
  readonly hide?: Hide;
  readonly now: () => Date;
}

/** Everything between the listener and the store. It opens nothing, so it has nothing to close. */
export function apiHandler(
  api: ApiDefinition,
  deps: HandlerDependencies,
): { handle: RequestHandler; served: ServedResource[] } {
  const { store, converter, watches, now, log, metrics, namespaceGuard: guard } = deps;
  const { resources } = api;
  const plugins = (api.admission ?? []).map((plugin) => metrics.measurePlugin(plugin));
  const admission = admissionChain(plugins.map((plugin) => deps.tracer?.plugin(plugin) ?? plugin));
  const memory = new WriteMemory();
  const { maxObjectBytes } = deps.options;
  const served = serveResources({
    resources,
    store,
    converter,
    admission,
    memory,
    maxObjectBytes,
    now,
    namespaceGuard: guard,
    fence: deps.moves?.fence,
    context: deps.context,
  });
  const catalog = catalogOf(served);
  const shared: Pick<EndpointServices, 'now' | 'requireAccess'> = {
    now,
    requireAccess: (question) => requireAccess(deps.authorizer, question),
  };
  const handle = routeRequests({
    filters: handlerChain(served, deps),
    endpoints: [
      ...(deps.hostEndpoints ?? []),
      ...(deps.moves ? [deps.moves.endpoints] : []),
      ...(guard ? [setAsideEndpoints({ ...shared, resources, store, converter, guard })] : []),
      resourceEndpoints(catalog, {
        ...shared,
        encodings: new EncodingCache(),
        memory,
        watches,
        log,
      }),
    ],
    paths: fixedPaths(api, catalog, deps),
    onError: auditPanic,
    hide: deps.hide,
    log,
  });
  return { handle, served };
}

/** What every request passes through before its endpoint, in running order. */
function handlerChain(resources: readonly ServedResource[], deps: HandlerDependencies): Filter[] {
  const { options, log, metrics, tracer, auditor, authorizer } = deps;
  const traced = (name: string, filter: Filter) => tracer?.filter(name, filter) ?? filter;
  const [onTimeout, onRejection] = [metrics.terminated.bind(metrics), metrics.rejected.bind(metrics)];
  return [
    cacheControl,
    requestInfo(resources),
    (exchange) => metrics.track(exchange),
    ...(tracer ? [tracer.startRequest] : []),
    ...(options.verbosity >= REQUEST_LOG_VERBOSITY ? [logRequests(log)] : []),
    trackInFlight(deps.requests),
    limitTime({ maxMs: options.requestTimeoutMs, onTimeout }),
    cors(options.corsAllowedOrigins),
    traced('authentication', auditingFailures(auditor, authenticate(deps.authenticator))),
    audit(auditor, () => metrics.auditRejection()),
    impersonate({ authorizer, onAttempt: metrics.impersonationAttempted }),
    deps.fairness.filter(onRejection, deps.classify),
    traced('authorization', authorize(authorizer)),
    requireRecordedStore(deps.storeProblem),
    ...(deps.moves ? [deps.moves.gate] : []),
    ...(deps.namespaceGuard ? [guardNamespace(deps.namespaceGuard)] : []),
    ...(deps.recount ? [reportCounts(deps.recount)] : []),
  ];
}

function fixedPaths(api: ApiDefinition, catalog: readonly ServedGroup[], deps: HandlerDependencies) {
  const paths = new Map([
    ...discoveryPaths(catalog),
    ...openApiPaths(catalog, { title: api.name, version: api.version }),
    ...healthPaths(deps.readiness),
    ['/version', fixedDocument(versionInfo(api)).send],
    ['/metrics', deps.metrics.handler],
  ]);
  if (deps.recent) paths.set('/logs', deps.recent);
  return paths.set('/', fixedDocument({ paths: [...paths.keys()].sort() }).send);
}

/** Reads the method and the URL once, so that what is authorized is what is served. */
export function requestInfo(resources: readonly ServedResource[] = []): Filter {
  const servesCoreGroup = resources.some(({ kind }) => kind.group === '');
  return (exchange) => {
    const { method = '', url = '' } = exchange.request;
    const info = parseRequestInfo(method, url, servesCoreGroup);
    exchange.info = info.kind === 'resource' && follows(info, resources) ? { ...info, follows: true } : info;
  };
}

/** Only where the parameter is declared, or it would take any request past the limits on time and load. */
function follows(info: ResourceRequestInfo, resources: readonly ServedResource[]): boolean {
  if (info.verb !== 'get' || info.subresource === '' || !queryFlag(info.query, 'follow')) return false;
  const resource = resources.find(({ kind }) => kind.group === info.group && kind.plural === info.resource);
  return resource?.subresources.get(info.subresource)?.stream?.parameters.follow?.type === 'boolean';
}

/** On the wrong store, objects get 503 and never 404: the garbage collector would act on that. Discovery goes on. */
const requireRecordedStore =
  (storeProblem: () => string | undefined): Filter =>
  ({ info }) => {
    const problem = info.kind === 'resource' ? storeProblem() : undefined;
    if (problem !== undefined) throw serviceUnavailable(problem);
  };

/** Holds a request back until what a deleted namespace of the same name left behind has been set aside. */
const guardNamespace =
  (guard: NamespaceGuard): Filter =>
  ({ info, signal }) => {
    if (info.kind !== 'resource') return undefined;
    if (info.namespace !== '') return guard.enter(info.namespace, signal);
    if (!guard.hasSwept)
      throw serviceUnavailable("the store has not been checked against the cluster's namespaces yet");
    return undefined;
  };
