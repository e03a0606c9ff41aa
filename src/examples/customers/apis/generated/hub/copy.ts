// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1/types.js';

export function copyCustomer(from: hub.Customer): hub.Customer {
  return { metadata: runtime.copyMetadataOf(from), spec: copyCustomerSpec(from.spec) };
}

function copyCustomerSpec(from: hub.CustomerSpec): hub.CustomerSpec {
  return { email: from.email, plan: from.plan, seats: from.seats };
}
