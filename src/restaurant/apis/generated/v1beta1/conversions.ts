// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as hub from '../../hub/types.js';
import type * as v1beta1 from '../../v1beta1/types.js';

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
    spec: pizzaSpecFromHub(from.spec),
  };
  if (from.status !== undefined) to.status = pizzaStatusFromHub(from.status);
  return to;
}

function pizzaSpecToHub(from: v1beta1.PizzaSpec): hub.PizzaSpec {
  return { toppings: (from.toppings ?? []).map(pizzaToppingToHub) };
}

function pizzaSpecFromHub(from: hub.PizzaSpec): v1beta1.PizzaSpec {
  return { toppings: from.toppings.map(pizzaToppingFromHub) };
}

function pizzaStatusToHub(from: v1beta1.PizzaStatus): hub.PizzaStatus {
  const to: hub.PizzaStatus = {};
  if (from.cost !== undefined) to.cost = from.cost;
  return to;
}

function pizzaStatusFromHub(from: hub.PizzaStatus): v1beta1.PizzaStatus {
  const to: v1beta1.PizzaStatus = {};
  if (from.cost !== undefined) to.cost = from.cost;
  return to;
}

function pizzaToppingToHub(from: v1beta1.PizzaTopping): hub.PizzaTopping {
  return { name: from.name, quantity: from.quantity ?? 1 };
}

function pizzaToppingFromHub(from: hub.PizzaTopping): v1beta1.PizzaTopping {
  return { name: from.name, quantity: from.quantity };
}
