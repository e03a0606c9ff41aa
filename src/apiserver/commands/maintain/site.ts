import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '../../../client/api-error.js';
import type { Call, ClusterClient } from '../../../client/cluster-client.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import type { ApiDefinition } from '../../server/api-definition.js';
import { movedIn } from '../doctor/checks/groups.js';
import { findCrdInstallations, withMountedCrds } from '../doctor/find-installations.js';
import { Installation } from '../doctor/installation.js';
import { Workload } from '../doctor/workload.js';
import { closing } from '../store/backend-flags.js';
import { connectAsUser } from '../store/record-flags.js';
import type { Terminal } from '../terminal.js';

/** One call by a `maintain` command, within kube-apiserver's own limit. */
export const CALL_TIMEOUT_MS = 60_000;
const POLL_MS = 500;

export const STRATEGIC_MERGE = 'application/strategic-merge-patch+json';

export interface MaintainFlags {
  readonly kubeconfig?: string;
  readonly namespace?: string;
  readonly yes?: boolean;
}

/** An installed server that a command works on. */
export interface Site {
  readonly installation: Installation;
  /** As it was when the command began. */
  readonly workload: Workload;
  readonly storeRecord: NamespacedName;
  readonly terminal: Terminal;
  readonly send: (method: Call['method'], path: string, rest?: Partial<Call>) => Promise<unknown>;
}

export async function atSite(
  api: ApiDefinition,
  flags: MaintainFlags,
  terminal: Terminal,
  work: (site: Site) => Promise<void>,
): Promise<void> {
  await closing(await connectAsUser(flags), async (client) => {
    const installation = await findInstallation(api, flags.namespace, client);
    const workload = await installation.workload();
    const storeRecord = workload.objectNamedBy('store-record');
    if (!storeRecord) throw new Error(`${workload.reference} has no --store-record, so the chart did not install it`);
    const send: Site['send'] = (method, path, rest) =>
      client.send({ method, path, timeoutMs: CALL_TIMEOUT_MS, ...rest });
    await work({ installation, workload, storeRecord, terminal, send });
  });
}

/** The program's own or, if that is not there, the one server of CRDs. */
async function findInstallation(
  api: ApiDefinition,
  namespace: string | undefined,
  client: ClusterClient,
): Promise<Installation> {
  const own = new Installation({ api, client, namespace: namespace ?? api.name });
  if (await own.findWorkload()) return own;
  const all = await findCrdInstallations(api, client);
  const [only, other] = all.filter((each) => each.namespace === (namespace ?? each.namespace));
  if (only && !other) return movedIn(await withMountedCrds(only));
  const others = all.length > 0 ? `: servers of CRDs are in ${all.map((each) => each.namespace).join(', ')}` : '';
  throw new Error(`the namespace ${own.namespace} has no server; give --namespace${others}`);
}

/** Asks until there is an answer, through a restart of kube-apiserver too. Undefined once the time is up. */
export async function poll<T>(timeoutMs: number, ask: () => Promise<T | undefined | false>): Promise<T | undefined> {
  const endMs = performance.now() + timeoutMs;
  for (;;) {
    const isLast = performance.now() >= endMs;
    try {
      const answer = await ask();
      if (answer) return answer;
    } catch (error) {
      if (isLast || (error instanceof ApiError && error.code < 500)) throw error;
    }
    if (isLast) return undefined;
    await sleep(POLL_MS);
  }
}
