// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as hub from '../../hub/types.js';

export function copyPizza(from: hub.Pizza): hub.Pizza {
  const to: hub.Pizza = { metadata: runtime.copyMetadataOf(from), spec: copyPizzaSpec(from.spec) };
  if (from.status !== undefined) to.status = copyPizzaStatus(from.status);
  return to;
}

function copyPizzaSpec(from: hub.PizzaSpec): hub.PizzaSpec {
  return { toppings: from.toppings.map(copyPizzaTopping) };
}

function copyPizzaStatus(from: hub.PizzaStatus): hub.PizzaStatus {
  const to: hub.PizzaStatus = {};
  if (from.cost !== undefined) to.cost = from.cost;
  return to;
}

function copyPizzaTopping(from: hub.PizzaTopping): hub.PizzaTopping {
  return { name: from.name, quantity: from.quantity };
}

export function copyTopping(from: hub.Topping): hub.Topping {
  return { metadata: runtime.copyMetadataOf(from), spec: copyToppingSpec(from.spec) };
}

function copyToppingSpec(from: hub.ToppingSpec): hub.ToppingSpec {
  return { cost: from.cost };
}
