import { listAt, stringAt } from '../../../client/fields.js';
import { holds, nameOf } from '../../cluster/objects.js';
import { whyUnready } from '../doctor/checks/pods.js';
import { corePath } from '../doctor/installation.js';
import { STOPPED } from '../doctor/workload.js';
import { say } from '../terminal.js';
import { poll, type Site } from './site.js';

/** A pod has 90 s to stop, and its node may be slow to say that it has. */
const STOP_TIMEOUT_MS = 5 * 60_000;
/** For a server to be back. It is longer than the start-up probe allows. */
const START_TIMEOUT_MS = 10 * 60_000;

/** Runs work that needs a level store's lock, and starts the server again whatever comes of it. */
export async function whileStopped(site: Site, work: () => Promise<void>): Promise<void> {
  say(site.terminal.stderr, 'Stopping the server. If this is interrupted, run it again.');
  await setStopped(site, STOPPED.value);
  try {
    const hasStopped = await poll(STOP_TIMEOUT_MS, async () => (await boundPods(site)).length === 0);
    if (!hasStopped) throw new Error("the server's pod has not stopped; is its node down?");
    await work();
  } finally {
    await setStopped(site, null);
  }
  await untilReady(site);
}

export async function startAgain(site: Site): Promise<void> {
  await setStopped(site, null);
  await untilReady(site);
}

/** A pod reads the database's URL only when it starts. */
export async function restart(site: Site): Promise<void> {
  const { namespace, podSelector: labelSelector } = site.installation;
  await site.send('DELETE', corePath(namespace, 'pods'), { query: { labelSelector } });
  await untilReady(site);
}

/** Those that have a node, also if they are stopping. */
export async function boundPods({ installation, send }: Site): Promise<unknown[]> {
  const query = {
    labelSelector: installation.podSelector,
    fieldSelector: 'spec.nodeName!=,status.phase!=Failed,status.phase!=Succeeded',
  };
  return listAt(await send('GET', corePath(installation.namespace, 'pods'), { query }), 'items');
}

async function setStopped({ workload, send }: Site, value: string | null): Promise<void> {
  await send('PATCH', workload.path, {
    body: { spec: { template: { spec: { nodeSelector: { [STOPPED.key]: value } } } } },
  });
}

async function untilReady(site: Site): Promise<void> {
  const { installation, terminal } = site;
  say(terminal.stderr, 'Waiting for the server.');
  const isServed = async () => {
    const now = installation.afresh();
    const ours = (await now.apiServices()).filter(
      ({ object }) => stringAt(object, 'spec', 'service', 'namespace') === now.namespace,
    );
    const isReady = (await now.pods()).some((pod) => holds(pod, 'Ready'));
    return isReady && ours.every(({ object }) => holds(object, 'Available')) && isDiscovered(site);
  };
  if (await poll(START_TIMEOUT_MS, isServed)) return;
  const [pod] = await installation.afresh().pods();
  const why = pod === undefined ? 'it has no pod' : whyUnready(pod, installation.namespace).summary;
  throw new Error(`the server is not back: ${why}. Run "${installation.api.name} doctor"`);
}

/** It lags behind the APIServices, and until it has caught up kubectl knows none of the kinds. */
async function isDiscovered({ installation, send }: Site): Promise<boolean> {
  const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
  const groups = listAt(await send('GET', '/apis', { accept }), 'items').filter((group) =>
    installation.groups.includes(nameOf(group)),
  );
  return groups
    .flatMap((group) => listAt(group, 'versions'))
    .every((version) => stringAt(version, 'freshness') !== 'Stale');
}
