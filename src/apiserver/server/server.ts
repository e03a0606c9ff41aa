import { setTimeout as sleep } from 'node:timers/promises';
import { openAuditor } from '../audit/open-auditor.js';
import type { ServingCertificate } from '../certificates/files.js';
import { OpenWatches } from '../endpoints/open-watches.js';
import type { ServerLog } from '../logging/server-log.js';
import { NamespaceGuard } from '../registry/namespaces/namespace-guard.js';
import { startReaper } from '../registry/stored/reaper.js';
import { rewriteUnserved } from '../registry/stored/rewrite-unserved.js';
import { namespacedStoredKinds, storedKinds } from '../registry/stored/stored-kinds.js';
import type { ApiDefinition } from './api-definition.js';
import { apiHandler } from './api-handler.js';
import { Closers } from './closers.js';
import { endWatchesWhile } from './end-watches.js';
import { RequestsInFlight } from './filters/track-in-flight.js';
import { clusterHost } from './hosts/cluster-host.js';
import { standaloneHost } from './hosts/standalone-host.js';
import { listen } from './listener/listen.js';
import { meteredSeats } from './metered-seats.js';
import { openStore } from './open-store.js';
import type { ServerOptions } from './options.js';
import { PeerCheck } from './peer-check.js';

/** The aggregator comes back for as long as the Service lists this server, so it is sent away again and again. */
const RETIRE_INTERVAL_MS = 2000;

export interface RunningServer {
  readonly port: number;
  /** Turns unready, waits for that to be noticed, drains the connections, and closes the store. */
  close(): Promise<void>;
}

interface Process extends ServerLog {
  /** Gives up a start that is waiting for the cluster. */
  readonly signal: AbortSignal;
}

/** Resolves once the server listens. If a step fails, what was opened before it is closed again. */
export async function startServer(api: ApiDefinition, options: ServerOptions, within: Process): Promise<RunningServer> {
  const closers = new Closers();
  try {
    const port = await start(api, options, within, closers);
    return { port, close: () => closers.close() };
  } catch (error) {
    await closers.close();
    throw error;
  }
}

/** The server stops by the same steps, from the last to the first. */
async function start(
  api: ApiDefinition,
  options: ServerOptions,
  { log, recent, signal }: Process,
  closers: Closers,
): Promise<number> {
  const host = await (options.standalone ? standaloneHost : clusterHost)({ api, options, log, signal, closers });
  const { certificates } = host;

  const { store, backend } = await openStore(api, options, log, closers);
  // A store that takes no writes can still be read. It logs the cause, and retries.
  await store.jumpAhead().catch(() => undefined);
  const watches = new OpenWatches();
  const recorded = closers.add(host.guardStore({ store, backend }));
  closers.add(endWatchesWhile(watches, () => store.isCutOff || recorded.problem() !== undefined));
  const now = () => new Date();
  const mayWrite = () => recorded.problem() === undefined;
  closers.add(startReaper({ store, resources: api.resources, now, log, mayWrite }));
  closers.add(rewriteUnserved({ store, kinds: storedKinds(api.resources), log, mayWrite }));
  const { seats, metrics } = meteredSeats(api, options, store);
  closers.add(metrics);
  const auditor = closers.add(
    await openAuditor(options, {
      log,
      onEvent: (level) => metrics.auditEvent(level),
      onError: () => metrics.auditError(),
    }),
  );

  const { trust, authenticator, authorizer, plugins, namespaces, ...gatekeepers } = host.startGatekeepers(
    metrics.admissionObserver,
  );

  const kinds = namespacedStoredKinds(api.resources);
  const namespaceGuard = namespaces && closers.add(new NamespaceGuard({ store, kinds, namespaces, log, mayWrite }));
  let isStopping = false;
  const readiness = [
    ...gatekeepers.readiness,
    ...certificates.readiness,
    ...recorded.readiness,
    ...(namespaceGuard ? [{ name: 'namespaces', passes: () => namespaceGuard.hasSwept }] : []),
    { name: 'shutdown', passes: () => !isStopping },
  ];
  const { cluster } = host;
  const record = backend.shared ? options.storeRecord : undefined;
  const isReady = () => readiness.every((check) => check.passes());
  const peers = cluster && record && closers.add(new PeerCheck({ cluster, record, store, isReady }));
  if (peers) readiness.push({ name: 'storage', passes: () => !peers.shouldLeave });
  const requests = closers.add(new RequestsInFlight());
  const handle = apiHandler(
    { ...api, admission: plugins },
    {
      options,
      log,
      recent,
      metrics,
      requests,
      seats,
      authenticator,
      auditor,
      authorizer,
      store,
      storeProblem: recorded.problem,
      namespaceGuard,
      watches,
      readiness,
      hostEndpoints: host.endpoints,
      now,
    },
  );

  const listener = await listen({
    bindAddress: options.bindAddress,
    port: options.securePort,
    minTlsVersion: options.tlsMinVersion,
    certificate: certificates.current(),
    trust,
    log,
    handle,
  });
  const serveWith = (certificate: ServingCertificate) => {
    listener.setCertificate(certificate);
    metrics.servingCertificateChanged(certificate.cert);
  };
  serveWith(certificates.current());
  certificates.onChange(serveWith);
  // An open connection outlives its pod's place in the Service, and the aggregator would keep to it.
  const retiring = setInterval(() => {
    if (peers?.shouldLeave || recorded.problem() !== undefined) listener.retireProxies();
  }, RETIRE_INTERVAL_MS);
  closers.add({
    async close() {
      clearInterval(retiring);
      isStopping = true;
      await sleep(options.shutdownDelayMs);
      await listener.close({ endWatches: () => watches.close(), timeoutMs: options.requestTimeoutMs });
    },
  });
  await host.announce(listener.port);
  return listener.port;
}
