import { defineResource } from '../apiserver/index.js';
import { kinds } from './apis/generated/index.js';

export const orders = defineResource(kinds.Order, {
  prepare(order) {
    order.status = { ...order.status, phase: order.status?.phase ?? 'Pending' };
  },
});
