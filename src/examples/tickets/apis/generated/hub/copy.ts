// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1/types.js';

export function copyTicket(from: hub.Ticket): hub.Ticket {
  const to = runtime.unfinished<hub.Ticket>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = copyTicketSpec(from.spec);
  return to;
}

function copyTicketSpec(from: hub.TicketSpec): hub.TicketSpec {
  return { subject: from.subject, open: from.open };
}
