import { defineComputedResource, type ComputeContext } from '../apiserver/index.js';
import { kinds } from './apis/generated/index.js';
import type { PizzaQuoteSpec, PizzaQuoteStatus } from './apis/hub/types.js';
import { costOf } from './pricing.js';
import { shortageOf } from './stock.js';

export const quotes = defineComputedResource(kinds.PizzaQuote, {
  create: async (quote, context) => ({ ...quote, status: await answer(quote.spec, context) }),
});

/** From the Toppings themselves, since a pizza's own cost follows them only a moment later. */
async function answer(
  { pizza: name, count }: PizzaQuoteSpec,
  { objects, namespace }: ComputeContext,
): Promise<PizzaQuoteStatus> {
  const pizza = await objects.get(kinds.Pizza, name, namespace);
  if (pizza === undefined) return { available: false, reasons: [`unknown pizza: ${name}`] };

  const findTopping = (topping: string) => objects.get(kinds.Topping, topping);
  const needs = await Promise.all(
    pizza.spec.toppings.map(async ({ name, quantity }) => ({
      name,
      quantity: quantity * count,
      topping: await findTopping(name),
    })),
  );
  const reasons = needs.flatMap(({ name, quantity, topping }) =>
    topping === undefined ? `unknown topping: ${name}` : (shortageOf(topping, quantity) ?? []),
  );
  const cost = needs.every(({ topping }) => topping) ? await costOf(needs, findTopping) : undefined;
  return reasons.length === 0 ? { cost, available: true } : { cost, available: false, reasons };
}
