import Big from 'big.js';
import type { ObjectReader } from '../apiserver/index.js';
import { kinds } from './apis/generated/index.js';
import type { PizzaTopping } from './apis/hub/types.js';

/** Summed in decimal, so that 0.1 and 0.2 make 0.3. A Topping that has been deleted counts for nothing. */
export async function costOf(toppings: readonly PizzaTopping[], objects: ObjectReader): Promise<number> {
  let total = new Big(0);
  for (const { name, quantity } of toppings) {
    const topping = await objects.get(kinds.Topping, name);
    if (topping !== undefined) total = total.plus(new Big(topping.spec.cost).times(quantity));
  }
  return total.toNumber();
}
