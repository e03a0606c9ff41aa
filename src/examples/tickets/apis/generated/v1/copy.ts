// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1 from '../../v1/types.js';

export function copyTicket(from: v1.Ticket & runtime.VersionedObject): v1.Ticket & runtime.VersionedObject {
  const to = runtime.unfinished<v1.Ticket & runtime.VersionedObject>({
    apiVersion: from.apiVersion,
    kind: from.kind,
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = copyTicketSpec(from.spec);
  return to;
}

function copyTicketSpec(from: v1.TicketSpec): v1.TicketSpec {
  const to = runtime.unfinished<v1.TicketSpec>({});
  if (runtime.isPresent(from.subject)) to.subject = from.subject;
  if (runtime.isPresent(from.open)) to.open = from.open;
  return to;
}
