import type { VersionedObject } from '../../machinery/meta/types.js';
import { Informer, type InformerHandlers } from '../informer.js';
import { listPage, PAGE_SIZE, readEvent, listAllPages, type Page, type Selectors } from '../list-watch.js';
import { callFor, type CallOptions, type Endpoint, type Named, type Query } from './endpoint.js';

/** Which objects to list, and how many in a page. */
export interface ListOptions extends Selectors, CallOptions {
  /** The most objects in one answer. */
  readonly limit?: number;
}

/** Which objects to watch, from when and for how long. */
export interface WatchOptions extends Selectors, CallOptions {
  /** Start after this revision. With none, each existing object comes first, as ADDED. */
  readonly resourceVersion?: string;
  /** Asks the server to end the watch after this long. */
  readonly timeoutSeconds?: number;
}

/** One change that a watch reports. */
export interface ObjectEvent<T> {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED';
  readonly object: T;
}

export interface CollectionMethods<T extends VersionedObject> {
  /** Every match, at one revision, fetched in pages. */
  list(options?: ListOptions): Promise<Omit<Page<Named<T>>, 'continue'>>;
  /** One page. Pass its `continue` back for the next; on the last it is empty. */
  listPage(options?: ListOptions & { readonly continue?: string }): Promise<Page<Named<T>>>;
  /** One watch, until the server ends it or the loop is left. An informer also resumes. */
  watch(options?: WatchOptions): AsyncGenerator<ObjectEvent<Named<T>>, void>;
  /** Starts an informer, which runs until its `close()`. */
  informer(options: Selectors & InformerHandlers<Named<T>>): Informer<Named<T>>;
}

export function collectionMethods<T extends VersionedObject>(endpoint: Endpoint<T>): CollectionMethods<T> {
  const { cluster, path } = endpoint;
  const call = (query: Query, options: Selectors & CallOptions) =>
    callFor({ method: 'GET', path, query: { ...selectorsOf(options), ...query } }, options);

  const onePage: CollectionMethods<T>['listPage'] = async (options = {}) => {
    const page = await listPage(
      cluster,
      call({ limit: options.limit ?? PAGE_SIZE, continue: options.continue }, options),
    );
    return { ...page, items: page.items.map((item) => endpoint.read(item)) };
  };

  return {
    listPage: onePage,
    list: (options) => listAllPages((limit, token) => onePage({ ...options, limit, continue: token }), options?.limit),

    async *watch({ resourceVersion, timeoutSeconds, timeoutMs = Infinity, ...options } = {}) {
      const query = { watch: true, resourceVersion, timeoutSeconds };
      for await (const line of cluster.stream(call(query, { ...options, timeoutMs }))) {
        const { type, object } = readEvent(line);
        if (type !== 'BOOKMARK') yield { type, object: endpoint.read(object) };
      }
    },

    informer: (options) =>
      new Informer({
        ...options,
        client: cluster,
        path,
        selectors: selectorsOf(options),
        parse: (object) => endpoint.read(object),
      }),
  };
}

export const selectorsOf = ({ labelSelector, fieldSelector }: Selectors) => ({
  ...(labelSelector ? { labelSelector } : {}),
  ...(fieldSelector ? { fieldSelector } : {}),
});
