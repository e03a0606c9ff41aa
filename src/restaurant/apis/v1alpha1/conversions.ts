import { ConversionRefused, fieldError } from '../../../apiserver/index.js';
import type * as hub from '../hub/types.js';
import type { PizzaSpec } from './types.js';

/** The most that a valid pizza has: 100 toppings of 100 portions. */
const MAX_PORTIONS = 10_000;

export function pizzaSpecToHub({ toppings = [] }: PizzaSpec): Pick<hub.PizzaSpec, 'toppings'> {
  const portions = new Map<string, number>();
  for (const name of toppings) portions.set(name, (portions.get(name) ?? 0) + 1);
  return { toppings: Array.from(portions, ([name, quantity]) => ({ name, quantity })) };
}

export function pizzaSpecFromHub({ toppings }: hub.PizzaSpec): Pick<PizzaSpec, 'toppings'> {
  // A pizza can get here before it is validated, on its way to a webhook or a field manager.
  const portions = toppings.reduce((sum, { quantity }) => sum + Math.max(quantity, 0), 0);
  if (portions > MAX_PORTIONS) throw new ConversionRefused(fieldError.tooMany('spec.toppings', portions, MAX_PORTIONS));
  return { toppings: toppings.flatMap(({ name, quantity }) => Array.from({ length: quantity }, () => name)) };
}
