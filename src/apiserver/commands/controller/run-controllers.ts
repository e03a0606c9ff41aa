import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { hostname } from 'node:os';
import { runTogether } from '../../../client/controller/definition.js';
import { EventRecorder } from '../../../client/controller/event-recorder.js';
import { runAsLeader } from '../../../client/controller/leader-election.js';
import { podNamespace } from '../../../client/cluster-config.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { connectToCluster } from '../../cluster/connect.js';
import { openServerLog } from '../../logging/server-log.js';
import type { ApiDefinition, ControllerContext, ControllersDefinition } from '../../server/api-definition.js';
import { Closers } from '../../server/closers.js';
import type { Hide } from '../../server/flag-values.js';
import { logCrashes } from '../stop-signal.js';
import { FLAGS, type BindAddress } from './controller-flags.js';
import { ControllerMetrics } from './controller-metrics.js';
import { componentOf } from './controller-rbac.js';

interface Run {
  readonly api: ApiDefinition;
  readonly controllers: readonly ControllersDefinition[];
  readonly flag: ControllerContext['flag'];
  readonly hide: Hide;
  readonly stopping: Promise<NodeJS.Signals>;
}

export async function runControllers({ api, controllers, flag, hide, stopping }: Run): Promise<void> {
  const { log } = openServerLog({ verbosity: flag(FLAGS.verbosity), keepRecent: false, hide });
  logCrashes(log);
  const stop = new AbortController();
  void stopping.then((signal) => {
    log.info({ signal }, 'stopping');
    stop.abort();
  });

  const closers = new Closers();
  try {
    const component = componentOf(api);
    const kubeconfig = flag(FLAGS.kubeconfig);
    const cluster = closers.add(await connectToCluster(kubeconfig));
    const events = closers.add(new EventRecorder({ client: cluster, component, log }));
    const metrics = new ControllerMetrics();
    const work = (signal: AbortSignal) => runTogether(controllers, { cluster, events, log, metrics, signal, flag });

    // A candidate is ready once it could take over, so a roll-out with wrong permissions stops at its first pod.
    let isReady = !flag(FLAGS.leaderElect);
    const [healthAddress, metricsAddress] = [flag(FLAGS.healthAddress), flag(FLAGS.metricsAddress)];
    if (healthAddress)
      closers.add(
        await serve(
          'the health probes',
          healthAddress,
          healthPages(() => isReady),
        ),
      );
    if (metricsAddress) closers.add(await serve('the metrics', metricsAddress, metricsPages(metrics)));
    log.info({ version: api.version }, 'started');
    if (!flag(FLAGS.leaderElect)) {
      await work(stop.signal);
      return;
    }

    const election = {
      client: cluster,
      namespace: flag(FLAGS.leaseNamespace) ?? (kubeconfig === undefined ? await podNamespace() : api.name),
      name: flag(FLAGS.leaseName) ?? component,
      identity: `${hostname()}_${randomUUID()}`,
      leaseDurationMs: flag(FLAGS.leaseDurationMs),
      renewDeadlineMs: flag(FLAGS.renewDeadlineMs),
      retryPeriodMs: flag(FLAGS.retryPeriodMs),
    };
    metrics.setLeading(election.name, false);
    await runAsLeader({ ...election, log, signal: stop.signal, onContact: () => (isReady = true) }, (signal) => {
      metrics.setLeading(election.name, true);
      return work(signal).finally(() => metrics.setLeading(election.name, false));
    });
  } finally {
    await closers.close();
  }
}

interface Page {
  readonly code: number;
  readonly text: string;
  readonly type?: string;
}

type Pages = (path: string) => Promise<Page> | Page | undefined;

const healthPages =
  (isReady: () => boolean): Pages =>
  (path) => {
    if (path === '/readyz' && !isReady()) return { code: 500, text: 'the lease has not been reached yet' };
    return path === '/healthz' || path === '/readyz' ? { code: 200, text: 'ok' } : undefined;
  };

const metricsPages =
  (metrics: ControllerMetrics): Pages =>
  (path) =>
    path === '/metrics'
      ? metrics.text().then((text) => ({ code: 200, text, type: metrics.registry.contentType }))
      : undefined;

/** Connections to a controller's health port, or to its metrics port. A kubelet or a Prometheus uses a few. */
const MAX_CONNECTIONS = 256;
const IDLE_MS = 10_000;

/** Over plain HTTP, to anyone. No page names an object. */
async function serve(what: string, address: BindAddress, pages: Pages): Promise<{ close(): void }> {
  const server = createServer((request, response) => {
    const send = ({ code, text, type = 'text/plain' }: Page) =>
      response.writeHead(code, { 'content-type': type }).end(text);
    const page = pages(request.url?.split('?', 1)[0] ?? '') ?? { code: 404, text: 'not found' };
    Promise.resolve(page).then(send, (error: unknown) => send({ code: 500, text: messageOf(error) }));
  }).setTimeout(IDLE_MS);
  server.maxConnections = MAX_CONNECTIONS;
  try {
    await once(server.listen(address.port, address.host), 'listening');
  } catch (error) {
    throw new Error(`cannot serve ${what}: ${messageOf(error)}`, { cause: error });
  }
  return { close: () => server.close().closeAllConnections() };
}
