import { setTimeout as sleep } from 'node:timers/promises';
import type { ClusterClient } from '../../client/cluster-client.js';
import type { Logger } from '../../machinery/logger.js';
import type { Kind } from '../../machinery/scheme/kind.js';
import { QuotaUsage } from '../admission/plugins/quota-usage.js';
import { openAuditor } from '../audit/open-auditor.js';
import type { ServingCertificate } from '../certificates/files.js';
import type { CertificateSource } from '../certificates/source.js';
import { absentCluster } from '../cluster/connect.js';
import { endWatchesWhile, OpenWatches } from '../endpoints/open-watches.js';
import { Fairness } from '../fairness/fairness.js';
import type { ServerLog } from '../logging/server-log.js';
import { Metrics } from '../metrics/metrics.js';
import type { MoveContext } from '../move/move.js';
import type { Moves } from '../move/moves.js';
import { NamespaceGuard } from '../registry/namespaces/namespace-guard.js';
import { prefixOf } from '../registry/stored/keys.js';
import { startReaper } from '../registry/stored/reaper.js';
import { namespacedStoredKinds, storedKinds } from '../registry/stored/stored-kinds.js';
import { Converter } from '../registry/versions/converter.js';
import { convertsByWebhook } from '../registry/versions/crd-versions.js';
import type { Store } from '../storage/store.js';
import { type ApiDefinition, versionInfo } from './api-definition.js';
import { Closers } from './closers.js';
import { objectCounter } from './count-objects.js';
import { startDependencies } from './dependencies.js';
import { RequestsInFlight } from './filters/track-in-flight.js';
import { hidingSecrets, readFlags, servingFlags } from './flag-values.js';
import { apiHandler } from './handler.js';
import { availabilityMetric, backupMetrics } from './health-metrics.js';
import { clusterHost } from './hosts/cluster-host.js';
import type { Host, HostSetup } from './hosts/host.js';
import { standaloneHost } from './hosts/standalone-host.js';
import { listen, type Listener, type ListenOptions } from './listener/listen.js';
import { openStore, refuseStranding } from './open-store.js';
import type { ServerOptions } from './options.js';
import { PeerCheck } from './peer-check.js';
import { keepStoreCurrent } from './store-upkeep.js';

/** The aggregator comes back for as long as the Service lists this server, so it is sent away again and again. */
const RETIRE_INTERVAL_MS = 2000;

const STANDS_ALONE = 'it runs with --standalone, or in a test that gave startInProcessServer no `cluster`';

export interface RunningServer {
  readonly port: number;
  /** Turns unready, waits for that to be noticed, drains the connections, and closes the store. */
  close(): Promise<void>;
}

export interface Process extends ServerLog {
  /** Gives up a start that is waiting for the cluster. */
  readonly signal: AbortSignal;
  /** What the API's own code asks in place of the host's cluster. */
  readonly standIn?: ClusterClient | undefined;
  /** By default a cluster's, or with `--standalone` that of a server alone. */
  readonly openHost?: ((setup: HostSetup) => Promise<Host>) | undefined;
}

/** Resolves once the server listens. */
export const startServer = (api: ApiDefinition, options: ServerOptions, within: Process): Promise<RunningServer> =>
  runSteps((closers) => start(api, options, within, closers));

/** `steps` gives the port. If one fails, what was opened before it is closed again. */
export async function runSteps(steps: (closers: Closers) => Promise<number>): Promise<RunningServer> {
  const closers = new Closers();
  try {
    return { port: await steps(closers), close: () => closers.close() };
  } catch (error) {
    await closers.close();
    throw error;
  }
}

/** The server stops by the same steps, from the last to the first. */
async function start(
  api: ApiDefinition,
  options: ServerOptions,
  { log, recent, signal, standIn, openHost = options.standalone ? standaloneHost : clusterHost }: Process,
  closers: Closers,
): Promise<number> {
  const flag = readFlags(api.name, servingFlags(api), options.flags);
  const host = await openHost({ api, options, log, signal, closers });
  const { certificates } = host;
  const client = standIn ?? host.cluster?.client ?? (await absentCluster(STANDS_ALONE));
  const own = await startDependencies(api.dependencies ?? [], { cluster: client, flag, log, signal, closers });

  let keepsLog = (): boolean => true;
  const tracer = await openTracer(api, options, log, closers);
  const opened = await openStore(api, options, { log, closers, keepsLog: () => keepsLog(), trace: tracer?.step });
  const { store, backend, keys } = opened;
  // A store that takes no writes can still be read. It logs the cause, and retries.
  await store.jumpAhead().catch(() => undefined);
  await refuseStranding({ store, backend, encryption: keys.current, kinds: storedKinds(api.resources), log, signal });
  const watches = new OpenWatches();
  const recorded = closers.add(host.guardStore({ store, backend }));
  keepsLog = recorded.needsLog;
  closers.add(endWatchesWhile(watches, () => store.isCutOff || recorded.problem() !== undefined));

  const { resources } = api;
  const kinds = resources.map(({ kind }) => kind);
  const now = () => new Date();
  const upkeep = { store, log, mayWrite: () => recorded.problem() === undefined };
  closers.add(keepStoreCurrent({ ...upkeep, keys, kinds: storedKinds(resources) }));

  const { fairness, metrics } = fairnessAndMetrics(api, options, store);
  closers.add(metrics).add([...opened.metrics, availabilityMetric(store, recorded.problem)]);
  if (host.cluster && options.backupRecord) metrics.add(backupMetrics(host.cluster, options.backupRecord));
  const auditor = closers.add(
    await openAuditor(options, {
      kinds,
      log,
      onEvent: (level) => metrics.auditEvent(level),
      onError: (backend) => metrics.auditError(backend),
    }),
  );
  const access = host.startAccessControl(metrics.admissionObserver);
  const { namespaces } = access;
  const namespaceGuard =
    namespaces && closers.add(new NamespaceGuard({ ...upkeep, kinds: namespacedStoredKinds(resources), namespaces }));

  let isStopping = false;
  const readiness = [
    ...access.readiness,
    ...certificates.readiness,
    ...recorded.readiness,
    ...keys.readiness,
    ...own.readiness,
    ...(namespaceGuard ? [{ name: 'namespaces', passes: () => namespaceGuard.hasSwept }] : []),
    { name: 'shutdown', passes: () => !isStopping },
  ];
  const { cluster } = host;
  const record = backend.shared ? options.storeRecord : undefined;
  const isReady = () => readiness.every((check) => check.passes());
  const peers = cluster && record && closers.add(new PeerCheck({ cluster, record, store, isReady }));
  if (peers) readiness.push({ name: 'storage', passes: () => !peers.shouldLeave });
  const mover = { ...upkeep, resources, watches, namespaceGuard, maxObjectBytes: options.maxObjectBytes };
  const moves = cluster && (await startMoves({ ...mover, ...cluster, mayWrite: () => upkeep.mayWrite() && isReady() }));
  if (moves) closers.add(moves);

  const webhooks = kinds.some(convertsByWebhook) ? await import('../crd/conversion/webhooks.js') : undefined;
  const converter = new Converter(webhooks && closers.add(new webhooks.WebhookClient(cluster?.client)));
  const { handle, served } = apiHandler(
    { ...api, admission: access.plugins },
    {
      options,
      log,
      recent,
      metrics,
      tracer,
      requests: closers.add(new RequestsInFlight()),
      fairness,
      classify: access.classify,
      authenticator: access.authenticator,
      auditor,
      authorizer: access.authorizer,
      store,
      converter,
      storeProblem: recorded.problem,
      namespaceGuard,
      moves,
      recount: (namespace) => usage?.recount(namespace),
      watches,
      readiness: [...readiness, ...(host.readiness ?? [])],
      hostEndpoints: host.endpoints,
      context: own.context,
      hide: hidingSecrets(servingFlags(api), options.flags),
      now,
    },
  );
  const count = objectCounter({ resources: served, store, storeProblem: recorded.problem, moves });
  const { quotas } = access;
  const usage: QuotaUsage | undefined = cluster && quotas && closers.add(new QuotaUsage({ cluster, quotas, count }));
  const mayReap = (kind: Kind) => upkeep.mayWrite() && moves?.isWritable(kind) !== false;
  closers.add(
    startReaper({
      ...upkeep,
      mayWrite: mayReap,
      resources: served,
      converter,
      now,
      maxObjectBytes: options.maxObjectBytes,
    }),
  );
  const listener = await listenWith(options, { certificates, metrics, trust: access.trust, log, handle });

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
  await host.announce({ port: listener.port, isReady, hasLeft: (group) => moves?.hasLeft(group) === true });
  return listener.port;
}

interface Serving extends Pick<ListenOptions, 'trust' | 'log' | 'handle'> {
  readonly certificates: CertificateSource;
  readonly metrics: Pick<Metrics, 'servingCertificateChanged'>;
}

/** Listens where the options say, with the source's certificate of the moment. */
export async function listenWith(
  options: ServerOptions,
  { certificates, metrics, ...serving }: Serving,
): Promise<Listener> {
  const { bindAddress, securePort: port, tlsMinVersion: minTlsVersion } = options;
  const listener = await listen({ ...serving, bindAddress, port, minTlsVersion, certificate: certificates.current() });
  const serveWith = (certificate: ServingCertificate) => {
    listener.setCertificate(certificate);
    metrics.servingCertificateChanged(certificate.cert);
  };
  serveWith(certificates.current());
  certificates.onChange(serveWith);
  return listener;
}

async function openTracer(
  api: ApiDefinition,
  { tracingConfigFile: file }: ServerOptions,
  log: Logger,
  closers: Closers,
) {
  if (file === undefined) return undefined;
  const { Tracer } = await import('../tracing/tracer.js');
  return closers.add(await Tracer.open(file, api, log));
}

/** A server with no CRD has nothing to move, and does not load the code. */
async function startMoves(server: Omit<MoveContext, 'group'>): Promise<Moves | undefined> {
  if (!server.resources.some(({ kind }) => kind.crd)) return undefined;
  const { Moves } = await import('../move/moves.js');
  return new Moves(server);
}

/** The limits on requests, and the metrics, which report on them and on the store. */
export function fairnessAndMetrics(api: ApiDefinition, options: ServerOptions, store: Store) {
  const fairness = new Fairness(options);
  const metrics = new Metrics({
    kinds: api.resources.map(({ kind }) => kind),
    storedKinds: storedKinds(api.resources),
    subresources: api.resources.flatMap(({ strategy, home }) =>
      Object.keys((home.type === 'computed' ? home.answers : strategy).subresources ?? {}),
    ),
    versionInfo: versionInfo(api),
    objectCount: (kind) => store.count(prefixOf(kind)),
    storageUsage: () => store.usage,
    seats: fairness.seats,
  });
  return { fairness, metrics };
}
