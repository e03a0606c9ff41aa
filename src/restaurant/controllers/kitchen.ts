import { durationFlag } from '../../apiserver/index.js';
import { defineController } from '../../client/index.js';
import { v1beta1 } from '../apis/generated/client.js';
import { progressOf } from './order-progress.js';

const bakeTime = durationFlag('--bake-time', 'how long an order bakes', '10s');

/** Takes each order from Pending through Baking to Ready, and finishes its deletion as a kubelet does a pod's. */
export const kitchen = defineController('kitchen', { workers: 4, flags: [bakeTime] })
  .for(v1beta1.Order, { whileDeleting: true })
  .needs(v1beta1.Order, ['delete'])
  .reconcile(async (order, { updateStatus, record, clientFor, flag, signal }) => {
    const { status, readyInMs } = progressOf(order, flag(bakeTime), new Date());
    // This conflicts if the order has changed, so one that has been deleted meanwhile is never started.
    if ((await updateStatus(status)) && status.phase !== order.status?.phase) {
      const reason = status.phase === 'Ready' ? 'Ready' : 'Started';
      const message = status.conditions?.find(({ type }) => type === reason)?.message ?? '';
      record({ type: 'Normal', reason, message });
    }
    if (readyInMs !== undefined) return { requeueAfterMs: readyInMs };

    const { name, namespace = '', uid, deletionGracePeriodSeconds = 0 } = order.metadata;
    if (deletionGracePeriodSeconds > 0) {
      const orders = clientFor(v1beta1.Order).in(namespace);
      await orders.delete(name, { gracePeriodSeconds: 0, preconditions: { uid }, signal });
    }
    return undefined;
  });
