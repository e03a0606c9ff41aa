import type { Preconditions, VersionedObject } from '../../machinery/meta/types.js';
import type { ClusterClient } from '../cluster-client.js';
import type { Selectors } from '../list-watch.js';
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

interface ObjectMethods<T extends VersionedObject> extends CollectionMethods<T>, WriteMethods<T> {
  /** Rejects with an error that `isNotFound` recognizes if there is none. */
  get(name: string, options?: CallOptions): Promise<Named<T>>;
  /** Rejects with an error that `isAlreadyExists` recognizes if the name is taken. */
  create(object: Draft<T>, options?: WriteOptions): Promise<Named<T>>;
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

interface StatusMethods<T extends VersionedObject> {
  updateStatus: WriteMethods<T>['update'];
  patchStatus: WriteMethods<T>['patch'];
  applyStatus: WriteMethods<T>['apply'];
}

/** The verbs of a cluster-scoped kind, or of a namespaced one in one namespace. */
export type ResourceClient<T extends VersionedObject> = ObjectMethods<T> &
  ('status' extends keyof T ? StatusMethods<T> : unknown);

/** Lists and watches across all namespaces. The other verbs need one. */
export interface NamespacedClient<T extends VersionedObject> extends CollectionMethods<T> {
  in(namespace: string): ResourceClient<T>;
}

/** The typed client of a kind that has no namespace. It is used as `namespaced` is, without `in()`. */
export const clusterScoped = <T extends VersionedObject>(
  cluster: ClusterClient,
  type: ResourceType,
): ResourceClient<T> => resourceClient(new Endpoint<T>(cluster, type));

/**
 * The typed client of a namespaced kind. The generated `clientset` calls it for your own kinds.
 *
 * @example
 * ```ts
 * import { ClusterClient, inClusterConfig, namespaced } from 'pizza-apiserver/client';
 *
 * interface ConfigMap {
 *   apiVersion: 'v1';
 *   kind: 'ConfigMap';
 *   metadata: { name?: string; namespace?: string };
 *   data?: Record<string, string>;
 * }
 *
 * const cluster = await ClusterClient.open(inClusterConfig(process.env));
 * const configMaps = namespaced<ConfigMap>(cluster, { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' });
 * await configMaps.in('shop').patch('settings', { data: { currency: 'EUR' } });
 * const { items } = await configMaps.list({ labelSelector: 'app=shop' });
 * console.log(items.map(({ metadata }) => metadata.name));
 * ```
 */
export const namespaced = <T extends VersionedObject>(
  cluster: ClusterClient,
  type: ResourceType,
): NamespacedClient<T> => ({
  ...collectionMethods(new Endpoint<T>(cluster, type)),
  // From JavaScript, a missing namespace must be refused, and not taken for all of them.
  in: (namespace: string | undefined) => resourceClient(new Endpoint<T>(cluster, type, namespace ?? '')),
});

function resourceClient<T extends VersionedObject>(endpoint: Endpoint<T>): ObjectMethods<T> & StatusMethods<T> {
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
