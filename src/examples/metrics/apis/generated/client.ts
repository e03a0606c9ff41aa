// Code generated from the API types. DO NOT EDIT.

import type * as runtime from '../../../../apiserver/runtime.js';
import * as client from '../../../../client/index.js';
import type * as v1beta2 from '../v1beta2/types.js';

export interface Clientset {
  readonly v1beta2: { readonly services: client.NamespacedClient<v1beta2.MetricValueList & runtime.VersionedObject> };
}

export const clientset = (cluster: client.ClusterClient): Clientset => ({
  v1beta2: { services: client.clientFor(cluster, v1beta2Kinds.MetricValueList) },
});

const v1beta2Kinds: {
  readonly MetricValueList: client.ObjectType<v1beta2.MetricValueList & runtime.VersionedObject, true>;
} = {
  MetricValueList: {
    apiVersion: 'custom.metrics.k8s.io/v1beta2',
    kind: 'MetricValueList',
    plural: 'services',
    namespaced: true,
  },
};
export { v1beta2Kinds as v1beta2 };
