// Code generated from the API types. DO NOT EDIT.

import type * as runtime from '../../../../apiserver/runtime.js';
import * as client from '../../../../client/index.js';
import type * as v1 from '../v1/types.js';

export interface Clientset {
  readonly v1: { readonly tickets: client.NamespacedClient<v1.Ticket & runtime.VersionedObject> };
}

export const clientset = (cluster: client.ClusterClient): Clientset => ({
  v1: {
    tickets: client.namespaced<v1.Ticket & runtime.VersionedObject>(cluster, {
      apiVersion: 'helpdesk.example.com/v1',
      kind: 'Ticket',
      plural: 'tickets',
    }),
  },
});

const v1Kinds: {
  readonly Ticket: client.ObjectType<v1.Ticket & runtime.VersionedObject, true>;
} = {
  Ticket: { apiVersion: 'helpdesk.example.com/v1', kind: 'Ticket', plural: 'tickets', namespaced: true },
};
export { v1Kinds as v1 };
