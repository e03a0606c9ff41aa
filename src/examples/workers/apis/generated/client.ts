// Code generated from the API types. DO NOT EDIT.

import type * as runtime from '../../../../apiserver/runtime.js';
import * as client from '../../../../client/index.js';
import type * as v1 from '../v1/types.js';

export interface Clientset {
  readonly v1: { readonly workerpools: client.NamespacedClient<v1.WorkerPool & runtime.VersionedObject> };
}

export const clientset = (cluster: client.ClusterClient): Clientset => ({
  v1: {
    workerpools: client.namespaced<v1.WorkerPool & runtime.VersionedObject>(cluster, {
      apiVersion: 'workers.example.com/v1',
      kind: 'WorkerPool',
      plural: 'workerpools',
    }),
  },
});

const v1Kinds: {
  readonly WorkerPool: client.ObjectType<v1.WorkerPool & runtime.VersionedObject, true>;
} = {
  WorkerPool: { apiVersion: 'workers.example.com/v1', kind: 'WorkerPool', plural: 'workerpools', namespaced: true },
};
export { v1Kinds as v1 };
