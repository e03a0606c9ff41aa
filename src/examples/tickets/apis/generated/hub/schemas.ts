// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';

const ticketDefinition: runtime.Schema = {
  type: 'object',
  description: 'A ticket in the help desk. Its project is its namespace.',
  required: ['spec'],
  properties: {
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    spec: { $ref: '#/definitions/com.example.helpdesk.hub.TicketSpec' },
  },
};

const ticketSpecDefinition: runtime.Schema = {
  type: 'object',
  required: ['subject', 'open'],
  properties: {
    subject: { type: 'string', description: 'What is wrong.', minLength: 1 },
    open: { type: 'boolean', description: 'Whether anyone still needs to act.', default: true },
  },
};

export const ticketSchema: runtime.SchemaDocument = {
  root: 'com.example.helpdesk.hub.Ticket',
  definitions: {
    ...runtime.metaDefinitions,
    'com.example.helpdesk.hub.Ticket': ticketDefinition,
    'com.example.helpdesk.hub.TicketSpec': ticketSpecDefinition,
  },
};
