import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { hostname } from 'node:os';
import { EventRecorder } from '../../../client/controller/event-recorder.js';
import { runAsLeader } from '../../../client/controller/leader-election.js';
import { podNamespace } from '../../../client/cluster-config.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { connectToCluster } from '../../cluster/connect.js';
import { openServerLog } from '../../logging/server-log.js';
import type { ApiDefinition, ControllerContext, ControllersDefinition } from '../../server/api-definition.js';
import { Closers } from '../../server/closers.js';
import { FLAGS, type BindAddress } from './controller-flags.js';

interface Run {
  readonly api: ApiDefinition;
  readonly controllers: ControllersDefinition;
  readonly flag: ControllerContext['flag'];
  readonly stopping: Promise<NodeJS.Signals>;
}

export async function runControllers({ api, controllers, flag, stopping }: Run): Promise<void> {
  const { log } = openServerLog({ verbosity: flag(FLAGS.verbosity), keepRecent: false });
  const stop = new AbortController();
  void stopping.then((signal) => {
    log.info({ signal }, 'stopping');
    stop.abort();
  });

  const closers = new Closers();
  try {
    const component = `${api.name}-controller`;
    const kubeconfig = flag(FLAGS.kubeconfig);
    const cluster = closers.add(await connectToCluster(kubeconfig));
    const events = closers.add(new EventRecorder({ client: cluster, component, log }));
    const work = (signal: AbortSignal) => controllers.run({ cluster, events, log, signal, flag });

    // A candidate is ready once it could take over, so a roll-out with wrong permissions stops at its first pod.
    let isReady = !flag(FLAGS.leaderElect);
    const address = flag(FLAGS.healthAddress);
    if (address) closers.add(await serveHealthProbes(address, () => isReady));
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
    await runAsLeader({ ...election, log, signal: stop.signal, onContact: () => (isReady = true) }, work);
  } finally {
    await closers.close();
  }
}

/** Connections to a controller's health port. A kubelet uses a few. */
const MAX_CONNECTIONS = 256;
const IDLE_MS = 10_000;

/** Serves `/healthz` and `/readyz` over plain HTTP, to anyone. They tell nothing else. */
async function serveHealthProbes(address: BindAddress, isReady: () => boolean): Promise<{ close(): void }> {
  const server = createServer((request, response) => {
    const answer = (code: number, text: string) => response.writeHead(code, { 'content-type': 'text/plain' }).end(text);
    const path = request.url?.split('?', 1)[0];
    if (path !== '/healthz' && path !== '/readyz') answer(404, 'not found');
    else if (path === '/readyz' && !isReady()) answer(500, 'the lease has not been reached yet');
    else answer(200, 'ok');
  }).setTimeout(IDLE_MS);
  server.maxConnections = MAX_CONNECTIONS;
  try {
    await once(server.listen(address.port, address.host), 'listening');
  } catch (error) {
    throw new Error(`cannot serve the health probes: ${messageOf(error)}`, { cause: error });
  }
  return { close: () => server.close().closeAllConnections() };
}
