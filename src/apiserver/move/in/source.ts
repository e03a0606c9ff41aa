import { hasCode } from '../../../client/api-error.js';
import { listAt, stringAt } from '../../../client/fields.js';
import { readEvent } from '../../../client/list-watch.js';
import { AnswerTooLarge, readLineBatches, readText } from '../../../client/response-body.js';
import { Malformed } from '../../../machinery/codec/document.js';
import { parseJson } from '../../../machinery/codec/parse-json.js';
import { isRecord, valueAt } from '../../../machinery/json.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import type { Resource } from '../../registry/resource.js';
import { keyOf } from '../../registry/stored/keys.js';
import { CALL_TIMEOUT_MS, retrying, send, type Caller } from '../calls.js';
import type { MoveContext } from '../move.js';
import type { MovingCrd } from './state.js';

/** A page of a move's list aims at this size, so that parsing it holds up other requests only briefly. */
const PAGE_BYTES = 2 * 1024 * 1024;
/** A page that turns out larger is asked for again in smaller ones. It is also the limit for one object. */
const MAX_PAGE_BYTES = 32 * 1024 * 1024;
const FIRST_PAGE_SIZE = 16;
/** How long a move waits for a cluster that fails. It outlasts a restart of kube-apiserver. */
export const CLUSTER_PATIENCE_MS = 30_000;
/** How long a move waits for kube-apiserver to load a kind into its watch cache. */
const COLD_CACHE_PATIENCE_MS = 10 * 60_000;
/** A watch that ends is opened again, but one that ends during the pause makes that longer. */
const WATCH_SECONDS = 24 * 3600;

/** One state of an object in etcd. */
export interface SourceObject {
  /** The store's. */
  readonly key: string;
  /** etcd's. */
  readonly revision: number;
  readonly object: VersionedObject;
}

export interface SourcePage {
  /** In the order of their keys. */
  readonly objects: readonly SourceObject[];
  readonly revision: number;
  /** Empty on the last page. */
  readonly continue: string;
  readonly bytes: number;
}

/** An object to put or, with none, to delete. */
export interface Change {
  readonly key: string;
  readonly object: VersionedObject | undefined;
}

/** The objects of one CRD in etcd, read through one of its versions. */
export class Source {
  readonly crd: MovingCrd;
  readonly resource: Resource;
  readonly #path: string;
  readonly #caller: Required<Caller>;

  constructor({ client, group, resources }: MoveContext, crd: MovingCrd, version: string, signal: AbortSignal) {
    const resource = resources.find(({ kind }) => kind.plural === crd.plural);
    if (resource === undefined) throw new Error(`the server no longer has the CRD ${crd.name}`);
    this.crd = crd;
    this.resource = resource;
    this.#path = `/apis/${group}/${version}/${crd.plural}`;
    this.#caller = { client, signal };
  }

  get signal(): AbortSignal {
    return this.#caller.signal;
  }

  /** Waits until the objects can be watched, and gives a revision to watch from. */
  async revisionToWatch(): Promise<number> {
    // A list with a selector is refused while the cache is cold, as a watch is. No object has this name.
    const query = { resourceVersion: '0', fieldSelector: 'metadata.name=-' };
    const list = () => this.#patiently(() => send(this.#caller, { method: 'GET', path: this.#path, query }));
    const isPassing = (error: unknown) => hasCode(error, 429);
    return revisionOf(await retrying(list, { forMs: COLD_CACHE_PATIENCE_MS, signal: this.signal, isPassing }));
  }

  /** From etcd's index, so it is quick however many there are. */
  async count(): Promise<number> {
    const query = { limit: '1' };
    const list = await this.#patiently(() => send(this.#caller, { method: 'GET', path: this.#path, query }));
    return listAt(list, 'items').length + Number(valueAt(list, ['metadata', 'remainingItemCount']) ?? 0);
  }

  /** Each is fetched while the one before it is in use. Pages after a compaction of etcd show a later revision. */
  async *pages(): AsyncGenerator<SourcePage> {
    for (let next = this.#page('', FIRST_PAGE_SIZE); ;) {
      const page = await next;
      if (page.continue) {
        next = this.#page(page.continue, Math.ceil((page.objects.length * PAGE_BYTES) / page.bytes) || 1);
        // The caller may leave the loop first.
        next.catch(() => undefined);
      }
      yield page;
      if (!page.continue) return;
    }
  }

  /** The changes after a revision, as many at a time as have arrived, with the revision that they lead to. */
  async *watch(after: number): AsyncGenerator<{ changes: Change[]; revision: number }> {
    const query = {
      watch: 'true',
      resourceVersion: String(after),
      allowWatchBookmarks: 'true',
      timeoutSeconds: String(WATCH_SECONDS),
    };
    const { client, signal } = this.#caller;
    const body = client.bytes({ method: 'GET', path: this.#path, query, timeoutMs: Infinity, maxRetries: 0, signal });
    for await (const lines of readLineBatches(body, MAX_PAGE_BYTES)) {
      const events = lines.map((line) => readEvent(this.#parse(line)));
      const changes = events
        .filter(({ type }) => type !== 'BOOKMARK')
        .map(({ type, object: item }) => {
          const { key, object } = this.#objectOf(item);
          return { key, object: type === 'DELETED' ? undefined : object };
        });
      yield { changes, revision: Number(events.at(-1)?.resourceVersion) };
    }
  }

  async #page(token: string, limit: number): Promise<SourcePage> {
    const { client, signal } = this.#caller;
    const query = { limit: String(limit), ...(token && { continue: token }) };
    const call = { method: 'GET', path: this.#path, query, timeoutMs: CALL_TIMEOUT_MS, signal } as const;
    try {
      const text = await this.#patiently(() => readText(client.bytes(call), MAX_PAGE_BYTES));
      const list = this.#parse(text);
      // Some other JSON, taken for an empty list, would read as the deletion of everything.
      if (valueAt(list, ['items']) === undefined) throw new Error(`the list of ${this.crd.name} has no items`);
      const objects = listAt(list, 'items').map((item) => this.#objectOf(item));
      return {
        objects,
        revision: revisionOf(list),
        continue: stringAt(list, 'metadata', 'continue'),
        bytes: text.length,
      };
    } catch (error) {
      if (error instanceof AnswerTooLarge && limit > 1) return this.#page(token, Math.ceil(limit / 8));
      const renewed = hasCode(error, 410) ? error.continue : '';
      if (renewed && renewed !== token) return this.#page(renewed, limit);
      throw error;
    }
  }

  #patiently<T>(call: () => Promise<T>): Promise<T> {
    const isPassing = (error: unknown) => !(error instanceof AnswerTooLarge) && !hasCode(error, 410);
    return retrying(call, { forMs: CLUSTER_PATIENCE_MS, signal: this.signal, isPassing });
  }

  /** Throws Malformed rather than round an integer. */
  #parse(text: string): unknown {
    const value: unknown = JSON.parse(text);
    try {
      return /[:,[]-?\d{16}/.test(text) ? parseJson(text).value : value;
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      const [place = '', index] = /^(?:items\[(\d+)\]|object)\./.exec(error.message) ?? [];
      const item = index === undefined ? valueAt(value, ['object']) : listAt(value, 'items')[Number(index)];
      throw new Malformed(`${titleOf(this.#objectOf(item).key)}: ${error.message.slice(place.length)}`);
    }
  }

  #objectOf(item: unknown): SourceObject {
    if (!isRecord(item) || !isRecord(item.metadata))
      throw new Error(`${this.crd.name} gave something that is no object`);
    const { apiVersion: _apiVersion, kind: _kind, metadata, ...content } = item;
    const { kind } = this.resource;
    return {
      key: keyOf(kind, stringAt(metadata, 'namespace'), stringAt(metadata, 'name')),
      revision: revisionOf(item),
      object: { apiVersion: `${kind.group}/${this.crd.storageVersion}`, kind: kind.name, metadata, ...content },
    };
  }
}

const revisionOf = (value: unknown): number => Number(stringAt(value, 'metadata', 'resourceVersion'));

/** As in `kites.example.com default/red`. */
export function titleOf(key: string): string {
  const [group = '', plural = '', ...name] = key.split('/');
  return `${plural}.${group} ${name.join('/')}`;
}
