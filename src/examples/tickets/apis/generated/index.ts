// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as hub from '../v1/types.js';
import type * as v1 from '../v1/types.js';
import * as hubCopy from './hub/copy.js';
import * as hubSchemas from './hub/schemas.js';
import * as v1Conversions from './v1/conversions.js';
import * as v1Copy from './v1/copy.js';
import * as v1Defaults from './v1/defaults.js';
import * as v1Schemas from './v1/schemas.js';

const ticketV1: runtime.KindVersion<hub.Ticket, v1.Ticket & runtime.VersionedObject> = {
  name: 'v1',
  apiVersion: 'helpdesk.example.com/v1',
  isHub: true,
  columns: [
    { name: 'Subject', type: 'string', description: 'What is wrong.', path: ['spec', 'subject'] },
    { name: 'Open', type: 'boolean', description: 'Whether anyone still needs to act.', path: ['spec', 'open'] },
  ],
  selectableFields: ['spec.open'],
  schema: v1Schemas.ticketSchema,
  keepsMetadata: true,
  setDefaults: v1Defaults.setTicketDefaults,
  toHub: v1Conversions.ticketToHub,
  fromHub: v1Conversions.ticketFromHub,
  copy: v1Copy.copyTicket,
};

const ticketKind: runtime.Kind<hub.Ticket> = {
  group: 'helpdesk.example.com',
  name: 'Ticket',
  plural: 'tickets',
  singular: 'ticket',
  namespaced: true,
  shortNames: [],
  categories: [],
  hasStatus: false,
  hubSchema: hubSchemas.ticketSchema,
  versions: [ticketV1],
  storageVersion: 'v1',
  copy: hubCopy.copyTicket,
};

export const kinds = { Ticket: ticketKind } as const;

export const scheme = new runtime.Scheme(Object.values(kinds));
