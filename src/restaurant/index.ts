import { defineResource } from '../apiserver/index.js';
import { kinds } from './apis/generated/index.js';
import { orders } from './orders.js';
import { pizzaToppings } from './pizza-toppings.js';
import { pizzas } from './pizzas.js';

export const restaurant = {
  resources: [pizzas, defineResource(kinds.Topping), orders],
  admission: [pizzaToppings],
};
