import { setTimeout as sleep } from 'node:timers/promises';
import { listAt } from '../../../../client/fields.js';
import { readLines } from '../../../../client/response-body.js';
import { CALL_TIMEOUT_MS, send } from '../../../move/calls.js';
import { SPARE_VERSION } from '../../../move/spare-version.js';
import { say } from '../../terminal.js';
import type { Session } from '../session.js';

/** After a change to a CRD, kube-apiserver ends its watches within twice its time limit for a request. */
const MAX_TEARDOWN_MS = 125_000;
const POLL_MS = 1000;
const MAX_METRIC_LINE_BYTES = 1024 * 1024;
const OPEN_REQUESTS = 'apiserver_longrunning_requests{';

/**
 * Waits until no watch from before the switch is left on the CRDs. Through one, the garbage collector would hear that
 * live objects are being deleted. True if it had to wait.
 */
export async function untilOldWatchesEnd(session: Session): Promise<boolean> {
  const endMs = performance.now() + MAX_TEARDOWN_MS;
  const canLook = await hasOneApiserver(session).catch(() => false);
  const look = () => (canLook ? countOldWatches(session).catch(() => undefined) : Promise.resolve(undefined));
  let open = await look();
  if (open === 0) return false;
  say(
    session.terminal.stdout,
    `Waiting up to ${MAX_TEARDOWN_MS / 1000} s for every kube-apiserver to end its old watches`,
  );
  while (open !== 0 && performance.now() < endMs) {
    await sleep(POLL_MS);
    if (open !== undefined) open = await look();
  }
  if (open) throw new Error(`kube-apiserver still has ${open} watches on the CRDs, so etcd was not emptied`);
  return true;
}

/** Of several, the metrics would show only whichever answers. */
async function hasOneApiserver(session: Session): Promise<boolean> {
  const path = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases';
  const query = { labelSelector: 'apiserver.kubernetes.io/identity=kube-apiserver' };
  return listAt(await send(session, { method: 'GET', path, query }), 'items').length === 1;
}

/** Undefined if the metrics do not tell. */
async function countOldWatches({ client, group }: Session): Promise<number | undefined> {
  const metrics = client.bytes({ method: 'GET', path: '/metrics', accept: 'text/plain', timeoutMs: CALL_TIMEOUT_MS });
  let open: number | undefined;
  for await (const line of readLines(metrics, MAX_METRIC_LINE_BYTES)) {
    if (!line.startsWith(OPEN_REQUESTS)) continue;
    const isOld = line.includes(`,group="${group}",`) && !line.includes(`version="${SPARE_VERSION}"`);
    open = (open ?? 0) + (isOld && line.includes('component="apiserver"') ? Number(line.split(' ').at(-1)) : 0);
  }
  return open;
}
