// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1 from '../../v1/types.js';

export function setCustomerDefaults(object: v1.Customer & runtime.VersionedObject): void {
  runtime.defaultMetadata(object);
  if (runtime.isPresent(object.spec)) setCustomerSpecDefaults(object.spec);
}

function setCustomerSpecDefaults(object: v1.CustomerSpec): void {
  if (!runtime.isPresent(object.plan)) object.plan = 'Free';
  if (!runtime.isPresent(object.seats)) object.seats = 1;
}
