import { admissionChain } from '../admission/chain.js';
import { requireAccess } from '../auth/authorizer.js';
import { catalogOf } from '../endpoints/catalog.js';
import { discoveryPaths } from '../endpoints/discovery/paths.js';
import type { Filter } from '../endpoints/exchange.js';
import { healthPaths, type HealthCheck } from '../endpoints/health.js';
import type { OpenWatches } from '../endpoints/open-watches.js';
import { openApiPaths } from '../endpoints/openapi/paths.js';
import { Pacer } from '../endpoints/pacer.js';
import { pathEndpoints } from '../endpoints/path-endpoints.js';
import { resourceEndpoints } from '../endpoints/resource-endpoints.js';
import { EncodingCache } from '../endpoints/response/encoding-cache.js';
import { fixedDocument, type PathHandler } from '../endpoints/response/fixed-document.js';
import { setAsideEndpoints } from '../endpoints/set-aside-endpoints.js';
import type { EndpointServices } from '../endpoints/verbs/resource-request.js';
import { serveResources } from '../registry/serve-resources.js';
import type { Store } from '../storage/store.js';
import { versionInfo, type ApiDefinition } from './api-definition.js';
import { handlerChain, type ChainDependencies } from './handler-chain.js';
import type { RequestHandler } from './listener/connection.js';
import { routeRequests } from './router.js';

export interface HandlerDependencies extends ChainDependencies {
  readonly store: Store;
  readonly watches: OpenWatches;
  readonly readiness: readonly HealthCheck[];
  /** Serves `/logs`, if that is switched on. */
  readonly recent: PathHandler | undefined;
  readonly hostEndpoints?: readonly Filter[];
  readonly now: () => Date;
}

/** Everything between the listener and the store. It opens nothing, so it has nothing to close. */
export function apiHandler(api: ApiDefinition, deps: HandlerDependencies): RequestHandler {
  const { store, watches, now, log, metrics, namespaceGuard } = deps;
  const admission = admissionChain((api.admission ?? []).map((plugin) => metrics.measurePlugin(plugin)));
  const served = serveResources({ resources: api.resources, store, admission, now, namespaceGuard });
  const catalog = catalogOf(served);
  const paths = new Map([
    ...discoveryPaths(catalog),
    ...openApiPaths(catalog, { title: api.name, version: api.version }),
    ...healthPaths(deps.readiness),
    ['/version', fixedDocument(versionInfo(api)).send],
    ['/metrics', metrics.handler],
  ]);
  if (deps.recent) paths.set('/logs', deps.recent);
  paths.set('/', fixedDocument({ paths: [...paths.keys()].sort() }).send);
  const access: EndpointServices['requireAccess'] = (question) => requireAccess(deps.authorizer, question);
  return routeRequests(handlerChain(served, deps), [
    ...(deps.hostEndpoints ?? []),
    ...(namespaceGuard
      ? [setAsideEndpoints({ resources: api.resources, now, store, guard: namespaceGuard, requireAccess: access })]
      : []),
    resourceEndpoints(catalog, {
      encodings: new EncodingCache(),
      pacer: new Pacer(),
      watches,
      now,
      log,
      requireAccess: access,
    }),
    pathEndpoints(paths),
  ]);
}
