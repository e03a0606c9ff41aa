// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as types2 from '../../hub/types.js';
import type * as v1alpha1 from '../../v1alpha1/types.js';

export function copyTopping(from: v1alpha1.Topping & runtime.VersionedObject): v1alpha1.Topping & runtime.VersionedObject {
  const to = runtime.unfinished<v1alpha1.Topping & runtime.VersionedObject>({
    apiVersion: from.apiVersion,
    kind: from.kind,
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = copyToppingSpec(from.spec);
  if (from.status !== undefined) to.status = copyToppingStatus(from.status);
  return to;
}

function copyToppingSpec(from: types2.ToppingSpec): types2.ToppingSpec {
  const to = runtime.unfinished<types2.ToppingSpec>({});
  if (runtime.isPresent(from.cost)) to.cost = from.cost;
  if (from.stock !== undefined) to.stock = from.stock;
  return to;
}

function copyToppingStatus(from: types2.ToppingStatus): types2.ToppingStatus {
  const to: types2.ToppingStatus = {};
  if (from.reserved !== undefined) to.reserved = from.reserved;
  return to;
}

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

function copyPizzaStatus(from: types2.PizzaStatus): types2.PizzaStatus {
  const to: types2.PizzaStatus = {};
  if (from.cost !== undefined) to.cost = from.cost;
  return to;
}
