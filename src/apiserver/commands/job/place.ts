import { setTimeout as sleep } from 'node:timers/promises';
import { orAbsent } from '../../../client/api-error.js';
import type { Call, ClusterClient } from '../../../client/cluster-client.js';
import { booleanAt, listAt, stringAt } from '../../../client/fields.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import { holds, nameOf } from '../../cluster/objects.js';
import { parseStoreRecord, readRecord } from '../../store-identity/record.js';
import { say, type Terminal } from '../terminal.js';

/** One call by the placement. */
const CALL_TIMEOUT_MS = 30_000;
/** A node is replaced seldom, and its data then has to be restored by hand anyway. */
const CHECK_INTERVAL_MS = 30_000;
const NODES = '/api/v1/nodes';

/** Only its presence counts: kubeadm leaves it empty, and k3s sets it to `true`. */
export const CONTROL_PLANE_LABEL = 'node-role.kubernetes.io/control-plane';
/** The taints that the server's pod tolerates. */
const CONTROL_PLANE_TAINTS = [CONTROL_PLANE_LABEL, 'node-role.kubernetes.io/master', 'CriticalAddonsOnly'];

export interface PlaceFlags {
  readonly storeRecord: NamespacedName;
  readonly label: string;
  /** This pod's, which the scheduler has found fit for the server's node selector and tolerations. */
  readonly nodeName: string;
  /** Set unless the user has picked nodes. A worker is replaced at each upgrade of a managed cluster, with its disk. */
  readonly onControlPlane?: boolean;
  /** The keys of further taints that the server's pod tolerates. `*` stands for all. */
  readonly tolerate?: readonly string[];
}

/** Gives the label to exactly one node, so that a DaemonSet has one pod. It is the node with the store, if that is left. */
export async function place(client: ClusterClient, flags: PlaceFlags, { stdout }: Terminal): Promise<void> {
  const { label, storeRecord } = flags;
  const send = (method: Call['method'], path: string, rest: Partial<Call> = {}) =>
    client.send({ method, path, timeoutMs: CALL_TIMEOUT_MS, ...rest });
  const nodesWhere = async (query: Record<string, string>) => listAt(await send('GET', NODES, { query }), 'items');
  async function forNewStore(): Promise<string> {
    if (!flags.onControlPlane) return flags.nodeName;
    const nodes = await nodesWhere({ labelSelector: CONTROL_PLANE_LABEL });
    const obstacleOn = (node: unknown) => obstacle(node, [...CONTROL_PLANE_TAINTS, ...(flags.tolerate ?? [])]);
    const names = nodes.filter((node) => !obstacleOn(node)).map(nameOf);
    const name = names.includes(flags.nodeName) ? flags.nodeName : names[0];
    if (name !== undefined) return name;
    const why =
      nodes.length > 0
        ? `no control-plane node takes the server: ${nodes.map((node) => `${nameOf(node)} ${obstacleOn(node)}`).join(', ')}. This is tried again until one does`
        : "the cluster has no control-plane node, and a store on a worker's disk is lost when the worker is replaced. " +
          'Uninstall, and use the variant statefulset-level or PostgreSQL';
    throw new Error(`${why}. To use another node's disk: kubectl label node NAME ${label}=true`);
  }

  const labelled = (await nodesWhere({ labelSelector: `${label}=true` })).map(nameOf);
  const recorded = parseStoreRecord(await orAbsent(readRecord(client, storeRecord)))?.node;
  const isLeft =
    recorded !== undefined &&
    (labelled.includes(recorded) ||
      (await orAbsent(send('GET', `${NODES}/${encodeURIComponent(recorded)}`))) !== undefined);
  const chosen = isLeft ? recorded : (labelled[0] ?? (await forNewStore()));

  const setLabel = (node: string, value: string | null) =>
    send('PATCH', `${NODES}/${encodeURIComponent(node)}`, { body: { metadata: { labels: { [label]: value } } } });
  for (const node of labelled.filter((each) => each !== chosen)) await setLabel(node, null);
  if (labelled.includes(chosen)) return;
  await setLabel(chosen, 'true');
  const loss =
    recorded !== undefined && !isLeft ? ` The store was on ${recorded}, which is gone: restore a backup.` : '';
  say(stdout, `The server runs on the node ${chosen}.${loss}`);
}

export async function keepPlaced(client: ClusterClient, flags: PlaceFlags, terminal: Terminal): Promise<never> {
  for (;;) {
    await place(client, flags, terminal).catch((error: unknown) => say(terminal.stderr, `error: ${messageOf(error)}`));
    await sleep(CHECK_INTERVAL_MS);
  }
}

/** Why the server's pod cannot run on a node, if it cannot. */
function obstacle(node: unknown, tolerated: readonly string[]): string | undefined {
  if (!holds(node, 'Ready')) return 'is not ready';
  if (booleanAt(node, 'spec', 'unschedulable')) return 'is cordoned';
  const key = listAt(node, 'spec', 'taints')
    .filter((taint) => stringAt(taint, 'effect') !== 'PreferNoSchedule')
    .map((taint) => stringAt(taint, 'key'))
    .find((each) => !tolerated.includes(each) && !tolerated.includes('*'));
  return key && `has the taint ${key}, which the chart's tolerations lack`;
}
