import type { X509Certificate } from 'node:crypto';
import { stringAt } from '../../../client/fields.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import type { Cluster } from '../../cluster/follow.js';
import { decodeBundle, encodeBundle } from './material.js';
import { NamedObject } from './named-object.js';

/** What an APIService trusted when it was read. */
export interface Registration {
  readonly object: NamedObject;
  readonly resourceVersion: string;
  readonly bundle: readonly X509Certificate[];
}

export function apiServiceObject(cluster: Cluster, name: string, signal: AbortSignal): NamedObject {
  const cures = {
    forbidden: `kubectl create clusterrole NAME --verb=get,list,watch,patch --resource=apiservices.apiregistration.k8s.io --resource-name=${name}, and bind it to the server's account`,
    missing: `apply the server's manifests again: they hold the APIService ${name}`,
  };
  const collectionPath = '/apis/apiregistration.k8s.io/v1/apiservices';
  return new NamedObject(cluster, { collectionPath, name, title: `APIService ${name}`, cures }, signal);
}

export async function readRegistration(object: NamedObject, service: NamespacedName): Promise<Registration> {
  const apiService = await object.send('GET');
  const target = ['namespace', 'name'].map((field) => stringAt(apiService, 'spec', 'service', field)).join('/');
  const own = `${service.namespace}/${service.name}`;
  // It belongs to another installation, whose requests a bundle from here would break.
  if (target !== own) throw new Error(`its spec.service is "${target}", but --serving-service is "${own}"`);
  return {
    object,
    resourceVersion: stringAt(apiService, 'metadata', 'resourceVersion'),
    bundle: decodeBundle(stringAt(apiService, 'spec', 'caBundle')),
  };
}

/** Fails with a 409 if the APIService has changed since it was read. */
export async function publish(
  { object, resourceVersion }: Registration,
  bundle: readonly X509Certificate[],
): Promise<void> {
  // Kubernetes refuses a caBundle beside insecureSkipTLSVerify.
  const spec = { caBundle: encodeBundle(bundle), insecureSkipTLSVerify: null };
  await object.send('PATCH', { metadata: { resourceVersion }, spec });
}
