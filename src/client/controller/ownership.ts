import type { ObjectMeta, OwnerReference, VersionedObject } from '../../machinery/meta/types.js';
import type { Named } from '../typed/endpoint.js';

interface Dependent {
  readonly metadata: Pick<ObjectMeta, 'namespace' | 'ownerReferences'>;
}

/** The reference to the one owner that manages the object, if it has such an owner. */
export const controllerOf = ({ metadata }: Dependent): OwnerReference | undefined =>
  metadata.ownerReferences?.find(({ controller }) => controller);

/** It goes by the UID, so an earlier owner of the same name does not count. */
export const isControlledBy = (object: Dependent, { metadata: { uid } }: VersionedObject): boolean =>
  uid !== undefined && controllerOf(object)?.uid === uid;

/**
 * A copy of the object, in the owner's namespace, that is deleted when the owner is. Unless `controller` is false, the
 * owner becomes the one that manages it. Throws if another does, or if the object is in another namespace.
 *
 * @example
 * ```ts
 * import { clientFor, withOwner, type ClusterClient } from 'pizza-apiserver/client';
 * import { ConfigMap, Secret } from 'pizza-apiserver/core';
 *
 * declare const cluster: ClusterClient;
 *
 * const settings = await clientFor(cluster, ConfigMap).in('shop').get('settings');
 * await clientFor(cluster, Secret).in('shop').create(withOwner({ metadata: { name: 'keys' } }, settings));
 * ```
 */
export function withOwner<T extends { readonly metadata: ObjectMeta }>(
  object: T,
  owner: Named<VersionedObject>,
  { controller = true } = {},
): T {
  const { apiVersion, kind, metadata } = owner;
  const { name, uid } = metadata;
  if (uid === undefined) throw new Error(`the ${kind} ${name} has no UID: an owner must be read from the server`);
  const namespace = object.metadata.namespace || metadata.namespace;
  // The garbage collector would look for the owner there, find none, and delete the object.
  if (metadata.namespace && namespace !== metadata.namespace) {
    throw new Error(`the ${kind} ${metadata.namespace}/${name} cannot own an object in another namespace`);
  }
  const current = controllerOf(object);
  if (controller && current && current.uid !== uid) {
    throw new Error(`the object is already controlled by the ${current.kind} ${current.name}`);
  }
  const reference = { apiVersion, kind, name, uid, ...(controller && { controller, blockOwnerDeletion: true }) };
  const others = object.metadata.ownerReferences?.filter((each) => each.uid !== uid) ?? [];
  return { ...object, metadata: { ...object.metadata, namespace, ownerReferences: [...others, reference] } };
}
