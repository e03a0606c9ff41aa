import { deadline } from '../../../machinery/abort.js';
import { deleteOwn, jsonEqual } from '../../../machinery/json.js';
import type { FieldWrite } from '../../../machinery/managed-fields/field-write.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import { originalOf, storageVersionOf, type KindVersion } from '../../../machinery/scheme/kind.js';
import type { Item } from '../item.js';
import type { Strategy, WriteContext } from '../resource.js';
import type { Call } from '../verbs.js';
import { Conversions } from './conversions.js';
import type { Converter } from './converter.js';
import { convertsByWebhook } from './crd-versions.js';

/** How long an update waits for the conversions that only its managedFields need. */
const MAX_TRACKING_WAIT_MS = 5000;

/** A strategy's hooks as the write path calls them. */
export interface Hooks extends Pick<Strategy<HubObject>, 'prepare' | 'validate'> {
  gracePeriodSeconds?(object: HubObject): number | Promise<number>;
}

/** What one write to a CRD with several versions needs of the versions that it is not in. */
export class OtherVersions {
  readonly #converter: Converter;
  readonly #call: Call;
  readonly #storage: KindVersion;
  readonly #before: Item | undefined;

  constructor(converter: Converter, call: Call, before: Item | undefined) {
    this.#converter = converter;
    this.#call = call;
    this.#storage = storageVersionOf(originalOf(call.codec.kind));
    this.#before = before?.read ?? before;
  }

  /** A copy in that version, with nothing pruned. */
  convert(object: VersionedObject, version: KindVersion): Promise<VersionedObject> {
    return this.#converter.object(this.#call.codec.kind, object, version, this.#call.signal);
  }

  /** Runs a step of field management, which compares each manager's fields in the version that it wrote in. */
  managing<T>(write: FieldWrite, step: (write: FieldWrite) => T, signal = this.#call.signal): Promise<T> {
    const conversions = new Conversions(this.#converter, signal);
    const convert: FieldWrite['convert'] = (object, version) => conversions.convert(write.codec.kind, object, version);
    return conversions.run(() => step({ ...write, convert }));
  }

  /** For a write that is not an apply. It goes ahead without the webhook, and the other versions' managers keep their fields. */
  async tracking<T>(write: FieldWrite, step: (write: FieldWrite) => T): Promise<T> {
    if (!convertsByWebhook(write.codec.kind)) return this.managing(write, step);
    const patience = deadline(this.#call.signal, MAX_TRACKING_WAIT_MS);
    try {
      return await this.managing(write, step, patience.signal);
    } catch {
      this.#call.signal.throwIfAborted();
      // The metadata is much the same in every version. A fault that was not the webhook's comes up again.
      return step({ ...write, convert: ({ kind, metadata }, { apiVersion }) => ({ apiVersion, kind, metadata }) });
    } finally {
      patience.end();
    }
  }

  /** Whether the author's code, which is written for the storage version, needs the write converted. */
  get isForeign(): boolean {
    return this.#call.codec.version.name !== this.#storage.name;
  }

  async toStorageVersion(object: HubObject): Promise<HubObject> {
    const converted = await this.convert(this.#call.codec.version.fromHub(object), this.#storage);
    this.#storage.setDefaults(converted);
    return this.#storage.toHub(converted);
  }

  async fromStorageVersion(object: HubObject): Promise<HubObject> {
    const { version } = this.#call.codec;
    return version.toHub(await this.convert(this.#storage.fromHub(object), version));
  }

  /** The stored object, with the fields that the request's version lacks. */
  async oldInStorageVersion(): Promise<HubObject | undefined> {
    const { codec, signal } = this.#call;
    return this.#before && this.#converter.hubOf(codec.kind, this.#before, signal);
  }

  /** The strategy as it must be called with objects in the request's version. */
  hooksOf(strategy: Strategy<HubObject>): Hooks {
    if (!this.isForeign) return strategy;
    const stored = async (context: WriteContext<HubObject>) => ({ ...context, old: await this.oldInStorageVersion() });
    const prepare = async (object: HubObject, context: WriteContext<HubObject>) => {
      const given = await this.toStorageVersion(object);
      const prepared = this.#call.codec.kind.copy(given);
      await strategy.prepare?.(prepared, await stored(context));
      if (jsonEqual(prepared, given)) return;
      const result = await this.fromStorageVersion(prepared);
      for (const field of Object.keys(object)) deleteOwn(object, field);
      Object.defineProperties(object, Object.getOwnPropertyDescriptors(result));
    };
    const validate = async (object: HubObject, context: WriteContext<HubObject>) =>
      strategy.validate?.(await this.toStorageVersion(object), await stored(context)) ?? [];
    const gracePeriodSeconds = async (old: HubObject) =>
      strategy.gracePeriodSeconds?.((await this.oldInStorageVersion()) ?? old) ?? 0;
    return {
      ...(strategy.prepare && { prepare }),
      ...(strategy.validate && { validate }),
      ...(strategy.gracePeriodSeconds && { gracePeriodSeconds }),
    };
  }
}
