import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../machinery/errors/message-of.js';
import { within } from '../../machinery/errors/within.js';
import { Trust } from '../auth/trust.js';
import { openCertificateSource } from '../certificates/source.js';
import { parseCertificates } from '../cluster/authentication-config.js';
import { absentCluster, connectToCluster, type ClusterClient } from '../cluster/connect.js';
import { reviewMetrics } from '../metrics/review-metrics.js';
import { caHoldersOf } from '../webhooks/configurations.js';
import { byPath, isAdmission } from '../webhooks/webhook.js';
import type { ApiDefinition } from './api-definition.js';
import { startDependencies } from './dependencies.js';
import { RequestsInFlight } from './filters/track-in-flight.js';
import { hidingSecrets, readFlags, servingFlags } from './flag-values.js';
import type { ServerOptions } from './options.js';
import { listenWith, runSteps, type Process, type RunningServer } from './server.js';
import { MAX_REVIEW_MS, webhookHandler } from './webhook-handler.js';

export interface WebhookServerOptions extends ServerOptions {
  readonly clientCaFile?: string | undefined;
}

/** Serves a definition's webhooks, with no store. Resolves once it listens. */
export function startWebhookServer(
  api: ApiDefinition,
  options: WebhookServerOptions,
  { log, signal }: Pick<Process, 'log' | 'signal'>,
): Promise<RunningServer> {
  return runSteps(async (closers) => {
    const { name, webhooks = [], dependencies = [] } = api;
    const paths = byPath(webhooks);
    const flag = readFlags(name, servingFlags(api), options.flags);
    if (options.clientCaFile === undefined && !webhooks.every(isAdmission)) {
      throw new Error(
        '--client-ca-file must be given, so that only kube-apiserver can ask about tokens and access; "webhooks setup" writes one',
      );
    }
    const trust = await trustIn(options.clientCaFile);
    const cluster = closers.add(await clusterFor(options));
    const holders = caHoldersOf(webhooks, `${name}-webhooks`);
    const certificates = closers.add(
      await openCertificateSource(options, { cluster: { client: cluster, log }, holders, signal }),
    );
    const own = await startDependencies(dependencies, { cluster, flag, log, signal, closers });

    let isStopping = false;
    const readiness = [...certificates.readiness, ...own.readiness, { name: 'shutdown', passes: () => !isStopping }];
    const metrics = closers.add(reviewMetrics());
    const requests = closers.add(new RequestsInFlight());
    const hide = hidingSecrets(servingFlags(api), options.flags);
    const handle = webhookHandler(paths, { options, context: own.context, trust, metrics, requests, readiness, hide });
    const listener = await listenWith(options, { certificates, metrics, trust, log, handle });
    closers.add({
      async close() {
        isStopping = true;
        await sleep(options.shutdownDelayMs);
        await listener.close({ timeoutMs: MAX_REVIEW_MS });
      },
    });
    return listener.port;
  });
}

/** Like the aggregator, kube-apiserver brings all users' requests on one connection, so it is trusted as a front proxy is. */
async function trustIn(caFile: string | undefined): Promise<Trust> {
  const trust = new Trust();
  if (caFile === undefined) return trust;
  const frontProxyCas = await within(`cannot read the CA ${caFile}`, async () =>
    parseCertificates(await readFile(caFile, 'utf8')),
  );
  const headers = { username: [], uid: [], group: [], extraPrefixes: [] };
  trust.update({ clientCas: [], frontProxyCas, frontProxyNames: [], headers });
  return trust;
}

/** A server that runs beside kube-apiserver, or outside the cluster, may well have no account and need none. */
function clusterFor({ kubeconfig, servingSecret }: ServerOptions): Promise<ClusterClient> {
  const connecting = connectToCluster(kubeconfig);
  const isNeeded = kubeconfig !== undefined || servingSecret !== undefined;
  return isNeeded ? connecting : connecting.catch((error: unknown) => absentCluster(messageOf(error)));
}
