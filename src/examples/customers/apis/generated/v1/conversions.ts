// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1/types.js';
import type * as v1 from '../../v1/types.js';

export function customerToHub(from: v1.Customer & runtime.VersionedObject): hub.Customer {
  return { metadata: runtime.copyMetadataOf(from), spec: customerSpecToHub(from.spec) };
}

export function customerFromHub(from: hub.Customer): v1.Customer & runtime.VersionedObject {
  return {
    apiVersion: 'crm.example.com/v1',
    kind: 'Customer',
    metadata: runtime.copyMetadataOf(from),
    spec: customerSpecFromHub(from.spec),
  };
}

function customerSpecToHub(from: v1.CustomerSpec): hub.CustomerSpec {
  return { email: from.email, plan: runtime.orElse(from.plan, 'Free'), seats: runtime.orElse(from.seats, 1) };
}

function customerSpecFromHub(from: hub.CustomerSpec): v1.CustomerSpec {
  return { email: from.email, plan: from.plan, seats: from.seats };
}
