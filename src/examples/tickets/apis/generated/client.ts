// Code generated from the API types. DO NOT EDIT.

import type * as runtime from '../../../../apiserver/runtime.js';
import * as client from '../../../../client/index.js';
import type * as v1 from '../v1/types.js';

export type V1TicketDraft = runtime.BeforeDefaults<v1.Ticket & runtime.VersionedObject, 'apiVersion' | 'kind', {
  spec: V1TicketSpecDraft;
}>;

export type V1TicketSpecDraft = runtime.BeforeDefaults<v1.TicketSpec, 'open'>;

export interface Clientset {
  readonly v1: { readonly tickets: client.NamespacedClient<v1.Ticket & runtime.VersionedObject, V1TicketDraft> };
}

export const clientset = (cluster: client.ClusterClient): Clientset => ({
  v1: { tickets: client.clientFor(cluster, v1Kinds.Ticket) },
});

const v1Kinds: {
  readonly Ticket: client.ObjectType<v1.Ticket & runtime.VersionedObject, true> & runtime.HasDraft<V1TicketDraft>;
} = {
  Ticket: { apiVersion: 'helpdesk.example.com/v1', kind: 'Ticket', plural: 'tickets', namespaced: true },
};
export { v1Kinds as v1 };
