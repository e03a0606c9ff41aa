import assert from 'node:assert';
import { openAuditor } from '../../src/apiserver/audit/open-auditor.js';
import { Trust } from '../../src/apiserver/auth/trust.js';
import { OpenWatches } from '../../src/apiserver/endpoints/open-watches.js';
import { NamespaceGuard } from '../../src/apiserver/registry/namespaces/namespace-guard.js';
import { startReaper } from '../../src/apiserver/registry/stored/reaper.js';
import { storeCodec } from '../../src/apiserver/registry/stored/store-codec.js';
import { namespacedStoredKinds } from '../../src/apiserver/registry/stored/stored-kinds.js';
import { Converter } from '../../src/apiserver/registry/versions/converter.js';
import { RequestsInFlight } from '../../src/apiserver/server/filters/track-in-flight.js';
import { apiHandler } from '../../src/apiserver/server/handler.js';
import { listen } from '../../src/apiserver/server/listener/listen.js';
import { DEFAULT_OPTIONS } from '../../src/apiserver/server/options.js';
import { fairnessAndMetrics } from '../../src/apiserver/server/server.js';
import { MemoryBackend } from '../../src/apiserver/storage/backends/memory.js';
import { Store } from '../../src/apiserver/storage/store.js';
import { silentLogger } from '../../src/machinery/logger.js';
import { eventually } from '../../src/testing/control-plane/eventually.js';
import { libraryApi } from '../fixtures/library-api.js';
import { loopback } from './certificates.js';
import { httpClient } from './http-client.js';

export { PROTOCOLS } from './http-client.js';

/** What the clock says, unless a test brings its own. */
export const NOW = '2030-01-02T03:04:05Z';

const LETS_ANYONE_IN = {
  authenticator: { authenticate: () => ({ username: 'tester', groups: ['system:authenticated'], extra: {} }) },
  authorizer: { authorize: () => ({ kind: 'allow' }) },
};

/**
 * Serves an API in this process, with no cluster, and returns a client of it (see `httpClient`). `limits` are the
 * Store's, `flags` are ServerOptions, and `namespaces` stands for a cluster's. Any other option replaces that dependency of `apiHandler`: `now`, `authorizer`, `readiness` and so on.
 */
export async function startApiServer(options = {}) {
  const {
    api = libraryApi,
    backend = new MemoryBackend(),
    limits,
    encryption,
    protocol,
    flags,
    namespaces,
    ...overrides
  } = options;
  const loggedErrors = [];
  const log = { ...silentLogger, error: (fields, message) => loggedErrors.push({ ...fields, message }) };
  const store = await Store.open({ backend, codec: storeCodec(api.resources), encryption, log, limits });
  const watches = new OpenWatches();
  const now = () => new Date(NOW);
  const serverOptions = { ...DEFAULT_OPTIONS, ...flags };
  const { fairness, metrics } = fairnessAndMetrics(api, serverOptions, store);
  const auditor = await openAuditor(serverOptions, {
    kinds: api.resources.map(({ kind }) => kind),
    log,
    onEvent() {},
    onError: (backend) => metrics.auditError(backend),
  });
  const requests = new RequestsInFlight();
  const converter = new Converter();
  const parts = {
    options: serverOptions,
    store,
    converter,
    watches,
    fairness,
    metrics,
    auditor,
    requests,
    readiness: [],
    context: { log },
    log,
    now,
  };
  const kinds = namespacedStoredKinds(api.resources);
  const namespaceGuard = namespaces && new NamespaceGuard({ store, kinds, namespaces, log, mayWrite: () => true });
  if (namespaceGuard) await eventually(() => assert(namespaceGuard.hasSwept));
  const { handle, served } = apiHandler(api, {
    ...LETS_ANYONE_IN,
    ...parts,
    namespaceGuard,
    storeProblem: () => undefined,
    ...overrides,
  });
  const reaper = startReaper({ ...parts, resources: served, mayWrite: () => true, ...overrides });
  const listener = await listen({
    bindAddress: '127.0.0.1',
    port: 0,
    certificate: loopback,
    trust: new Trust(),
    log,
    handle,
  });
  const client = httpClient(listener.port, protocol);
  return {
    ...client,
    port: listener.port,
    store,
    watches,
    seats: fairness.seats,
    requests,
    loggedErrors,
    async close() {
      client.close();
      await listener.close();
      await auditor.close();
      metrics.close();
      await reaper.close();
      await namespaceGuard?.close();
      await store.close();
    },
  };
}

/** Gives a `startApiServer` whose servers are closed after each test. */
export function useApiServers() {
  const servers = [];
  afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));
  return async (options = {}) => {
    const server = await startApiServer(options);
    servers.push(server);
    return server;
  };
}
