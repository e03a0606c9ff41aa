// Code generated from the API types. DO NOT EDIT.

import type * as runtime from '../../../../apiserver/runtime.js';
import * as client from '../../../../client/index.js';
import type * as v1 from '../v1/types.js';

export interface Clientset {
  readonly v1: { readonly customers: client.NamespacedClient<v1.Customer & runtime.VersionedObject> };
}

export const clientset = (cluster: client.ClusterClient): Clientset => ({
  v1: {
    customers: client.namespaced<v1.Customer & runtime.VersionedObject>(cluster, {
      apiVersion: 'crm.example.com/v1',
      kind: 'Customer',
      plural: 'customers',
    }),
  },
});

const v1Kinds: {
  readonly Customer: client.ObjectType<v1.Customer & runtime.VersionedObject, true>;
} = {
  Customer: { apiVersion: 'crm.example.com/v1', kind: 'Customer', plural: 'customers', namespaced: true },
};
export { v1Kinds as v1 };
