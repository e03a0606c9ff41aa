// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as v1alpha1 from '../../v1alpha1/types.js';

export function copyPizza(from: v1alpha1.Pizza): v1alpha1.Pizza {
  const to: v1alpha1.Pizza = { apiVersion: from.apiVersion, kind: from.kind, metadata: runtime.copyMetadataOf(from) };
  if (from.spec !== undefined) to.spec = copyPizzaSpec(from.spec);
  if (from.status !== undefined) to.status = copyPizzaStatus(from.status);
  return to;
}

function copyPizzaSpec(from: v1alpha1.PizzaSpec): v1alpha1.PizzaSpec {
  const to: v1alpha1.PizzaSpec = {};
  if (from.toppings !== undefined) to.toppings = [...from.toppings];
  return to;
}

function copyPizzaStatus(from: v1alpha1.PizzaStatus): v1alpha1.PizzaStatus {
  const to: v1alpha1.PizzaStatus = {};
  if (from.cost !== undefined) to.cost = from.cost;
  return to;
}

export function copyTopping(from: v1alpha1.Topping): v1alpha1.Topping {
  const to = runtime.unfinished<v1alpha1.Topping>({
    apiVersion: from.apiVersion,
    kind: from.kind,
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = copyToppingSpec(from.spec);
  if (from.status !== undefined) to.status = copyToppingStatus(from.status);
  return to;
}

function copyToppingSpec(from: v1alpha1.ToppingSpec): v1alpha1.ToppingSpec {
  const to = runtime.unfinished<v1alpha1.ToppingSpec>({});
  if (runtime.isPresent(from.cost)) to.cost = from.cost;
  if (from.stock !== undefined) to.stock = from.stock;
  return to;
}

function copyToppingStatus(from: v1alpha1.ToppingStatus): v1alpha1.ToppingStatus {
  const to: v1alpha1.ToppingStatus = {};
  if (from.reserved !== undefined) to.reserved = from.reserved;
  return to;
}
