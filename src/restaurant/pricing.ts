import Big from 'big.js';

interface Priced {
  readonly spec: { readonly cost: number };
}

/** Summed in decimal, so that 0.1 and 0.2 make 0.3. A Topping that has been deleted counts for nothing. */
export async function costOf(
  toppings: readonly { readonly name: string; readonly quantity?: number }[],
  findTopping: (name: string) => Priced | undefined | Promise<Priced | undefined>,
): Promise<number> {
  let total = new Big(0);
  for (const { name, quantity = 1 } of toppings) {
    const topping = await findTopping(name);
    if (topping !== undefined) total = total.plus(new Big(topping.spec.cost).times(quantity));
  }
  return total.toNumber();
}
