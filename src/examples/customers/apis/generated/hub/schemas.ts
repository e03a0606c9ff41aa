// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';

const customerDefinition: runtime.Schema = {
  type: 'object',
  description: 'A row of the table `customers`. Its region is its namespace.',
  required: ['spec'],
  properties: {
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    spec: { $ref: '#/definitions/com.example.crm.hub.CustomerSpec' },
  },
};

const customerSpecDefinition: runtime.Schema = {
  type: 'object',
  required: ['email', 'plan', 'seats'],
  properties: {
    email: { type: 'string', description: 'Where invoices go.', maxLength: 254 },
    plan: {
      type: 'string',
      enum: ['Free', 'Team', 'Enterprise'],
      description: 'What the customer pays for.',
      default: 'Free',
    },
    seats: { type: 'integer', description: 'How many people may sign in.', format: 'int32', minimum: 1, default: 1 },
  },
};

export const customerSchema: runtime.SchemaDocument = {
  root: 'com.example.crm.hub.Customer',
  definitions: {
    ...runtime.metaDefinitions,
    'com.example.crm.hub.Customer': customerDefinition,
    'com.example.crm.hub.CustomerSpec': customerSpecDefinition,
  },
};
