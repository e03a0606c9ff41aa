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

const customerV1: runtime.KindVersion<hub.Customer, v1.Customer & runtime.VersionedObject> = {
  name: 'v1',
  apiVersion: 'crm.example.com/v1',
  isHub: true,
  columns: [
    { name: 'Email', type: 'string', description: 'Where invoices go.', path: ['spec', 'email'] },
    { name: 'Plan', type: 'string', description: 'What the customer pays for.', path: ['spec', 'plan'] },
    { name: 'Seats', type: 'integer', description: 'How many people may sign in.', path: ['spec', 'seats'] },
  ],
  selectableFields: ['spec.email', 'spec.plan'],
  schema: v1Schemas.customerSchema,
  keepsMetadata: true,
  setDefaults: v1Defaults.setCustomerDefaults,
  toHub: v1Conversions.customerToHub,
  fromHub: v1Conversions.customerFromHub,
  copy: v1Copy.copyCustomer,
};

const customerKind: runtime.Kind<hub.Customer> = {
  group: 'crm.example.com',
  name: 'Customer',
  plural: 'customers',
  singular: 'customer',
  namespaced: true,
  shortNames: [],
  categories: [],
  hasStatus: false,
  hubSchema: hubSchemas.customerSchema,
  versions: [customerV1],
  storageVersion: 'v1',
  copy: hubCopy.copyCustomer,
};

export const kinds = { Customer: customerKind } as const;

export const scheme = new runtime.Scheme(Object.values(kinds));
