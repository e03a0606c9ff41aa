import type { VersionedObject } from '../../machinery/meta/types.js';
import type { Named } from '../typed/endpoint.js';
import { keyOf, type Target } from './reconcile-loop.js';
import type { SharedInformer } from './shared-informers.js';

interface Ahead<T> {
  readonly object: T;
  /** The resourceVersions that lead up to it. */
  readonly replaced: ReadonlySet<string | undefined>;
}

/**
 * An informer's objects, with the controller's own writes that it has yet to hear of. Otherwise a reconcile could take
 * the status from before its last write for the current one, and find nothing to do.
 */
export class OwnWrites<T extends VersionedObject> {
  readonly #informer: SharedInformer<T>;
  readonly #ahead = new Map<string, Ahead<Named<T>>>();

  constructor(informer: SharedInformer<T>) {
    this.#informer = informer;
    informer.addHandler(({ before, after }) => {
      const key = before && keyOf(before);
      if (key && !this.#ahead.get(key)?.replaced.has(after?.metadata.resourceVersion)) this.#ahead.delete(key);
    });
  }

  get(metadata: Target): Named<T> | undefined {
    return this.#ahead.get(keyOf({ metadata }))?.object ?? this.#informer.get(metadata.name, metadata.namespace);
  }

  /** The write must have been conditional on `before`, so that no state lies between the two. */
  record(before: Named<T>, object: Named<T>): void {
    const { name, namespace, resourceVersion } = before.metadata;
    const replaced = new Set(this.#ahead.get(keyOf(before))?.replaced).add(resourceVersion);
    const isBehind = replaced.has(this.#informer.get(name, namespace)?.metadata.resourceVersion);
    if (isBehind && object.metadata.resourceVersion !== resourceVersion)
      this.#ahead.set(keyOf(before), { object, replaced });
  }
}
