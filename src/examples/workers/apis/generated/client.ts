// Code generated from the API types. DO NOT EDIT.

import type * as runtime from '../../../../apiserver/runtime.js';
import * as client from '../../../../client/index.js';
import type * as v1 from '../v1/types.js';

export type V1WorkerPoolDraft = runtime.BeforeDefaults<v1.WorkerPool & runtime.VersionedObject, 'apiVersion' | 'kind' | 'spec', {
  spec: V1WorkerPoolSpecDraft;
}>;

export type V1WorkerPoolSpecDraft = runtime.BeforeDefaults<v1.WorkerPoolSpec, 'workers'>;

export interface Clientset {
  readonly v1: {
    readonly workerpools: client.NamespacedClient<v1.WorkerPool & runtime.VersionedObject, V1WorkerPoolDraft>;
  };
}

export const clientset = (cluster: client.ClusterClient): Clientset => ({
  v1: { workerpools: client.clientFor(cluster, v1Kinds.WorkerPool) },
});

const v1Kinds: {
  readonly WorkerPool: client.ObjectType<v1.WorkerPool & runtime.VersionedObject, true> & runtime.HasDraft<V1WorkerPoolDraft>;
} = {
  WorkerPool: { apiVersion: 'workers.example.com/v1', kind: 'WorkerPool', plural: 'workerpools', namespaced: true },
};
export { v1Kinds as v1 };
