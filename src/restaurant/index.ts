import { defineResource } from '../apiserver/index.js';
import { kinds } from './apis/generated/index.js';
import { pizzaToppings } from './pizza-toppings.js';
import { pizzas } from './pizzas.js';

export const restaurant = {
  resources: [pizzas, defineResource(kinds.Topping)],
  admission: [pizzaToppings],
};
