import { setTimeout as sleep } from 'node:timers/promises';
import { abortable } from '../machinery/abort.js';
import { messageOf } from '../machinery/errors/message-of.js';
import { ApiError, hasCode, TimeoutError } from './api-error.js';
import { askedDelayMs, delayMs, type Backoff } from './backoff.js';
import { stringAt } from './fields.js';
import { list, watch, type Collection, type WatchEvent } from './list-watch.js';

/** What an informer tells its owner. */
export interface InformerHandlers<T> {
  /** The first handler. See `addHandler`. */
  readonly onChange?: ChangeHandler<T>;
  /** After each complete list, once its changes have been told. */
  readonly onSync?: () => void;
  /** The informer carries on after any error. */
  readonly onError: (error: unknown) => void;
}

export interface InformerOptions<T> extends Collection, InformerHandlers<T> {
  /** Checks an object and keeps what is needed of it. If it throws, that is reported and the previous value stays. */
  readonly parse: (object: unknown) => T;
  readonly timing?: InformerTiming;
}

/** One object's change. `before` is undefined for a new object, and `after` for a deleted one. */
export interface Change<T> {
  readonly before: T | undefined;
  readonly after: T | undefined;
}

export type ChangeHandler<T> = (change: Change<T>) => void;

export interface InformerTiming {
  readonly backoff: Backoff;
  /** With `graceMs`, the longest that a silent connection goes unnoticed. */
  readonly watchSeconds: number;
  readonly graceMs: number;
}

interface Entry<T> {
  readonly value: T;
  readonly resourceVersion: string;
}

/** Resuming a watch costs one cheap request, so short watches are a low price for noticing silence within a minute. */
const DEFAULT_TIMING: InformerTiming = {
  backoff: { firstDelayMs: 100, factor: 2, maxDelayMs: 5000 },
  watchSeconds: 45,
  graceMs: 15_000,
};
/** A watch that ends sooner counts as a failure, so that a server that ends each at once is not called in a loop. */
const HEALTHY_WATCH_MS = 1000;
/** After a 429, whether or not it has Retry-After. It grows to the 30 s of client-go's informers. */
const THROTTLED: Backoff = { firstDelayMs: 1000, factor: 2, maxDelayMs: 30_000 };

/**
 * A local copy of a collection, kept current by list and watch until `close()`. A typed client's `informer()` makes one.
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
 * const informer = configMaps.informer({
 *   onChange: ({ before, after }) => console.log(before?.data, after?.data),
 *   onError: console.error,
 * });
 * await informer.whenSynced();
 * console.log(informer.get('settings', 'shop'));
 * informer.close();
 * ```
 */
export class Informer<T> {
  readonly #options: InformerOptions<T>;
  readonly #timing: InformerTiming;
  readonly #closing = new AbortController();
  readonly #handlers = new Set<ChangeHandler<T>>();
  readonly #indexes: ObjectIndex<T>[] = [];
  #markSynced?: () => void;
  readonly #synced = new Promise<void>((resolve) => (this.#markSynced = resolve));
  #entries = new Map<string, Entry<T>>();
  /** Undefined when the next step is a list. */
  #lastResourceVersion: string | undefined;
  #hasSynced = false;

  constructor(options: InformerOptions<T>) {
    this.#options = options;
    this.#timing = options.timing ?? DEFAULT_TIMING;
    if (options.onChange) this.addHandler(options.onChange);
    void this.#run(this.#closing.signal);
  }

  /** Whether the first list has arrived. Until then, a missing object means nothing. */
  get hasSynced(): boolean {
    return this.#hasSynced;
  }

  /** Resolves once the first list has arrived. Rejects if the signal aborts or the informer is closed before that. */
  async whenSynced(signal?: AbortSignal): Promise<void> {
    if (this.#hasSynced) return;
    const synced = abortable(this.#synced, this.#closing.signal);
    await (signal ? abortable(synced, signal) : synced);
  }

  /** The cached object, which is shared: do not change it. */
  get(name: string, namespace = ''): T | undefined {
    return this.#entries.get(keyFor(name, namespace))?.value;
  }

  /** Every cached object. */
  values(): T[] {
    return Array.from(this.#entries.values(), (entry) => entry.value);
  }

  /**
   * Tells the handler of each object in hand as new, and then of every change, which the informer and its indexes already
   * show. If it throws, that is reported and the other handlers are still told. Returns the function that removes it.
   */
  addHandler(handler: ChangeHandler<T>): () => void {
    const guarded = (change: Change<T>) => this.#guard(() => handler(change));
    this.#handlers.add(guarded);
    for (const after of this.values()) guarded({ before: undefined, after });
    return () => void this.#handlers.delete(guarded);
  }

  /** Files each object, now and later, under the terms that `termsOf` gives. If it throws, that is reported. */
  addIndex(termsOf: (value: T) => readonly string[]): Index<T> {
    const index = new ObjectIndex(termsOf);
    this.#indexes.push(index);
    for (const [key, { value }] of this.#entries) this.#guard(() => index.set(key, value));
    return index;
  }

  /** Ends the watch. */
  close(): void {
    this.#closing.abort(new Error('the informer is closed'));
  }

  async #run(signal: AbortSignal): Promise<void> {
    for (let failures = 0, throttles = 0; !signal.aborted;) {
      const { hasLasted, error } = await this.#listAndWatch(signal);
      failures = hasLasted ? 0 : failures + 1;
      throttles = hasCode(error, 429) ? throttles + 1 : 0;
      const waitMs = Math.max(
        failures && delayMs(this.#timing.backoff, failures),
        throttles && delayMs(THROTTLED, throttles),
        askedDelayMs(error),
      );
      if (waitMs > 0) await sleep(waitMs, undefined, { signal }).catch(() => null);
    }
  }

  /** One watch, after a list if need be. Resolves to whether the watch lasted, and to any error that ended it. */
  async #listAndWatch(signal: AbortSignal): Promise<{ hasLasted: boolean; error: unknown }> {
    let watchStartMs = Infinity;
    let failure: unknown;
    try {
      const after = (this.#lastResourceVersion ??= await this.#relist(signal));
      const { watchSeconds: seconds, graceMs } = this.#timing;
      watchStartMs = performance.now();
      for await (const event of watch(this.#options, { after, seconds, graceMs, signal })) {
        signal.throwIfAborted();
        if (event.type !== 'BOOKMARK') this.#apply(event);
        this.#lastResourceVersion = event.resourceVersion;
      }
    } catch (error) {
      failure = error;
      if (!canResumeAfter(error)) this.#lastResourceVersion = undefined;
      if (!signal.aborted) this.#options.onError(error);
    }
    return { hasLasted: performance.now() - watchStartMs >= HEALTHY_WATCH_MS, error: failure };
  }

  async #relist(signal: AbortSignal): Promise<string> {
    const { items, resourceVersion } = await list(this.#options, signal);
    const before = this.#entries;
    const after = new Map<string, Entry<T>>();
    for (const item of items) {
      const key = keyOf(item);
      const entry = this.#entryFor(key, item);
      if (entry !== undefined) after.set(key, entry);
    }
    this.#entries = after;
    this.#hasSynced = true;
    const keys = new Set([...before.keys(), ...after.keys()]);
    this.#notify(Array.from(keys, (key) => ({ key, before: before.get(key), after: after.get(key) })));
    this.#markSynced?.();
    this.#options.onSync?.();
    return resourceVersion;
  }

  #apply({ type, object }: WatchEvent): void {
    const key = keyOf(object);
    const before = this.#entries.get(key);
    const after = type === 'DELETED' ? undefined : this.#entryFor(key, object);
    if (after === undefined) this.#entries.delete(key);
    else this.#entries.set(key, after);
    this.#notify([{ key, before, after }]);
  }

  /** The entry in hand, if the object has not changed or cannot be read. */
  #entryFor(key: string, object: unknown): Entry<T> | undefined {
    const known = this.#entries.get(key);
    const resourceVersion = stringAt(object, 'metadata', 'resourceVersion');
    if (resourceVersion && known?.resourceVersion === resourceVersion) return known;
    try {
      return { value: this.#options.parse(object), resourceVersion };
    } catch (error) {
      this.#options.onError(new Error(`cannot use ${key}: ${messageOf(error)}`, { cause: error }));
      return known;
    }
  }

  #notify(candidates: readonly (Change<Entry<T>> & { readonly key: string })[]): void {
    const changes = candidates.filter(({ before, after }) => before !== after);
    for (const index of this.#indexes) {
      for (const { key, after } of changes)
        this.#guard(() => (after ? index.set(key, after.value) : index.delete(key)));
    }
    // A handler that is added meanwhile starts from the objects as they are after all of these changes.
    const handlers = [...this.#handlers];
    for (const { before, after } of changes) {
      for (const handler of handlers) {
        if (this.#handlers.has(handler)) handler({ before: before?.value, after: after?.value });
      }
    }
  }

  #guard(callback: () => void): void {
    try {
      callback();
    } catch (error) {
      this.#options.onError(error);
    }
  }
}

const keyFor = (name: string, namespace: string): string => (namespace ? `${namespace}/${name}` : name);

function keyOf(object: unknown): string {
  const name = stringAt(object, 'metadata', 'name');
  if (!name) throw new Error('metadata.name is missing');
  return keyFor(name, stringAt(object, 'metadata', 'namespace'));
}

/** Not when the server no longer knows the revision, nor after an event that would be just as unreadable next time. */
function canResumeAfter(error: unknown): boolean {
  if (error instanceof ApiError) {
    return error.code !== 410 && !error.details.causes.some(({ reason }) => reason === 'ResourceVersionTooLarge');
  }
  const isNetworkError = error instanceof Error && 'code' in error;
  return isNetworkError || error instanceof TimeoutError;
}

/** Finds an informer's objects by something other than their name. */
export interface Index<T> {
  /** The objects filed under a term, in no fixed order. */
  get(term: string): T[];
}

class ObjectIndex<T> implements Index<T> {
  readonly #termsOf: (value: T) => readonly string[];
  readonly #objectsByTerm = new Map<string, Map<string, T>>();
  /** Remembered, because asking again would give other terms for an object that its reader has changed. */
  readonly #termsByKey = new Map<string, readonly string[]>();

  constructor(termsOf: (value: T) => readonly string[]) {
    this.#termsOf = termsOf;
  }

  get(term: string): T[] {
    return [...(this.#objectsByTerm.get(term)?.values() ?? [])];
  }

  /** If `termsOf` throws, the object is left under no term. */
  set(key: string, value: T): void {
    this.delete(key);
    const terms = [...this.#termsOf(value)];
    this.#termsByKey.set(key, terms);
    for (const term of terms) {
      this.#objectsByTerm.set(term, (this.#objectsByTerm.get(term) ?? new Map<string, T>()).set(key, value));
    }
  }

  delete(key: string): void {
    for (const term of this.#termsByKey.get(key) ?? []) {
      const objects = this.#objectsByTerm.get(term);
      objects?.delete(key);
      if (objects?.size === 0) this.#objectsByTerm.delete(term);
    }
    this.#termsByKey.delete(key);
  }
}
