// Code generated from the API types. DO NOT EDIT.

import type * as runtime from '../../../../apiserver/runtime.js';
import * as client from '../../../../client/index.js';
import type * as v1 from '../v1/types.js';

export interface Clientset {
  readonly v1: { readonly reports: client.NamespacedClient<v1.Report & runtime.VersionedObject> };
}

export const clientset = (cluster: client.ClusterClient): Clientset => ({
  v1: { reports: client.clientFor(cluster, v1Kinds.Report) },
});

const v1Kinds: {
  readonly Report: client.ObjectType<v1.Report & runtime.VersionedObject, true>;
} = {
  Report: { apiVersion: 'scans.example.com/v1', kind: 'Report', plural: 'reports', namespaced: true },
};
export { v1Kinds as v1 };
