// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as v1beta1 from '../../v1beta1/types.js';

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

function copyPizzaStatus(from: v1beta1.PizzaStatus): v1beta1.PizzaStatus {
  const to: v1beta1.PizzaStatus = {};
  if (from.cost !== undefined) to.cost = from.cost;
  return to;
}

function copyPizzaTopping(from: v1beta1.PizzaTopping): v1beta1.PizzaTopping {
  const to = runtime.unfinished<v1beta1.PizzaTopping>({});
  if (runtime.isPresent(from.name)) to.name = from.name;
  if (from.quantity !== undefined) to.quantity = from.quantity;
  return to;
}
