// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as hub from '../../hub/types.js';
import * as handWritten from '../../v1alpha1/conversions.js';
import type * as v1alpha1 from '../../v1alpha1/types.js';

export function toppingToHub(from: v1alpha1.Topping & runtime.VersionedObject): hub.Topping {
  const to = runtime.unfinished<hub.Topping>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = toppingSpecToHub(from.spec);
  if (from.status !== undefined) to.status = toppingStatusToHub(from.status);
  return to;
}

export function toppingFromHub(from: hub.Topping): v1alpha1.Topping & runtime.VersionedObject {
  const to = runtime.unfinished<v1alpha1.Topping & runtime.VersionedObject>({
    apiVersion: 'restaurant.programming-kubernetes.info/v1alpha1',
    kind: 'Topping',
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = toppingSpecFromHub(from.spec);
  if (from.status !== undefined) to.status = toppingStatusFromHub(from.status);
  return to;
}

export function pizzaToHub(from: v1alpha1.Pizza): hub.Pizza {
  const to: hub.Pizza = { metadata: runtime.copyMetadataOf(from), spec: pizzaSpecToHub(from.spec ?? {}) };
  if (from.status !== undefined) to.status = pizzaStatusToHub(from.status);
  return to;
}

export function pizzaFromHub(from: hub.Pizza): v1alpha1.Pizza {
  const to: v1alpha1.Pizza = {
    apiVersion: 'restaurant.programming-kubernetes.info/v1alpha1',
    kind: 'Pizza',
    metadata: runtime.copyMetadataOf(from),
  };
  if (runtime.isPresent(from.spec)) to.spec = pizzaSpecFromHub(from.spec);
  if (from.status !== undefined) to.status = pizzaStatusFromHub(from.status);
  return to;
}

function toppingSpecToHub(from: hub.ToppingSpec): hub.ToppingSpec {
  const to: hub.ToppingSpec = { cost: from.cost };
  if (from.stock !== undefined) to.stock = from.stock;
  return to;
}

function toppingSpecFromHub(from: hub.ToppingSpec): hub.ToppingSpec {
  const to: hub.ToppingSpec = { cost: from.cost };
  if (from.stock !== undefined) to.stock = from.stock;
  return to;
}

function toppingStatusToHub(from: hub.ToppingStatus): hub.ToppingStatus {
  const to: hub.ToppingStatus = {};
  if (from.reserved !== undefined) to.reserved = from.reserved;
  return to;
}

function toppingStatusFromHub(from: hub.ToppingStatus): hub.ToppingStatus {
  const to: hub.ToppingStatus = {};
  if (from.reserved !== undefined) to.reserved = from.reserved;
  return to;
}

function pizzaSpecToHub(from: v1alpha1.PizzaSpec): hub.PizzaSpec {
  const byHand = handWritten.pizzaSpecToHub(from);
  return { toppings: byHand.toppings };
}

function pizzaSpecFromHub(from: hub.PizzaSpec): v1alpha1.PizzaSpec {
  const byHand = handWritten.pizzaSpecFromHub(from);
  const to: v1alpha1.PizzaSpec = {};
  if (byHand.toppings !== undefined) to.toppings = byHand.toppings;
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
