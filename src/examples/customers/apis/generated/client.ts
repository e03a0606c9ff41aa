// Code generated from the API types. DO NOT EDIT.

import type * as runtime from '../../../../apiserver/runtime.js';
import * as client from '../../../../client/index.js';
import type * as v1 from '../v1/types.js';

export type V1CustomerDraft = runtime.BeforeDefaults<v1.Customer & runtime.VersionedObject, 'apiVersion' | 'kind', {
  spec: V1CustomerSpecDraft;
}>;

export type V1CustomerSpecDraft = runtime.BeforeDefaults<v1.CustomerSpec, 'plan' | 'seats'>;

export interface Clientset {
  readonly v1: { readonly customers: client.NamespacedClient<v1.Customer & runtime.VersionedObject, V1CustomerDraft> };
}

export const clientset = (cluster: client.ClusterClient): Clientset => ({
  v1: { customers: client.clientFor(cluster, v1Kinds.Customer) },
});

const v1Kinds: {
  readonly Customer: client.ObjectType<v1.Customer & runtime.VersionedObject, true> & runtime.HasDraft<V1CustomerDraft>;
} = {
  Customer: { apiVersion: 'crm.example.com/v1', kind: 'Customer', plural: 'customers', namespaced: true },
};
export { v1Kinds as v1 };
