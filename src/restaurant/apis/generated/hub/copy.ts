// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as hub from '../../hub/types.js';

export function copyPizza(from: hub.Pizza): hub.Pizza {
  const to = runtime.unfinished<hub.Pizza>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = copyPizzaSpec(from.spec);
  if (from.status !== undefined) to.status = copyPizzaStatus(from.status);
  return to;
}

function copyPizzaSpec(from: hub.PizzaSpec): hub.PizzaSpec {
  const to = runtime.unfinished<hub.PizzaSpec>({});
  if (runtime.isPresent(from.toppings)) to.toppings = from.toppings.map(copyPizzaTopping);
  return to;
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
  const to = runtime.unfinished<hub.Topping>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = copyToppingSpec(from.spec);
  if (from.status !== undefined) to.status = copyToppingStatus(from.status);
  return to;
}

function copyToppingSpec(from: hub.ToppingSpec): hub.ToppingSpec {
  const to: hub.ToppingSpec = { cost: from.cost };
  if (from.stock !== undefined) to.stock = from.stock;
  return to;
}

function copyToppingStatus(from: hub.ToppingStatus): hub.ToppingStatus {
  const to: hub.ToppingStatus = {};
  if (from.reserved !== undefined) to.reserved = from.reserved;
  return to;
}

export function copyOrder(from: hub.Order): hub.Order {
  const to = runtime.unfinished<hub.Order>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = copyOrderSpec(from.spec);
  if (from.status !== undefined) to.status = copyOrderStatus(from.status);
  return to;
}

function copyOrderSpec(from: hub.OrderSpec): hub.OrderSpec {
  return { pizza: from.pizza, count: from.count };
}

function copyOrderStatus(from: hub.OrderStatus): hub.OrderStatus {
  const to: hub.OrderStatus = {};
  if (from.phase !== undefined) to.phase = from.phase;
  if (from.reserved !== undefined) to.reserved = from.reserved.map(copyReservation);
  if (from.conditions !== undefined) to.conditions = from.conditions.map(copyCondition);
  if (from.observedGeneration !== undefined) to.observedGeneration = from.observedGeneration;
  return to;
}

function copyReservation(from: hub.Reservation): hub.Reservation {
  return { topping: from.topping, uid: from.uid, portions: from.portions };
}

function copyCondition(from: runtime.Condition): runtime.Condition {
  const to = runtime.unfinished<runtime.Condition>({ type: from.type, status: from.status });
  if (from.observedGeneration !== undefined) to.observedGeneration = from.observedGeneration;
  to.lastTransitionTime = from.lastTransitionTime;
  to.reason = from.reason;
  to.message = from.message;
  return to;
}

export function copyPizzaQuote(from: hub.PizzaQuote): hub.PizzaQuote {
  const to = runtime.unfinished<hub.PizzaQuote>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = copyPizzaQuoteSpec(from.spec);
  if (from.status !== undefined) to.status = copyPizzaQuoteStatus(from.status);
  return to;
}

function copyPizzaQuoteSpec(from: hub.PizzaQuoteSpec): hub.PizzaQuoteSpec {
  return { pizza: from.pizza, count: from.count };
}

function copyPizzaQuoteStatus(from: hub.PizzaQuoteStatus): hub.PizzaQuoteStatus {
  const to = runtime.unfinished<hub.PizzaQuoteStatus>({});
  if (from.cost !== undefined) to.cost = from.cost;
  to.available = from.available;
  if (from.reasons !== undefined) to.reasons = [...from.reasons];
  return to;
}
