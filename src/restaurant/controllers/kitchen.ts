import { isDeepStrictEqual } from 'node:util';
import type { ControllerContext } from '../../apiserver/index.js';
import { changesOf, runReconcileLoop, type ReconcileResult, type Target } from '../../client/index.js';
import { clientset } from '../apis/generated/client.js';
import { progressOf } from './order-progress.js';

const WORKERS = 4;

/** Takes each order from Pending through Baking to Ready, and finishes its deletion as a kubelet does a pod's. */
export async function runKitchen({ cluster, events, log, signal }: ControllerContext, bakeTimeMs: number) {
  const api = clientset(cluster).v1beta1.orders;
  const orders = api.informer({ onError: (err) => log.warn({ err }, 'cannot follow the orders') });

  async function reconcile({ name, namespace }: Target, signal: AbortSignal): Promise<ReconcileResult> {
    const order = orders.get(name, namespace);
    if (order === undefined) return undefined;
    const { status, readyInMs } = progressOf(order, bakeTimeMs, new Date());

    if (!isDeepStrictEqual(status, order.status)) {
      // The write carries the order's resourceVersion, so one that has been deleted meanwhile is never started.
      await api.in(namespace).updateStatus({ ...order, status }, { signal });
      if (status.phase !== order.status?.phase) {
        const reason = status.phase === 'Ready' ? 'Ready' : 'Started';
        const message = status.conditions?.find(({ type }) => type === reason)?.message ?? '';
        events.record(order, { type: 'Normal', reason, message });
      }
      // The informer brings the order back, as it is now.
      return undefined;
    }
    if (readyInMs !== undefined) return { requeueAfterMs: readyInMs };

    const { uid, deletionGracePeriodSeconds = 0 } = order.metadata;
    if (deletionGracePeriodSeconds > 0) {
      await api.in(namespace).delete(name, { gracePeriodSeconds: 0, preconditions: { uid }, signal });
    }
    return undefined;
  }

  try {
    await runReconcileLoop({
      name: 'kitchen',
      triggers: [changesOf(orders)],
      reconcile,
      workers: WORKERS,
      log,
      signal,
    });
  } finally {
    orders.close();
  }
}
