import { pruneCustom } from '../../../machinery/codec/custom-decoder.js';
import { parseStored } from '../../../machinery/codec/json-text.js';
import { fieldError, invalid } from '../../../machinery/errors/field-errors.js';
import { alreadyExists, forbidden, notFound } from '../../../machinery/errors/status.js';
import { jsonEqual } from '../../../machinery/json.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import type { SizeLimit } from '../../../machinery/object-size.js';
import { type Kind, storageVersionOf } from '../../../machinery/scheme/kind.js';
import { SchemaNode } from '../../../machinery/scheme/schema.js';
import { validateObjectMeta } from '../../../machinery/validation/object-meta.js';
import { validateBounds } from '../../../machinery/validation/schema-bounds.js';
import type { Store } from '../../storage/store.js';
import type { StoredObject, Transaction as StoreTransaction } from '../../storage/types.js';
import { inVersion } from '../item.js';
import { Refusals } from '../refusals.js';
import type { Resource, Transaction } from '../resource.js';
import { refuseTooLarge, sizeLimitOf } from '../size-limit.js';
import { Conversions } from '../versions/conversions.js';
import type { Converter } from '../versions/converter.js';
import { asStored } from '../versions/crd-versions.js';
import { isFreeToGo, markedForDeletion } from '../write/deletion-mark.js';
import { nextGeneration, systemMetadata } from '../write/system-fields.js';
import { hasUniqueIndex, refuseTakenValues, searchFor } from './indexes.js';
import { keyOf } from './keys.js';
import { storedResourceOf } from './stored-kinds.js';

/** Every other write waits while a transaction runs. */
const MAX_WRITES = 1000;

export interface WriterContext {
  /** All that the server serves, since a transaction may reach any of them. */
  readonly resources: readonly Resource[];
  /** From `--max-object-size`. */
  readonly maxObjectBytes?: number | undefined;
  readonly now: () => Date;
  readonly converter: Converter;
}

export type WriterOn = (tx: StoreTransaction) => ObjectWriter;

/** Runs a transaction that writes objects. It runs again if it needed a CRD's webhook, for an object in an old version. */
export function writeObjects<T>(
  store: Store,
  context: WriterContext,
  options: Parameters<Store['transact']>[1] & { readonly signal: AbortSignal },
  work: (tx: StoreTransaction, writerOn: WriterOn) => T,
): Promise<T> {
  const conversions = new Conversions(context.converter, options.signal);
  const writerOn = (tx: StoreTransaction) => new ObjectWriter(tx, context, conversions);
  return conversions.run(() => store.transact((tx) => work(tx, writerOn), options));
}

/** Makes the writes of one transaction, each after its kind's `commit`. */
class ObjectWriter {
  readonly #tx: StoreTransaction;
  readonly #context: WriterContext;
  readonly #conversions: Conversions;
  /** The objects whose `commit` is running. A write to one would be lost when that returns. */
  readonly #committing = new Set<string>();
  #writes = 0;
  #isForDeletion = false;

  constructor(tx: StoreTransaction, context: WriterContext, conversions: Conversions) {
    this.#tx = tx;
    this.#context = context;
    this.#conversions = conversions;
  }

  /** `object` is in the storage version. */
  put(kind: Kind, key: string, object: VersionedObject): StoredObject {
    const isDeleting = object.metadata.deletionTimestamp !== undefined;
    this.#isForDeletion ||= isDeleting;
    const after = this.#runCommit(kind, key, object) ?? object;
    const current = this.#tx.get(key);
    if (hasUniqueIndex(this.#resourceOf(kind)))
      this.#refuseTakenValues(kind, current, storageVersionOf(kind).toHub(after));
    const purpose = isDeleting ? purposeOfDeleting(current) : undefined;
    const item = this.#tx.put(key, after, purpose);
    refuseTooLarge(this.#sizeLimitOf(kind), {
      bytesBefore: current?.bytes.length ?? 0,
      bytesAfter: item.bytes.length,
      wasDeleting: purpose === 'cleanup',
      isForDeletion: this.#isForDeletion,
    });
    return item;
  }

  remove(kind: Kind, key: string): void {
    this.#isForDeletion = true;
    this.#runCommit(kind, key, undefined);
    this.#tx.delete(key);
  }

  /** Deletes with no grace period. Finalizers still keep the object. */
  deleteNow(kind: Kind, key: string): void {
    const current = this.#tx.get(key);
    if (current === undefined) return;
    const object = this.#inStorageVersion(kind, current);
    this.#settle(kind, key, object, {
      ...object,
      metadata: markedForDeletion(object.metadata, 0, this.#context.now()),
    });
  }

  /** For an object that comes back without a write of its own. Throws 403 if it would break a unique index. */
  checkReturning(kind: Kind, object: StoredObject): void {
    if (hasUniqueIndex(this.#resourceOf(kind))) this.#refuseTakenValues(kind, undefined, this.#hubOf(kind, object));
  }

  #refuseTakenValues(kind: Kind, current: StoredObject | undefined, after: HubObject): void {
    const hubOf = (object: StoredObject) => this.#hubOf(kind, object);
    refuseTakenValues(
      this.#tx,
      { ...this.#resourceOf(kind), kind },
      { before: current && hubOf(current), after },
      hubOf,
    );
  }

  #settle(kind: Kind, key: string, before: VersionedObject | undefined, after: VersionedObject): void {
    if (isFreeToGo(after.metadata)) this.remove(kind, key);
    else if (!jsonEqual(after, before)) this.put(kind, key, after);
  }

  /** Gives the object to store, if the kind has a `commit` that may have changed it. */
  #runCommit(kind: Kind, key: string, object: VersionedObject | undefined): VersionedObject | undefined {
    if (++this.#writes > MAX_WRITES) throw new Error(`a transaction may make ${MAX_WRITES} writes at most`);
    if (this.#committing.has(key)) throw new Error(`${key} was written during its own commit: change "after" instead`);
    const { strategy } = this.#resourceOf(kind);
    if (strategy.commit === undefined) return undefined;

    const version = storageVersionOf(kind);
    const current = this.#tx.get(key);
    const transition = { before: current && this.#hubOf(kind, current), after: object && version.toHub(object) };
    const name = (transition.after ?? transition.before)?.metadata.name ?? '';
    const refusals = new Refusals();
    this.#committing.add(key);
    try {
      // eslint-disable-next-line @typescript-eslint/no-confusing-void-expression -- JavaScript can return anything
      refuseAsync(kind, strategy.commit(this.#transactionFor(kind, name, refusals), transition));
    } finally {
      this.#committing.delete(key);
    }
    this.#conversions.throwIfStopped();
    refusals.throwIfAny();
    return transition.after && inVersion(version, transition.after);
  }

  #transactionFor(subject: Kind, subjectName: string, refusals: Refusals): Transaction {
    return {
      get: (kind, name, namespace = '') => {
        const found = this.#tx.get(this.#keyOf(kind, namespace, name));
        return found && this.#hubOf(kind, found);
      },
      list: (kind, query) => {
        const { search, matches } = searchFor(this.#resourceOf(kind), query);
        return this.#tx
          .find(search)
          .map((found) => this.#hubOf(kind, found))
          .filter(matches);
      },
      create: (kind, object) => this.#write(kind, object, 'create'),
      update: (kind, object) => this.#write(kind, object, 'update'),
      delete: (kind, name, namespace = '') => this.deleteNow(kind, this.#keyOf(kind, namespace, name)),
      refuse: (why) => refusals.note(forbidden(subject, subjectName, why)),
    };
  }

  #write(kind: Kind, given: HubObject, operation: 'create' | 'update'): void {
    const { namespace = '', name = '' } = given.metadata;
    const current = name ? this.#tx.get(this.#keyOf(kind, namespace, name)) : undefined;
    if (current && operation === 'create') throw alreadyExists(kind, name);
    if (!current && operation === 'update') throw notFound(kind, name);

    const old = current && this.#hubOf(kind, current);
    const metadata = systemMetadata(given.metadata, old?.metadata, this.#context.now());
    if (!kind.namespaced) delete metadata.namespace;
    const object = { ...given, metadata: { ...metadata, generation: nextGeneration(kind, given, old) } };
    const root = SchemaNode.of(kind.hubSchema);
    // Nothing has decoded it, and no compiler has held it to the CRD's schema.
    const stored = kind.crd && inVersion(storageVersionOf(kind), object);
    if (stored) pruneCustom(root, stored);
    const errors = [
      ...(kind.namespaced && !namespace ? [fieldError.required('metadata.namespace')] : []),
      ...validateObjectMeta(object.metadata, old?.metadata),
      ...validateBounds(root, stored ?? object, old, this.#sizeLimitOf(kind).maxBytes),
    ];
    if (errors.length > 0) throw invalid(kind, name, errors);

    const key = this.#keyOf(kind, namespace, metadata.name ?? '');
    if (!current && this.#tx.get(key)) throw alreadyExists(kind, metadata.name ?? '');
    this.#settle(kind, key, current && parseStored(current.bytes), stored ?? inVersion(storageVersionOf(kind), object));
  }

  #hubOf<Hub extends HubObject>(kind: Kind<Hub>, item: StoredObject): Hub {
    return storageVersionOf(kind).toHub(this.#inStorageVersion(kind, item));
  }

  #inStorageVersion(kind: Kind, { bytes }: StoredObject): VersionedObject {
    const [storage, object] = [storageVersionOf(kind), parseStored(bytes)];
    if (object.apiVersion === storage.apiVersion) return object;
    return asStored(storage, this.#conversions.convert(kind, object, storage));
  }

  #keyOf(kind: Kind, namespace: string, name: string): string {
    return keyOf(this.#resourceOf(kind).kind, namespace, name);
  }

  #sizeLimitOf(kind: Kind): SizeLimit {
    return sizeLimitOf(this.#resourceOf(kind), this.#context.maxObjectBytes);
  }

  #resourceOf(kind: Kind): Resource {
    return storedResourceOf(this.#context.resources, kind);
  }
}

/** Marking an object as deleted happens once, and must never be refused. */
const purposeOfDeleting = (current: StoredObject | undefined): 'cleanup' | 'bookkeeping' =>
  current && parseStored(current.bytes).metadata.deletionTimestamp === undefined ? 'bookkeeping' : 'cleanup';

function refuseAsync(kind: Kind, result: unknown): void {
  if (!(result instanceof Promise)) return;
  // It is bound to fail once it goes on, and that must not end the process.
  result.catch(() => undefined);
  throw new Error(`the commit of ${kind.name} must be synchronous`);
}
