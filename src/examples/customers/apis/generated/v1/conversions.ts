// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1/types.js';
import type * as v1 from '../../v1/types.js';

export function customerToHub(from: v1.Customer & runtime.VersionedObject): hub.Customer {
  const to = runtime.unfinished<hub.Customer>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = customerSpecToHub(from.spec);
  return to;
}

export function customerFromHub(from: hub.Customer): v1.Customer & runtime.VersionedObject {
  const to = runtime.unfinished<v1.Customer & runtime.VersionedObject>({
    apiVersion: 'crm.example.com/v1',
    kind: 'Customer',
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = customerSpecFromHub(from.spec);
  return to;
}

function customerSpecToHub(from: v1.CustomerSpec): hub.CustomerSpec {
  return { email: from.email, plan: runtime.orElse(from.plan, 'Free'), seats: runtime.orElse(from.seats, 1) };
}

function customerSpecFromHub(from: hub.CustomerSpec): v1.CustomerSpec {
  return { email: from.email, plan: from.plan, seats: from.seats };
}
