import { defineResource } from '../apiserver/index.js';
import { kinds } from './apis/generated/index.js';
import { orderLog } from './order-log.js';
import { release, reserve } from './stock.js';

/** A pod's. */
const BAKING_GRACE_SECONDS = 30;

export const orders = defineResource(kinds.Order, {
  prepare(order, { old }) {
    // The record of what to give back is the server's alone, or a client could forge stock.
    order.status = { ...order.status, phase: order.status?.phase ?? 'Pending', reserved: old?.status?.reserved };
  },

  commit(tx, { before, after }) {
    if (after && !before) after.status = { ...after.status, reserved: reserve(tx, after) };
    if (before && !after) release(tx, before);
  },

  gracePeriodSeconds: ({ status }) => (status?.phase === 'Baking' ? BAKING_GRACE_SECONDS : 0),

  subresources: { log: orderLog },
});
