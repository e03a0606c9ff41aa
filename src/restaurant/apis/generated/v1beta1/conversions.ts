// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as hub from '../../hub/types.js';
import type * as v1beta1 from '../../v1beta1/types.js';

export function orderToHub(from: v1beta1.Order & runtime.VersionedObject): hub.Order {
  const to = runtime.unfinished<hub.Order>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = orderSpecToHub(from.spec);
  if (from.status !== undefined) to.status = orderStatusToHub(from.status);
  return to;
}

export function orderFromHub(from: hub.Order): v1beta1.Order & runtime.VersionedObject {
  const to = runtime.unfinished<v1beta1.Order & runtime.VersionedObject>({
    apiVersion: 'restaurant.programming-kubernetes.info/v1beta1',
    kind: 'Order',
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = orderSpecFromHub(from.spec);
  if (from.status !== undefined) to.status = orderStatusFromHub(from.status);
  return to;
}

export function pizzaQuoteToHub(from: v1beta1.PizzaQuote & runtime.VersionedObject): hub.PizzaQuote {
  const to = runtime.unfinished<hub.PizzaQuote>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = pizzaQuoteSpecToHub(from.spec);
  if (from.status !== undefined) to.status = pizzaQuoteStatusToHub(from.status);
  return to;
}

export function pizzaQuoteFromHub(from: hub.PizzaQuote): v1beta1.PizzaQuote & runtime.VersionedObject {
  const to = runtime.unfinished<v1beta1.PizzaQuote & runtime.VersionedObject>({
    apiVersion: 'restaurant.programming-kubernetes.info/v1beta1',
    kind: 'PizzaQuote',
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = pizzaQuoteSpecFromHub(from.spec);
  if (from.status !== undefined) to.status = pizzaQuoteStatusFromHub(from.status);
  return to;
}

export function pizzaToHub(from: v1beta1.Pizza): hub.Pizza {
  const to: hub.Pizza = { metadata: runtime.copyMetadataOf(from), spec: pizzaSpecToHub(from.spec ?? {}) };
  if (from.status !== undefined) to.status = pizzaStatusToHub(from.status);
  return to;
}

export function pizzaFromHub(from: hub.Pizza): v1beta1.Pizza {
  const to: v1beta1.Pizza = {
    apiVersion: 'restaurant.programming-kubernetes.info/v1beta1',
    kind: 'Pizza',
    metadata: runtime.copyMetadataOf(from),
  };
  if (runtime.isPresent(from.spec)) to.spec = pizzaSpecFromHub(from.spec);
  if (from.status !== undefined) to.status = pizzaStatusFromHub(from.status);
  return to;
}

function orderSpecToHub(from: hub.OrderSpec): hub.OrderSpec {
  return { pizza: from.pizza, count: runtime.orElse(from.count, 1) };
}

function orderSpecFromHub(from: hub.OrderSpec): hub.OrderSpec {
  return { pizza: from.pizza, count: from.count };
}

function orderStatusToHub(from: hub.OrderStatus): hub.OrderStatus {
  const to: hub.OrderStatus = {};
  if (from.phase !== undefined) to.phase = from.phase;
  if (from.reserved !== undefined) to.reserved = from.reserved.map(reservationToHub);
  if (from.conditions !== undefined) to.conditions = from.conditions.map(conditionToHub);
  if (from.observedGeneration !== undefined) to.observedGeneration = from.observedGeneration;
  return to;
}

function orderStatusFromHub(from: hub.OrderStatus): hub.OrderStatus {
  const to: hub.OrderStatus = {};
  if (from.phase !== undefined) to.phase = from.phase;
  if (from.reserved !== undefined) to.reserved = from.reserved.map(reservationFromHub);
  if (from.conditions !== undefined) to.conditions = from.conditions.map(conditionFromHub);
  if (from.observedGeneration !== undefined) to.observedGeneration = from.observedGeneration;
  return to;
}

function pizzaQuoteSpecToHub(from: hub.PizzaQuoteSpec): hub.PizzaQuoteSpec {
  return { pizza: from.pizza, count: runtime.orElse(from.count, 1) };
}

function pizzaQuoteSpecFromHub(from: hub.PizzaQuoteSpec): hub.PizzaQuoteSpec {
  return { pizza: from.pizza, count: from.count };
}

function pizzaQuoteStatusToHub(from: hub.PizzaQuoteStatus): hub.PizzaQuoteStatus {
  const to = runtime.unfinished<hub.PizzaQuoteStatus>({});
  if (from.cost !== undefined) to.cost = from.cost;
  to.available = from.available;
  if (from.reasons !== undefined) to.reasons = [...from.reasons];
  return to;
}

function pizzaQuoteStatusFromHub(from: hub.PizzaQuoteStatus): hub.PizzaQuoteStatus {
  const to = runtime.unfinished<hub.PizzaQuoteStatus>({});
  if (from.cost !== undefined) to.cost = from.cost;
  to.available = from.available;
  if (from.reasons !== undefined) to.reasons = [...from.reasons];
  return to;
}

function pizzaSpecToHub(from: v1beta1.PizzaSpec): hub.PizzaSpec {
  return { toppings: (from.toppings ?? []).map(pizzaToppingToHub) };
}

function pizzaSpecFromHub(from: hub.PizzaSpec): v1beta1.PizzaSpec {
  const to: v1beta1.PizzaSpec = {};
  if (runtime.isPresent(from.toppings)) to.toppings = from.toppings.map(pizzaToppingFromHub);
  return to;
}

function pizzaStatusToHub(from: hub.PizzaStatus): hub.PizzaStatus {
  const to: hub.PizzaStatus = {};
  if (from.cost !== undefined) to.cost = from.cost;
  return to;
}

function pizzaStatusFromHub(from: hub.PizzaStatus): hub.PizzaStatus {
  const to: hub.PizzaStatus = {};
  if (from.cost !== undefined) to.cost = from.cost;
  return to;
}

function reservationToHub(from: hub.Reservation): hub.Reservation {
  return { topping: from.topping, uid: from.uid, portions: from.portions };
}

function reservationFromHub(from: hub.Reservation): hub.Reservation {
  return { topping: from.topping, uid: from.uid, portions: from.portions };
}

function conditionToHub(from: runtime.Condition): runtime.Condition {
  const to = runtime.unfinished<runtime.Condition>({ type: from.type, status: from.status });
  if (from.observedGeneration !== undefined) to.observedGeneration = from.observedGeneration;
  to.lastTransitionTime = from.lastTransitionTime;
  to.reason = from.reason;
  to.message = from.message;
  return to;
}

function conditionFromHub(from: runtime.Condition): runtime.Condition {
  const to = runtime.unfinished<runtime.Condition>({ type: from.type, status: from.status });
  if (from.observedGeneration !== undefined) to.observedGeneration = from.observedGeneration;
  to.lastTransitionTime = from.lastTransitionTime;
  to.reason = from.reason;
  to.message = from.message;
  return to;
}

function pizzaToppingToHub(from: hub.PizzaTopping): hub.PizzaTopping {
  return { name: from.name, quantity: runtime.orElse(from.quantity, 1) };
}

function pizzaToppingFromHub(from: hub.PizzaTopping): hub.PizzaTopping {
  return { name: from.name, quantity: from.quantity };
}
