import { setTimeout as sleep } from 'node:timers/promises';
import { choosePlugins, startAdmission } from '../admission/start-admission.js';
import type { Authorizer } from '../auth/authorizer.js';
import { startDelegation } from '../auth/delegation.js';
import { connectToCluster } from '../cluster/connect.js';
import { OpenWatches } from '../endpoints/open-watches.js';
import type { PluginContext } from '../admission/standard-plugin.js';
import { startReaper } from '../registry/store/reaper.js';
import { storedKinds } from '../registry/store/stored-kinds.js';
import type { ApiDefinition } from './api-definition.js';
import { apiHandler } from './api-handler.js';
import { openAuditor } from './audit/open-auditor.js';
import { openCertificateSource } from './certificate-source.js';
import { Closers } from './closers.js';
import { endWatchesWhile } from './end-watches.js';
import { RequestsInFlight } from './filters/track-in-flight.js';
import { keepToRecordedStore } from './keep-to-recorded-store.js';
import { listen } from './listener/listen.js';
import type { ServingCertificate } from './listener/serving-certificate.js';
import type { ServerLog } from './logging/server-log.js';
import { openStore } from './open-store.js';
import type { ServerOptions } from './options.js';
import { meteredSeats } from './metered-seats.js';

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
  const kinds = api.resources.map(({ kind }) => kind);
  const plugins = choosePlugins(api.admission ?? [], options);

  const connect = async (kubeconfig = options.kubeconfig) => closers.add(await connectToCluster(kubeconfig));
  const cluster = { client: await connect(), log };
  const authenticationCluster = await connect(options.authenticationKubeconfig);
  const authorizationCluster = await connect(options.authorizationKubeconfig);

  const certificates = closers.add(await openCertificateSource(options, { cluster, kinds, signal }));

  const { store, backend } = await openStore(storedKinds(api.resources), options, log, closers);
  const watches = new OpenWatches();
  const recorded = closers.add(
    keepToRecordedStore(options, {
      program: api.name,
      cluster,
      backend,
      startEpoch: () => store.startEpoch(),
    }),
  );
  closers.add(endWatchesWhile(watches, () => store.isCutOff || recorded.problem() !== undefined));
  const now = () => new Date();
  const mayWrite = () => recorded.problem() === undefined;
  closers.add(startReaper({ store, resources: api.resources, now, log, mayWrite }));
  const { seats, metrics } = meteredSeats(api, options, store);
  closers.add(metrics);
  const auditor = closers.add(
    await openAuditor(options, {
      log,
      onEvent: (level) => metrics.auditEvent(level),
      onError: () => metrics.auditError(),
    }),
  );

  const { authenticator, authorizer, trust } = closers.add(
    startDelegation({ authenticationCluster, authorizationCluster, log }),
  );
  const admission = closers.add(
    startAdmission(plugins, { cluster, kinds, isAllowed: verdictsOf(authorizer), observer: metrics.admissionObserver }),
  );

  let isStopping = false;
  const readiness = [
    { name: 'client-ca', passes: () => trust.isLoaded },
    { name: 'informer-sync', passes: () => admission.hasSynced() },
    ...certificates.readiness,
    ...recorded.readiness,
    { name: 'shutdown', passes: () => !isStopping },
  ];
  const requests = closers.add(new RequestsInFlight());
  const handle = apiHandler(
    { ...api, admission: admission.plugins },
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
      watches,
      readiness,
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
    metrics.servingCertificateChanged(certificate);
  };
  serveWith(certificates.current());
  certificates.onChange(serveWith);
  closers.add({
    async close() {
      isStopping = true;
      await sleep(options.shutdownDelayMs);
      await listener.close({ endWatches: () => watches.close(), timeoutMs: options.requestTimeoutMs });
    },
  });
  return listener.port;
}

const verdictsOf =
  (authorizer: Authorizer): PluginContext['isAllowed'] =>
  async (user, info, signal) => {
    const { kind, reason = '' } = await authorizer.authorize(user, info, signal);
    return { allowed: kind === 'allow', reason };
  };
