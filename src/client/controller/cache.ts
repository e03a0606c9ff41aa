import { cloneJson } from '../../machinery/json.js';
import type { VersionedObject } from '../../machinery/meta/types.js';
import type { ObjectType } from '../../machinery/scheme/object-type.js';
import { matchesLabels, parseLabelSelector } from '../../machinery/selectors/label-selector.js';
import type { Index } from '../informer.js';
import type { Selectors } from '../list-watch.js';
import type { Named } from '../typed/endpoint.js';
import { controllerOf } from './ownership.js';
import type { SharedInformer, SharedInformers } from './shared-informers.js';

/** Which of a kind's objects a controller keeps in memory, and how it finds them. */
export interface CacheOptions<T extends VersionedObject> extends Selectors {
  /** By name. Each gives the terms under which `list` finds an object. */
  readonly indexes?: Readonly<Record<string, (object: Named<T>) => readonly string[]>>;
}

/** Which cached objects to list. */
export interface CacheQuery {
  /** Empty for all namespaces. */
  readonly namespace?: string;
  readonly labelSelector?: string;
  /** One of the kind's `indexes`, and the term to look up there. */
  readonly index?: readonly [name: string, term: string];
}

/**
 * Reads the kinds that a controller follows, from memory. What it gives is a copy, which may be a moment behind. The
 * namespace is by default that of the object in hand.
 */
export interface CacheReader {
  readonly get: <T extends VersionedObject>(
    type: ObjectType<T>,
    name: string,
    namespace?: string,
  ) => Named<T> | undefined;
  readonly list: <T extends VersionedObject>(type: ObjectType<T>, query?: CacheQuery) => Named<T>[];
}

interface Source<T extends VersionedObject> {
  readonly informer: SharedInformer<T>;
  readonly inNamespace: Index<Named<T>>;
  readonly controlledBy: Index<Named<T>>;
  readonly indexes: ReadonlyMap<string, Index<Named<T>>>;
}

// eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- a copy has the type of its original
export const copyOf = <T>(object: T): T => cloneJson(object) as T;

export const typeKey = ({ apiVersion, plural }: ObjectType): string => `${apiVersion}/${plural}`;

/** One controller's view of the shared informers. It may follow a kind under several selections. */
export class ControllerCache {
  readonly #informers: Pick<SharedInformers, 'of'>;
  readonly #sources = new Map<string, readonly unknown[]>();

  constructor(informers: Pick<SharedInformers, 'of'>) {
    this.#informers = informers;
  }

  follow<T extends VersionedObject>(type: ObjectType<T>, options: CacheOptions<T>): SharedInformer<T> {
    const informer = this.#informers.of(type, options);
    const source: Source<T> = {
      informer,
      inNamespace: informer.addIndex(({ metadata }) => [metadata.namespace ?? '']),
      controlledBy: informer.addIndex((object) => [controllerOf(object)?.uid ?? []].flat()),
      indexes: new Map(Object.entries(options.indexes ?? {}).map(([name, terms]) => [name, informer.addIndex(terms)])),
    };
    this.#sources.set(typeKey(type), [...(this.#sources.get(typeKey(type)) ?? []), source]);
    return informer;
  }

  readerIn(home: string): CacheReader {
    return {
      get: (type, name, namespace = home) => {
        if (type.namespaced && namespace === '') {
          throw new Error(`${type.kind} is namespaced: give get() the namespace of ${JSON.stringify(name)}`);
        }
        const found = this.#find(type, ({ informer }) => [informer.get(name, type.namespaced ? namespace : '')]);
        return copyOf(found[0]);
      },
      list: (type, { namespace = home, ...query } = {}) => this.#list(type, type.namespaced ? namespace : '', query),
    };
  }

  controlledBy<T extends VersionedObject>(type: ObjectType<T>, { metadata }: VersionedObject): Named<T>[] {
    // Anyone can put the owner's UID on an object in a namespace of their own.
    return this.#find(type, ({ controlledBy }) => controlledBy.get(metadata.uid ?? ''))
      .filter((object) => !metadata.namespace || object.metadata.namespace === metadata.namespace)
      .map(copyOf);
  }

  #list<T extends VersionedObject>(type: ObjectType<T>, namespace: string, query: CacheQuery): Named<T>[] {
    const { index, labelSelector = '' } = query;
    if (index && !this.#sourcesOf(type).some(({ indexes }) => indexes.has(index[0]))) {
      throw new Error(`${type.kind} has no index ${index[0]}: add it to the controller's indexes for that kind`);
    }
    const selector = parseLabelSelector(labelSelector);
    return this.#find(type, ({ informer, inNamespace, indexes }) => {
      if (index) return indexes.get(index[0])?.get(index[1]) ?? [];
      return namespace ? inNamespace.get(namespace) : informer.values();
    })
      .filter(
        ({ metadata }) => (!namespace || metadata.namespace === namespace) && matchesLabels(selector, metadata.labels),
      )
      .map(copyOf);
  }

  #find<T extends VersionedObject>(
    type: ObjectType<T>,
    lookUp: (source: Source<T>) => (Named<T> | undefined)[],
  ): Named<T>[] {
    const found = this.#sourcesOf(type)
      .flatMap(lookUp)
      .filter((object) => object !== undefined);
    return [...new Map(found.map((object) => [object.metadata.uid ?? object, object])).values()];
  }

  #sourcesOf<T extends VersionedObject>(type: ObjectType<T>): readonly Source<T>[] {
    const sources = this.#sources.get(typeKey(type));
    if (sources === undefined)
      throw new Error(`${type.kind} is not cached: add .watches(${type.kind}) to the controller`);
    // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- the key names the kind
    return sources as readonly Source<T>[];
  }
}
