import { createHash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { abortable } from '../../../machinery/abort.js';
import { parseStored, toJsonBytes } from '../../../machinery/codec/json-text.js';
import type { VersionCodec } from '../../../machinery/codec/version-codec.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import { originalOf, storageVersionOf, type Kind, type KindVersion } from '../../../machinery/scheme/kind.js';
import { ownBytes } from '../../storage/records/record-codec.js';
import { slicesOf } from '../in-batches.js';
import type { Item } from '../item.js';
import { convertsByWebhook, isIn, pruned } from './crd-versions.js';

/** The objects in one call to a conversion webhook. */
const MAX_REVIEW_OBJECTS = 250;
/** The objects in one such call, unless a single one is larger. Some web frameworks take 1 MiB at most. */
const MAX_REVIEW_BYTES = 512 * 1024;
/** The cache of a CRD's converted objects, so that many lists and watchers share one conversion. */
const MAX_CONVERTED_BYTES = 64 * 1024 * 1024;
/** How long a converted object is kept, and so how long a webhook's old release may still show. */
const CONVERTED_TTL_MS = 30_000;
/** What a cached conversion costs on the heap, besides its bytes. */
const ENTRY_OVERHEAD_BYTES = 400;

export interface ConversionWebhooks {
  /** One call to the webhook of the kind's CRD. It gives as many objects, in the same order, or throws. */
  convert(
    kind: Kind,
    objects: readonly VersionedObject[],
    apiVersion: string,
    signal: AbortSignal,
  ): Promise<VersionedObject[]>;
}

const NO_WEBHOOKS: ConversionWebhooks = {
  convert: (kind) => Promise.reject(new Error(`the conversion webhook of ${kind.name} cannot be called from here`)),
};

/** What serving one version of a CRD that has several takes. */
export interface Conversion {
  readonly converter: Converter;
  /** The storage version, in the request's group. */
  readonly storage: VersionCodec;
  /** The kind has columns of its author's, which see the storage version. */
  readonly showsStored: boolean;
}

interface Job {
  readonly kind: Kind;
  readonly version: KindVersion;
  readonly prunes: boolean;
  readonly signal: AbortSignal;
}

/** Converts the objects of a server's CRDs, by either strategy. */
export class Converter {
  readonly #webhooks: ConversionWebhooks;
  /** By content, since each scan of the backend gives other items for the same states. */
  readonly #converted = new LRUCache<string, Buffer>({
    maxSize: MAX_CONVERTED_BYTES,
    sizeCalculation: (bytes) => bytes.length + ENTRY_OVERHEAD_BYTES,
    ttl: CONVERTED_TTL_MS,
  });
  readonly #underWay = new Map<string, Promise<unknown>>();
  readonly #digests = new WeakMap<Item, string>();

  constructor(webhooks = NO_WEBHOOKS) {
    this.#webhooks = webhooks;
  }

  /** As a client reads them in that version: pruned by its schema, and without its defaults. */
  async items(kind: Kind, items: readonly Item[], version: KindVersion, signal: AbortSignal): Promise<Item[]> {
    const foreign = items.filter((item) => !isIn(version, item));
    const converted = new Map<Item, Item>();
    for (const batch of slicesOf(foreign, ({ bytes }) => bytes.length, MAX_REVIEW_BYTES, MAX_REVIEW_OBJECTS)) {
      if (converted.size > 0) await setImmediate();
      const results = await this.#shared({ kind, version, prunes: true, signal }, batch);
      for (const [item, bytes] of results) converted.set(item, { bytes, isTransient: true });
    }
    return items.map((item) => converted.get(item) ?? item);
  }

  async item(kind: Kind, item: Item, version: KindVersion, signal: AbortSignal): Promise<Item> {
    const [converted = item] = await this.items(kind, [item], version, signal);
    return converted;
  }

  /** In the CRD's storage version with its defaults, which is what an author's code and a migration go by. */
  async inStorageVersion(kind: Kind, item: Item, signal: AbortSignal): Promise<VersionedObject> {
    const storage = storageVersionOf(originalOf(kind));
    const object = parseStored((await this.item(kind, item, storage, signal)).bytes);
    storage.setDefaults(object);
    return object;
  }

  async hubOf(kind: Kind, item: Item, signal: AbortSignal): Promise<HubObject> {
    return storageVersionOf(originalOf(kind)).toHub(await this.inStorageVersion(kind, item, signal));
  }

  /** A copy in that version, with nothing pruned. The object and the version may be in any group that serves the kind. */
  async object(
    kind: Kind,
    object: VersionedObject,
    version: KindVersion,
    signal: AbortSignal,
  ): Promise<VersionedObject> {
    const apiVersion = inOwnGroup(kind, object.apiVersion);
    const item = { bytes: toJsonBytes({ ...object, apiVersion }) };
    const isCalledFor = convertsByWebhook(kind) && apiVersion !== inOwnGroup(kind, version.apiVersion);
    const results = isCalledFor ? await this.#shared({ kind, version, prunes: false, signal }, [item]) : undefined;
    return { ...parseStored(results?.get(item) ?? item.bytes), apiVersion: version.apiVersion };
  }

  /** Converts only those that no other request has converted, or is converting. */
  async #shared(job: Job, items: readonly Item[]): Promise<Map<Item, Buffer>> {
    const keys = items.map((item) => this.#keyOf(job, item));
    const underWay = () => [...new Set(keys.flatMap((key) => this.#underWay.get(key) ?? []))];
    for (let others = underWay(); others.length > 0; others = underWay()) {
      const outcomes = await abortable(Promise.allSettled(others), job.signal);
      // That call may have been given up, or have failed for another object in it.
      if (outcomes.some(({ status }) => status === 'rejected')) break;
    }

    const results = new Map<Item, Buffer>();
    for (const item of items) {
      const known = this.#converted.get(this.#keyOf(job, item));
      if (known) results.set(item, known);
    }
    const missing = items.filter((item) => !results.has(item));
    if (missing.length === 0) return results;
    const missingKeys = missing.map((item) => this.#keyOf(job, item));
    const work = this.#convertInto(results, job, missing).finally(() => {
      for (const key of missingKeys) if (this.#underWay.get(key) === work) this.#underWay.delete(key);
    });
    for (const key of missingKeys) this.#underWay.set(key, work);
    await work;
    return results;
  }

  async #convertInto(results: Map<Item, Buffer>, job: Job, items: readonly Item[]): Promise<void> {
    const objects = await this.#convert(
      job,
      items.map(({ bytes }) => parseStored(bytes)),
    );
    for (const [index, item] of items.entries()) {
      const object = objects[index];
      if (object === undefined) throw new Error('a conversion gave fewer objects than it was given');
      const bytes = ownBytes(toJsonBytes(job.prunes ? pruned(job.version, object) : object));
      this.#converted.set(this.#keyOf(job, item), bytes);
      results.set(item, bytes);
    }
  }

  async #convert(job: Job, objects: readonly VersionedObject[]): Promise<VersionedObject[]> {
    const { kind, version, signal } = job;
    const apiVersion = inOwnGroup(kind, version.apiVersion);
    if (!convertsByWebhook(kind)) return objects.map((object) => ({ ...object, apiVersion }));
    try {
      return await this.#webhooks.convert(originalOf(kind), objects, apiVersion, signal);
    } catch (error) {
      if (objects.length === 1 || signal.aborted) throw error;
      // kube-apiserver sends one object at a time, so a webhook may never have been tried with more.
      const converted: VersionedObject[] = [];
      for (const object of objects) converted.push(...(await this.#convert(job, [object])));
      return converted;
    }
  }

  #keyOf({ version, prunes }: Job, item: Item): string {
    const digest = this.#digests.get(item) ?? createHash('sha256').update(item.bytes).digest('base64');
    this.#digests.set(item, digest);
    return `${digest} ${version.name} ${prunes}`;
  }
}

/** The webhook knows only the group of its CRD. */
const inOwnGroup = (kind: Kind, apiVersion: string): string =>
  originalOf(kind).group + apiVersion.slice(apiVersion.indexOf('/'));
