import type { Logger } from '../../machinery/logger.js';
import type { VersionedObject } from '../../machinery/meta/types.js';
import type { ObjectType } from '../../machinery/scheme/object-type.js';
import type { ClusterClient } from '../cluster-client.js';
import type { Informer } from '../informer.js';
import type { Selectors } from '../list-watch.js';
import { collectionMethods } from '../typed/collection-methods.js';
import { Endpoint, type Named } from '../typed/endpoint.js';

/** An informer that is not its user's to close. */
export type SharedInformer<T extends VersionedObject> = Omit<Informer<Named<T>>, 'close'>;

/** Lets any number of controllers follow a kind with one watch, and one copy of its objects. */
export class SharedInformers {
  readonly #cluster: ClusterClient;
  readonly #log: Logger;
  readonly #informers = new Map<string, Pick<Informer<unknown>, 'close'>>();

  constructor({ cluster, log }: { readonly cluster: ClusterClient; readonly log: Logger }) {
    this.#cluster = cluster;
    this.#log = log;
  }

  /** The informer of a kind in all namespaces. The first call starts it. */
  of<T extends VersionedObject>(
    type: ObjectType<T>,
    { labelSelector = '', fieldSelector = '' }: Selectors = {},
  ): SharedInformer<T> {
    const { apiVersion, kind, plural } = type;
    const key = JSON.stringify([apiVersion, plural, labelSelector, fieldSelector]);
    const onError = (err: unknown) => this.#log.warn({ err, apiVersion, kind }, 'cannot follow a kind');
    const informer =
      this.#informers.get(key) ??
      collectionMethods(new Endpoint<T>(this.#cluster, type)).informer({ labelSelector, fieldSelector, onError });
    this.#informers.set(key, informer);
    // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- the key names the kind
    return informer as Informer<Named<T>>;
  }

  close(): void {
    for (const informer of this.#informers.values()) informer.close();
  }
}
