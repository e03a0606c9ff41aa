// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1 from '../../v1/types.js';

export function setCustomerDefaults(object: v1.Customer): void {
  runtime.defaultMetadata(object);
  if (runtime.isPresent(object.spec)) setCustomerSpecDefaults(object.spec);
}

function setCustomerSpecDefaults(object: v1.CustomerSpec): void {
  object.plan ??= 'Free';
  object.seats ??= 1;
}
