import { HOUSE_TOPPINGS } from '../hub/house-toppings.js';
import type { PizzaSpec } from './types.js';

export function defaultPizzaSpec(spec: PizzaSpec): void {
  if (!spec.toppings?.length) spec.toppings = [...HOUSE_TOPPINGS];
}
