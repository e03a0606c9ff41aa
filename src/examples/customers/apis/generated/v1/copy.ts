// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1 from '../../v1/types.js';

export function copyCustomer(from: v1.Customer & runtime.VersionedObject): v1.Customer & runtime.VersionedObject {
  const to = runtime.unfinished<v1.Customer & runtime.VersionedObject>({
    apiVersion: from.apiVersion,
    kind: from.kind,
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = copyCustomerSpec(from.spec);
  return to;
}

function copyCustomerSpec(from: v1.CustomerSpec): v1.CustomerSpec {
  const to = runtime.unfinished<v1.CustomerSpec>({});
  if (runtime.isPresent(from.email)) to.email = from.email;
  if (runtime.isPresent(from.plan)) to.plan = from.plan;
  if (runtime.isPresent(from.seats)) to.seats = from.seats;
  return to;
}
