import Big from 'big.js';
import type { PizzaTopping, Topping } from './apis/hub/types.js';

/** Summed in decimal, so that 0.1 and 0.2 make 0.3. A Topping that has been deleted counts for nothing. */
export async function costOf(
  toppings: readonly PizzaTopping[],
  findTopping: (name: string) => Topping | undefined | Promise<Topping | undefined>,
): Promise<number> {
  let total = new Big(0);
  for (const { name, quantity } of toppings) {
    const topping = await findTopping(name);
    if (topping !== undefined) total = total.plus(new Big(topping.spec.cost).times(quantity));
  }
  return total.toNumber();
}
