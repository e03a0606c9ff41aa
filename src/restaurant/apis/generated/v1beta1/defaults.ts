// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as types2 from '../../hub/types.js';
import * as handWritten from '../../v1beta1/defaults.js';
import type * as v1beta1 from '../../v1beta1/types.js';

export function setOrderDefaults(object: v1beta1.Order & runtime.VersionedObject): void {
  runtime.defaultMetadata(object);
  if (runtime.isPresent(object.spec)) setOrderSpecDefaults(object.spec);
}

function setOrderSpecDefaults(object: types2.OrderSpec): void {
  if (!runtime.isPresent(object.count)) object.count = 1;
}

export function setPizzaQuoteDefaults(object: v1beta1.PizzaQuote & runtime.VersionedObject): void {
  runtime.defaultMetadata(object);
  if (runtime.isPresent(object.spec)) setPizzaQuoteSpecDefaults(object.spec);
}

function setPizzaQuoteSpecDefaults(object: types2.PizzaQuoteSpec): void {
  if (!runtime.isPresent(object.count)) object.count = 1;
}

export function setPizzaDefaults(object: v1beta1.Pizza): void {
  runtime.defaultMetadata(object);
  object.spec ??= {};
  if (runtime.isPresent(object.spec)) setPizzaSpecDefaults(object.spec);
}

function setPizzaSpecDefaults(object: v1beta1.PizzaSpec): void {
  handWritten.defaultPizzaSpec(object);
  if (runtime.isPresent(object.toppings)) for (const item of object.toppings) setPizzaToppingDefaults(item);
}

function setPizzaToppingDefaults(object: types2.PizzaTopping): void {
  if (!runtime.isPresent(object.quantity)) object.quantity = 1;
  handWritten.defaultPizzaTopping(object);
}
