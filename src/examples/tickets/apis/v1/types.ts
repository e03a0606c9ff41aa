import type { VersionedObject } from '../../../../apiserver/index.js';

export interface Ticket extends VersionedObject {
  spec: TicketSpec;
}

export interface TicketSpec {
  subject: string;
  open?: boolean;
}
