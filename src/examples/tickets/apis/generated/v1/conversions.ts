// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1/types.js';
import type * as v1 from '../../v1/types.js';

export function ticketToHub(from: v1.Ticket & runtime.VersionedObject): hub.Ticket {
  return { metadata: runtime.copyMetadataOf(from), spec: ticketSpecToHub(from.spec) };
}

export function ticketFromHub(from: hub.Ticket): v1.Ticket & runtime.VersionedObject {
  return {
    apiVersion: 'helpdesk.example.com/v1',
    kind: 'Ticket',
    metadata: runtime.copyMetadataOf(from),
    spec: ticketSpecFromHub(from.spec),
  };
}

function ticketSpecToHub(from: v1.TicketSpec): hub.TicketSpec {
  return { subject: from.subject, open: runtime.orElse(from.open, true) };
}

function ticketSpecFromHub(from: hub.TicketSpec): v1.TicketSpec {
  return { subject: from.subject, open: from.open };
}
