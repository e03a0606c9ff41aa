import { isDeepStrictEqual } from 'node:util';
import { defineResource } from '../apiserver/index.js';
import { kinds } from './apis/generated/index.js';
import type { PizzaTopping } from './apis/hub/types.js';
import { costOf } from './pricing.js';

const describeTopping = ({ name, quantity }: PizzaTopping): string => (quantity === 1 ? name : `${name} x${quantity}`);

export const pizzas = defineResource(kinds.Pizza, {
  async prepare(pizza, { old, objects }) {
    if (isDeepStrictEqual(pizza.spec.toppings, old?.spec.toppings)) return;
    const cost = await costOf(pizza.spec.toppings, (name) => objects.get(kinds.Topping, name));
    pizza.status = { ...pizza.status, cost };
  },

  columns: [
    {
      name: 'Toppings',
      type: 'string',
      description: 'Each topping, with its quantity if there is more than one portion.',
      cell: ({ spec }) => spec.toppings.map(describeTopping).join(', '),
    },
  ],
});
