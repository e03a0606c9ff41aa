import type { Preconditions, VersionedObject } from '../../machinery/meta/types.js';
import type { HasDraft, ObjectType } from '../../machinery/scheme/object-type.js';
import type { ClusterClient } from '../cluster-client.js';
import type { Selectors } from '../list-watch.js';
import type { AsJson, ForeignObject, Sendable } from './as-json.js';
import { collectionMethods, selectorsOf, type CollectionMethods } from './collection-methods.js';
import { callFor, Endpoint, type CallOptions, type Named, type Query, type ResourceType } from './endpoint.js';
import { writeMethods, writeQuery, type Draft, type WriteMethods, type WriteOptions } from './write-methods.js';

/** Options of `delete` and `deleteCollection`, as in Kubernetes' DeleteOptions. */
export interface DeleteOptions extends CallOptions {
  readonly dryRun?: boolean;
  readonly gracePeriodSeconds?: number;
  readonly preconditions?: Preconditions;
  readonly propagationPolicy?: 'Background' | 'Foreground' | 'Orphan';
}

interface ObjectMethods<T extends VersionedObject, Foreign extends ForeignObject>
  extends CollectionMethods<T>, WriteMethods<T, Foreign> {
  /** Rejects with an error that `isNotFound` recognizes if there is none. */
  get(name: string, options?: CallOptions): Promise<Named<T>>;
  /** Rejects with an error that `isAlreadyExists` recognizes if the name is taken. */
  create(object: Draft<T> | Foreign, options?: WriteOptions): Promise<Named<T>>;
  /** Resolves once the deletion is accepted. Finalizers or a grace period may keep the object for longer. */
  delete(name: string, options?: DeleteOptions): Promise<void>;
  /** Deletes every object that the selectors match. With no selector, that is all of them. */
  deleteCollection(options?: DeleteOptions & Selectors): Promise<void>;
  /** The bytes of a subresource as they arrive, until the server ends them or the loop is left. */
  stream(
    name: string,
    subresource: string,
    options?: CallOptions & { readonly query?: Query },
  ): AsyncGenerator<Buffer, void>;
}

interface StatusMethods<T extends VersionedObject, Foreign extends ForeignObject> {
  updateStatus: WriteMethods<T, Foreign>['update'];
  patchStatus: WriteMethods<T>['patch'];
  applyStatus: WriteMethods<T, Foreign>['apply'];
}

/** The verbs of a cluster-scoped kind, or of a namespaced one in one namespace. */
export type ResourceClient<T extends VersionedObject, Foreign extends ForeignObject = never> = ObjectMethods<
  T,
  Foreign
> &
  ('status' extends keyof T ? StatusMethods<T, Foreign> : unknown);

/** Lists and watches across all namespaces. The other verbs need one. */
export interface NamespacedClient<
  T extends VersionedObject,
  Foreign extends ForeignObject = never,
> extends CollectionMethods<T> {
  in(namespace: string): ResourceClient<T, Foreign>;
}

/** The typed client of a kind that has no namespace. It is used as `namespaced` is, without `in()`. */
export function clusterScoped<T extends VersionedObject>(cluster: ClusterClient, type: ResourceType): ResourceClient<T>;
export function clusterScoped<T extends ForeignObject>(
  cluster: ClusterClient,
  type: ResourceType,
): ResourceClient<AsJson<T>, Sendable<T>>;
export function clusterScoped(cluster: ClusterClient, type: ResourceType): unknown {
  return resourceClient(new Endpoint(cluster, type));
}

/**
 * The typed client of a namespaced kind that neither the generator nor the entry point `/core` knows. `T` is a type of
 * your own, or one of @kubernetes/client-node's, whose times are then read as strings.
 *
 * @example
 * ```ts
 * import { ClusterClient, inClusterConfig, namespaced } from 'pizza-apiserver/client';
 *
 * interface Shelf {
 *   apiVersion: string;
 *   kind: string;
 *   metadata: { name?: string; namespace?: string };
 *   spec: { capacity: number };
 * }
 *
 * const cluster = await ClusterClient.open(inClusterConfig(process.env));
 * const shelves = namespaced<Shelf>(cluster, { apiVersion: 'example.com/v1', kind: 'Shelf', plural: 'shelves' });
 * await shelves.in('shop').patch('top', { spec: { capacity: 40 } });
 * ```
 */
export function namespaced<T extends VersionedObject>(cluster: ClusterClient, type: ResourceType): NamespacedClient<T>;
export function namespaced<T extends ForeignObject>(
  cluster: ClusterClient,
  type: ResourceType,
): NamespacedClient<AsJson<T>, Sendable<T>>;
export function namespaced(cluster: ClusterClient, type: ResourceType): unknown {
  return {
    ...collectionMethods(new Endpoint(cluster, type)),
    // From JavaScript, a missing namespace must be refused, and not taken for all of them.
    in: (namespace: string | undefined) => resourceClient(new Endpoint(cluster, type, namespace ?? '')),
  };
}

/** `clientFor`, with its cluster given. */
export interface ClientFor {
  <T extends VersionedObject, Sent extends ForeignObject = never>(
    type: ObjectType<T, true> & HasDraft<Sent>,
  ): NamespacedClient<T, Sent>;
  <T extends VersionedObject, Sent extends ForeignObject = never>(
    type: ObjectType<T, false> & HasDraft<Sent>,
  ): ResourceClient<T, Sent>;
}

/**
 * The typed client of a built-in kind, or of one of your own.
 *
 * @example
 * ```ts
 * import { clientFor, ClusterClient, inClusterConfig } from 'pizza-apiserver/client';
 * import { Deployment, Node } from 'pizza-apiserver/core';
 *
 * const cluster = await ClusterClient.open(inClusterConfig(process.env));
 * await clientFor(cluster, Deployment).in('shop').patch('web', { spec: { replicas: 3 } });
 * const { items } = await clientFor(cluster, Node).list({ labelSelector: 'disk=ssd' });
 * console.log(items.map(({ status }) => status?.allocatable));
 * ```
 */
export function clientFor<T extends VersionedObject, Sent extends ForeignObject = never>(
  cluster: ClusterClient,
  type: ObjectType<T, true> & HasDraft<Sent>,
): NamespacedClient<T, Sent>;
export function clientFor<T extends VersionedObject, Sent extends ForeignObject = never>(
  cluster: ClusterClient,
  type: ObjectType<T, false> & HasDraft<Sent>,
): ResourceClient<T, Sent>;
export function clientFor(cluster: ClusterClient, type: ObjectType): unknown {
  return type.namespaced ? namespaced(cluster, type) : clusterScoped(cluster, type);
}

export function clientsOf(cluster: ClusterClient): ClientFor;
export function clientsOf(cluster: ClusterClient): unknown {
  return (type: ObjectType) => (type.namespaced ? namespaced(cluster, type) : clusterScoped(cluster, type));
}

/** For code that takes a kind of either scope. A cluster-scoped one ignores the namespace. */
export const clientIn = <T extends VersionedObject>(cluster: ClusterClient, type: ObjectType<T>, namespace: string) =>
  resourceClient(new Endpoint<T>(cluster, type, type.namespaced ? namespace : undefined));

function resourceClient<T extends VersionedObject>(
  endpoint: Endpoint<T>,
): ObjectMethods<T, ForeignObject> & StatusMethods<T, ForeignObject> {
  const status = writeMethods(endpoint, 'status');

  async function remove(path: string, options: DeleteOptions, query?: Query): Promise<void> {
    const { gracePeriodSeconds, preconditions, propagationPolicy, dryRun } = options;
    const body = { gracePeriodSeconds, preconditions, propagationPolicy, dryRun: dryRun ? ['All'] : undefined };
    await endpoint.cluster.send(callFor({ method: 'DELETE', path, query, body }, options));
  }

  return {
    ...collectionMethods(endpoint),
    ...writeMethods(endpoint),
    updateStatus: status.update,
    patchStatus: status.patch,
    applyStatus: status.apply,
    get: async (name, options = {}) => endpoint.fetch({ method: 'GET', path: endpoint.pathOf(name) }, options),
    create: async (object, options = {}) =>
      endpoint.fetch(
        { method: 'POST', path: endpoint.path, query: writeQuery(options), body: endpoint.withType(object) },
        options,
      ),
    delete: async (name, options = {}) => remove(endpoint.pathOf(name), options),
    deleteCollection: async (options = {}) => remove(endpoint.path, options, selectorsOf(options)),

    async *stream(name, subresource, { query, signal, timeoutMs = Infinity } = {}) {
      const path = endpoint.pathOf(name, subresource);
      yield* endpoint.cluster.bytes(
        callFor({ method: 'GET', path, query, accept: 'application/json, */*' }, { signal, timeoutMs }),
      );
    },
  };
}
