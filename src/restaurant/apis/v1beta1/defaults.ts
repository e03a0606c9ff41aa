import { HOUSE_TOPPINGS } from '../hub/house-toppings.js';
import type { PizzaTopping } from '../hub/types.js';
import type { PizzaSpec } from './types.js';

export function defaultPizzaSpec(spec: PizzaSpec): void {
  if (!spec.toppings?.length) spec.toppings = HOUSE_TOPPINGS.map((name) => ({ name, quantity: 1 }));
}

export function defaultPizzaTopping(topping: PizzaTopping): void {
  // Go clients cannot tell 0 from a quantity left out.
  if (topping.quantity === 0) topping.quantity = 1;
}
