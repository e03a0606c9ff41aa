// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import * as handWritten from '../../v1alpha1/defaults.js';
import type * as v1alpha1 from '../../v1alpha1/types.js';

export function setToppingDefaults(object: v1alpha1.Topping & runtime.VersionedObject): void {
  runtime.defaultMetadata(object);
}

export function setPizzaDefaults(object: v1alpha1.Pizza): void {
  runtime.defaultMetadata(object);
  object.spec ??= {};
  if (runtime.isPresent(object.spec)) setPizzaSpecDefaults(object.spec);
}

function setPizzaSpecDefaults(object: v1alpha1.PizzaSpec): void {
  handWritten.defaultPizzaSpec(object);
}
