// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1 from '../../v1/types.js';

export function setTicketDefaults(object: v1.Ticket & runtime.VersionedObject): void {
  runtime.defaultMetadata(object);
  if (runtime.isPresent(object.spec)) setTicketSpecDefaults(object.spec);
}

function setTicketSpecDefaults(object: v1.TicketSpec): void {
  if (!runtime.isPresent(object.open)) object.open = true;
}
