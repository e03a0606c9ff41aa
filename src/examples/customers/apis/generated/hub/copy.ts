// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1/types.js';

export function copyCustomer(from: hub.Customer): hub.Customer {
  const to = runtime.unfinished<hub.Customer>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = copyCustomerSpec(from.spec);
  return to;
}

function copyCustomerSpec(from: hub.CustomerSpec): hub.CustomerSpec {
  return { email: from.email, plan: from.plan, seats: from.seats };
}
