// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as types2 from '../../hub/types.js';
import type * as v1beta1 from '../../v1beta1/types.js';

export function copyOrder(from: v1beta1.Order & runtime.VersionedObject): v1beta1.Order & runtime.VersionedObject {
  const to = runtime.unfinished<v1beta1.Order & runtime.VersionedObject>({
    apiVersion: from.apiVersion,
    kind: from.kind,
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = copyOrderSpec(from.spec);
  if (from.status !== undefined) to.status = copyOrderStatus(from.status);
  return to;
}

function copyOrderSpec(from: types2.OrderSpec): types2.OrderSpec {
  const to = runtime.unfinished<types2.OrderSpec>({});
  if (runtime.isPresent(from.pizza)) to.pizza = from.pizza;
  if (runtime.isPresent(from.count)) to.count = from.count;
  return to;
}

function copyOrderStatus(from: types2.OrderStatus): types2.OrderStatus {
  const to: types2.OrderStatus = {};
  if (from.phase !== undefined) to.phase = from.phase;
  if (from.reserved !== undefined) to.reserved = from.reserved.map(copyReservation);
  if (from.conditions !== undefined) to.conditions = from.conditions.map(copyCondition);
  if (from.observedGeneration !== undefined) to.observedGeneration = from.observedGeneration;
  return to;
}

function copyReservation(from: types2.Reservation): types2.Reservation {
  const to = runtime.unfinished<types2.Reservation>({});
  if (runtime.isPresent(from.topping)) to.topping = from.topping;
  if (runtime.isPresent(from.uid)) to.uid = from.uid;
  if (runtime.isPresent(from.portions)) to.portions = from.portions;
  return to;
}

function copyCondition(from: runtime.Condition): runtime.Condition {
  const to = runtime.unfinished<runtime.Condition>({});
  if (runtime.isPresent(from.type)) to.type = from.type;
  if (runtime.isPresent(from.status)) to.status = from.status;
  if (from.observedGeneration !== undefined) to.observedGeneration = from.observedGeneration;
  if (runtime.isPresent(from.lastTransitionTime)) to.lastTransitionTime = from.lastTransitionTime;
  if (runtime.isPresent(from.reason)) to.reason = from.reason;
  if (runtime.isPresent(from.message)) to.message = from.message;
  return to;
}

export function copyPizzaQuote(from: v1beta1.PizzaQuote & runtime.VersionedObject): v1beta1.PizzaQuote & runtime.VersionedObject {
  const to = runtime.unfinished<v1beta1.PizzaQuote & runtime.VersionedObject>({
    apiVersion: from.apiVersion,
    kind: from.kind,
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = copyPizzaQuoteSpec(from.spec);
  if (from.status !== undefined) to.status = copyPizzaQuoteStatus(from.status);
  return to;
}

function copyPizzaQuoteSpec(from: types2.PizzaQuoteSpec): types2.PizzaQuoteSpec {
  const to = runtime.unfinished<types2.PizzaQuoteSpec>({});
  if (runtime.isPresent(from.pizza)) to.pizza = from.pizza;
  if (runtime.isPresent(from.count)) to.count = from.count;
  return to;
}

function copyPizzaQuoteStatus(from: types2.PizzaQuoteStatus): types2.PizzaQuoteStatus {
  const to = runtime.unfinished<types2.PizzaQuoteStatus>({});
  if (from.cost !== undefined) to.cost = from.cost;
  if (runtime.isPresent(from.available)) to.available = from.available;
  if (from.reasons !== undefined) to.reasons = [...from.reasons];
  return to;
}

export function copyPizza(from: v1beta1.Pizza): v1beta1.Pizza {
  const to: v1beta1.Pizza = { apiVersion: from.apiVersion, kind: from.kind, metadata: runtime.copyMetadataOf(from) };
  if (from.spec !== undefined) to.spec = copyPizzaSpec(from.spec);
  if (from.status !== undefined) to.status = copyPizzaStatus(from.status);
  return to;
}

function copyPizzaSpec(from: v1beta1.PizzaSpec): v1beta1.PizzaSpec {
  const to: v1beta1.PizzaSpec = {};
  if (from.toppings !== undefined) to.toppings = from.toppings.map(copyPizzaTopping);
  return to;
}

function copyPizzaStatus(from: types2.PizzaStatus): types2.PizzaStatus {
  const to: types2.PizzaStatus = {};
  if (from.cost !== undefined) to.cost = from.cost;
  return to;
}

function copyPizzaTopping(from: types2.PizzaTopping): types2.PizzaTopping {
  const to = runtime.unfinished<types2.PizzaTopping>({});
  if (runtime.isPresent(from.name)) to.name = from.name;
  if (runtime.isPresent(from.quantity)) to.quantity = from.quantity;
  return to;
}
