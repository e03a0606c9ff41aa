import { abortable } from '../../../machinery/abort.js';
import { invalid } from '../../../machinery/errors/field-errors.js';
import {
  forbidden,
  methodNotAllowed,
  qualifiedName,
  serviceUnavailable,
  StatusError,
} from '../../../machinery/errors/status.js';
import type { HubObject, ObjectMeta, VersionedObject } from '../../../machinery/meta/types.js';
import { type Kind, storageVersionOf } from '../../../machinery/scheme/kind.js';
import { checkedObject } from '../checked-object.js';
import type { Item } from '../item.js';
import { Refusals } from '../refusals.js';
import type { Call, Selection } from '../verbs.js';
import type { WritePath } from '../write/write-path.js';
import { externalItem, type ExternalItem } from './external-item.js';
import type { ExternalContext, ExternalSource } from './external-source.js';
import { handedOver } from './kept-metadata.js';

export interface FetchedPage {
  readonly items: readonly ExternalItem[];
  readonly cursor: string | undefined;
}

type Path = Pick<WritePath, 'kind' | 'hubRoot' | 'sizeLimit' | 'context'>;

const UNKNOWN_OUTCOME = '; the write may or may not have been made';

/**
 * A source may ignore the namespace, or a name's case, and the user was authorized for what the request names alone. An
 * object that lacks either is not outside, but broken.
 */
const isOutside = (call: Call, { namespace, name }: ObjectMeta, wanted?: string): boolean =>
  Boolean((call.namespace && namespace && namespace !== call.namespace) || (wanted && name && name !== wanted));

/** The only caller of an author's source. It turns objects into items and back, and failures into 503. */
export class SourceAdapter {
  readonly #kind: Kind;
  readonly #path: Path;
  readonly #source: ExternalSource<HubObject>;
  /** What `get` gave, to be handed back as `old` with the source's own resourceVersion. */
  readonly #originals = new WeakMap<Item, HubObject>();

  constructor(path: Path, source: ExternalSource<HubObject>) {
    this.#path = path;
    this.#kind = path.kind;
    this.#source = source;
  }

  get(call: Call): Promise<ExternalItem | undefined> {
    return this.#read(call, async (context) => {
      const object = await this.#source.get(call.name, context);
      if (object === undefined || isOutside(call, object.metadata, call.name)) return undefined;
      const item = this.#itemOf(object);
      this.#originals.set(item, object);
      return item;
    });
  }

  list(
    call: Call,
    { labelSelector, fieldSelector }: Selection,
    at: { cursor?: string; limit: number },
  ): Promise<FetchedPage> {
    return this.#read(call, async (context) => {
      const { cursor, limit } = at;
      const version = call.codec.version.name;
      const page = await this.#source.list({ ...context, labelSelector, fieldSelector, version, cursor, limit });
      if (page.cursor && page.cursor === cursor) throw new Error('its list gave back the cursor that it was given');
      const items = page.items
        .filter(({ metadata }) => !isOutside(call, metadata))
        .map((object) => this.#itemOf(object));
      return { items, cursor: page.cursor || undefined };
    });
  }

  /**
   * Creates, updates or deletes. Gives the new state or the last one, and undefined if another write came first. It
   * waits for the source's answer even after an abort, since until then the write may still be made.
   */
  write(call: Call, before: Item | undefined, after: VersionedObject | undefined): Promise<Item | undefined> {
    const source = this.#source;
    const old = before && this.#originals.get(before);
    const metadata = after && handedOver(source.keepsMetadata ?? [], after.metadata);
    const object = after && metadata && storageVersionOf(this.#kind).toHub({ ...after, metadata });
    const itemOf = (written: HubObject | undefined) => written && this.#itemOf(written, '; the write has been made');

    async function send(context: ExternalContext): Promise<Item | undefined> {
      if (object && !before && source.create) return itemOf(await source.create(object, context));
      if (object && old && source.update) return itemOf(await source.update(object, old, context));
      if (!object && old && source.delete) return (await source.delete(old, context)) ? before : undefined;
      throw methodNotAllowed();
    }
    return this.#ask(call, send, UNKNOWN_OUTCOME);
  }

  #itemOf(object: HubObject, remark?: string): ExternalItem {
    return externalItem(this.#kind, checkedObject(this.#path, object, remark));
  }

  #read<T>(call: Call, work: (context: ExternalContext) => Promise<T>): Promise<T> {
    return this.#ask(call, (context) => abortable(work(context), call.signal));
  }

  async #ask<T>(call: Call, work: (context: ExternalContext) => Promise<T>, remark = ''): Promise<T> {
    const { namespace, name, user, signal } = call;
    signal.throwIfAborted();
    const refusals = new Refusals();
    const context: ExternalContext = {
      ...this.#path.context,
      namespace,
      user,
      signal,
      refuse: (why) => refusals.note(forbidden(this.#kind, name, why)),
      invalid: (...errors) => refusals.note(invalid(this.#kind, name, errors)),
    };
    try {
      const result = await work(context);
      // A 4xx would tell the client that nothing was written.
      if (remark === UNKNOWN_OUTCOME && refusals.first) {
        throw new Error('it made a refusal, did not throw it, and went on', { cause: refusals.first });
      }
      refusals.throwIfAny();
      return result;
    } catch (cause) {
      if (cause instanceof StatusError) throw cause;
      // The cause goes to the log alone, since it may name hosts, tables or passwords.
      throw serviceUnavailable(`the source of ${qualifiedName(this.#kind)} is unavailable${remark}`, { cause });
    }
  }
}
