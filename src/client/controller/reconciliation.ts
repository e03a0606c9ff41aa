import { messageOf } from '../../machinery/errors/message-of.js';
import { jsonEqual } from '../../machinery/json.js';
import type { Logger } from '../../machinery/logger.js';
import type { VersionedObject } from '../../machinery/meta/types.js';
import type { ObjectType } from '../../machinery/scheme/object-type.js';
import { isConflict } from '../api-error.js';
import type { Named } from '../typed/endpoint.js';
import { clientIn, clientsOf, type ClientFor } from '../typed/resource-client.js';
import type { Applied } from '../typed/write-methods.js';
import { copyOf, type CacheReader, type ControllerCache } from './cache.js';
import type { ControllerContext } from './definition.js';
import type { Occurrence } from './event-recorder.js';
import { addFinalizer, removeFinalizer } from './finalizers.js';
import type { OwnWrites } from './own-writes.js';
import { OwnedObjects } from './owned-objects.js';

/** What `reconcile` can do about the object in hand. Its `log` names that object on each line. */
export interface Reconciliation<T extends VersionedObject>
  extends CacheReader, Pick<ControllerContext, 'log' | 'signal' | 'flag'> {
  /**
   * Makes an owned object as wanted, by server-side apply: a field that is no longer given is removed, and other
   * managers' fields stay. It adds the namespace and the owner reference, and refuses an object that exists and is not
   * this one's. A failure is also recorded as an Event.
   */
  readonly apply: <Owned extends VersionedObject>(
    type: ObjectType<Owned>,
    wanted: NoInfer<Applied<Owned>>,
  ) => Promise<Named<Owned>>;
  /** The cached objects of a kind that this one controls. */
  readonly owned: <Owned extends VersionedObject>(type: ObjectType<Owned>) => Named<Owned>[];
  /** Deletes the owned objects of a kind that this reconcile has not applied. */
  readonly prune: (type: ObjectType) => Promise<void>;
  /**
   * Sets these fields of the status, and resolves to whether that changed it. Undefined removes one. It conflicts if
   * the object has changed since it was read, and the reconcile is then repeated.
   */
  readonly updateStatus: (fields: T extends { status?: infer Status } ? Partial<Status> : never) => Promise<boolean>;
  /** Records an Event about the object. */
  readonly record: (occurrence: Occurrence) => void;
  /** A client that goes to the server. Declare what it must be allowed with `needs`, and pass `signal` to its calls. */
  readonly clientFor: ClientFor;
}

export interface RunningController<T extends VersionedObject> extends ControllerContext {
  readonly name: string;
  readonly type: ObjectType<T>;
  readonly owned: readonly ObjectType[];
  readonly cache: ControllerCache;
  readonly subjects: OwnWrites<T>;
}

/** The object of one reconcile. Each write to it starts from the result of the last. */
export class Subject<T extends VersionedObject> {
  readonly #controller: RunningController<T>;
  #object: Named<T> & { readonly status?: object };

  constructor(controller: RunningController<T>, object: Named<T>) {
    this.#controller = controller;
    this.#object = object;
  }

  copy(): Named<T> {
    return copyOf(this.#object);
  }

  async setFinalizer(name: string, isWanted: boolean): Promise<void> {
    const write = isWanted ? addFinalizer : removeFinalizer;
    this.#wrote(await write<T>(this.#client(), this.#object, name, this.#writeOptions()));
  }

  reconciliation(): Reconciliation<T> {
    const { name: controller, owned: types, cluster, cache, events, log, signal, flag } = this.#controller;
    const owner = this.#object;
    const { name, namespace = '' } = owner.metadata;
    const owned = new OwnedObjects({ owner, types, cluster, cache, fieldManager: controller, signal });
    const record = (occurrence: Occurrence) => events.record(owner, occurrence);
    return {
      ...cache.readerIn(namespace),
      // Whoever wrote the owner has the fault to mend, and cannot read the controller's log.
      apply: (type, wanted) =>
        owned.apply(type, wanted).catch((error: unknown) => {
          const isRoutine = isConflict(error) || signal.aborted;
          if (!isRoutine) record({ type: 'Warning', reason: 'ApplyFailed', message: messageOf(error) });
          throw error;
        }),
      owned: (type) => cache.controlledBy(type, owner),
      prune: (type) => owned.prune(type),
      updateStatus: (fields) => this.#updateStatus(fields),
      record,
      clientFor: clientsOf(cluster),
      log: withFields(log, { controller, namespace, name }),
      signal,
      flag,
    };
  }

  async #updateStatus(fields: object): Promise<boolean> {
    const before = this.#object;
    const status = { ...before.status, ...fields };
    if (jsonEqual(status, before.status ?? {})) return false;
    this.#wrote(await this.#client().updateStatus({ ...before, status }, this.#writeOptions()));
    return this.#object.metadata.resourceVersion !== before.metadata.resourceVersion;
  }

  #wrote(object: Named<T>): void {
    this.#controller.subjects.record(this.#object, object);
    this.#object = object;
  }

  #client() {
    return clientIn(this.#controller.cluster, this.#controller.type, this.#object.metadata.namespace ?? '');
  }

  #writeOptions() {
    return { fieldManager: this.#controller.name, signal: this.#controller.signal };
  }
}

function withFields(log: Logger, always: Record<string, string>): Logger {
  const at =
    (level: keyof Logger): Logger[typeof level] =>
    (fields, message) =>
      log[level]({ ...always, ...fields }, message);
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
