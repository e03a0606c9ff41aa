import { defineResource } from '../apiserver/index.js';
import { kinds } from './apis/generated/index.js';

export const toppings = defineResource(kinds.Topping, {
  prepare(topping, { old }) {
    // Only orders change what is reserved, in their own transactions.
    topping.status = old?.status;
  },
});
