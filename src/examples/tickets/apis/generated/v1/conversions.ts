// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1/types.js';
import type * as v1 from '../../v1/types.js';

export function ticketToHub(from: v1.Ticket & runtime.VersionedObject): hub.Ticket {
  const to = runtime.unfinished<hub.Ticket>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = ticketSpecToHub(from.spec);
  return to;
}

export function ticketFromHub(from: hub.Ticket): v1.Ticket & runtime.VersionedObject {
  const to = runtime.unfinished<v1.Ticket & runtime.VersionedObject>({
    apiVersion: 'helpdesk.example.com/v1',
    kind: 'Ticket',
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = ticketSpecFromHub(from.spec);
  return to;
}

function ticketSpecToHub(from: v1.TicketSpec): hub.TicketSpec {
  return { subject: from.subject, open: runtime.orElse(from.open, true) };
}

function ticketSpecFromHub(from: hub.TicketSpec): v1.TicketSpec {
  return { subject: from.subject, open: from.open };
}
