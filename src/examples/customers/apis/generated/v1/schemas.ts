// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';

const customerDefinition: runtime.Schema = {
  type: 'object',
  description: 'A row of the table `customers`. Its region is its namespace.',
  required: ['spec'],
  properties: {
    apiVersion: { type: 'string', description: 'The group and version that this object is written in.' },
    kind: { type: 'string', description: "The name of this object's type." },
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    spec: { $ref: '#/definitions/com.example.crm.v1.CustomerSpec' },
  },
};

const customerSpecDefinition: runtime.Schema = {
  type: 'object',
  required: ['email'],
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
  root: 'com.example.crm.v1.Customer',
  definitions: {
    ...runtime.metaDefinitions,
    'com.example.crm.v1.Customer': customerDefinition,
    'com.example.crm.v1.CustomerSpec': customerSpecDefinition,
  },
};
