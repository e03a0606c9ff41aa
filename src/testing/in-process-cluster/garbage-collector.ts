import { isConflict, isNotFound, orAbsent } from '../../client/api-error.js';
import type { ClusterClient } from '../../client/cluster-client.js';
import { hasFinalizer, removeFinalizer } from '../../client/controller/finalizers.js';
import { SharedInformers } from '../../client/controller/shared-informers.js';
import { WorkQueue } from '../../client/controller/work-queue.js';
import { clientIn } from '../../client/typed/resource-client.js';
import { collectionMethods } from '../../client/typed/collection-methods.js';
import { Endpoint, type Named } from '../../client/typed/endpoint.js';
import { Namespace } from '../../core/index.js';
import type { Logger } from '../../machinery/logger.js';
import { FOREGROUND_FINALIZER, ORPHAN_FINALIZER } from '../../machinery/meta/metadata.js';
import type { OwnerReference, VersionedObject } from '../../machinery/meta/types.js';
import { originalOf, type Kind } from '../../machinery/scheme/kind.js';
import { groupOf, type ObjectType } from '../../machinery/scheme/object-type.js';
import { NAMESPACE_FINALIZER } from './built-in-resources.js';

interface Found {
  readonly type: ObjectType;
  readonly object: Named<VersionedObject>;
}

const typeOf = ({ versions, name: kind, plural, namespaced }: Kind): ObjectType => ({
  apiVersion: versions[0]?.apiVersion ?? '',
  kind,
  plural,
  namespaced,
});

const ownersOf = ({ metadata }: VersionedObject): OwnerReference[] => metadata.ownerReferences ?? [];
const isDeleting = ({ metadata }: VersionedObject): boolean => metadata.deletionTimestamp !== undefined;
const waitsFor = (object: VersionedObject, finalizer: string) => isDeleting(object) && hasFinalizer(object, finalizer);

/**
 * Does the work of Kubernetes' garbage collector and namespace controller. Its informers say only when to look: whatever
 * leads to a deletion is read from the server.
 */
export class GarbageCollector {
  readonly #cluster: ClusterClient;
  readonly #log: Logger;
  readonly #kinds: readonly Kind[];
  readonly #informers: SharedInformers;
  /** Those that may have objects. Following all of the built-in ones would take a second. */
  readonly #inUse = new Map<Kind, ObjectType>();
  readonly #byUid = new Map<string, Found>();
  readonly #dependents = new Map<string, Set<string>>();
  readonly #queue = new WorkQueue();
  readonly #working = this.#work();

  constructor(cluster: ClusterClient, kinds: readonly Kind[], log: Logger) {
    this.#cluster = cluster;
    this.#log = log;
    this.#kinds = kinds;
    this.#informers = new SharedInformers({ cluster, log });
  }

  /** Wait for it before an object of the kind is stored, or that could come and go unseen. */
  async follow(kind: Kind, signal?: AbortSignal): Promise<void> {
    const known = this.#inUse.get(originalOf(kind));
    const type = known ?? typeOf(kind);
    const informer = this.#informers.of(type);
    if (known === undefined) {
      this.#inUse.set(originalOf(kind), type);
      informer.addHandler(({ before, after }) => {
        if (before) this.#note(before, undefined);
        if (after) this.#note(after, { type, object: after });
      });
    }
    await informer.whenSynced(signal);
  }

  async close(): Promise<void> {
    this.#queue.close();
    await this.#working;
    this.#informers.close();
  }

  /** Records or forgets one state of an object, and queues all that it may concern. */
  #note(object: VersionedObject, found: Found | undefined): void {
    const { uid = '', namespace } = object.metadata;
    if (found) this.#byUid.set(uid, found);
    else this.#byUid.delete(uid);
    for (const owner of ownersOf(object)) {
      const dependents = this.#dependents.get(owner.uid) ?? new Set();
      if (found) this.#dependents.set(owner.uid, dependents.add(uid));
      else if (dependents.delete(uid) && dependents.size === 0) this.#dependents.delete(owner.uid);
    }
    const home = namespace && this.#informers.of(Namespace).get(namespace)?.metadata.uid;
    const related = [...ownersOf(object).map((owner) => owner.uid), ...(this.#dependents.get(uid) ?? [])];
    for (const each of [uid, ...related, ...(home ? [home] : [])]) this.#queue.add(each);
  }

  async #work(): Promise<void> {
    for await (const uid of this.#queue) {
      const found = this.#byUid.get(uid);
      try {
        if (found) await (isDeleting(found.object) ? this.#finalize(found) : this.#checkOwners(found));
        this.#queue.forget(uid);
      } catch (err) {
        this.#log[isConflict(err) || isNotFound(err) ? 'debug' : 'warn'](
          { err, retryInMs: this.#queue.retry(uid) },
          'cannot collect garbage',
        );
      }
    }
  }

  async #checkOwners(found: Found): Promise<void> {
    const owners = ownersOf(found.object);
    const states = await Promise.all(owners.map((owner) => this.#stateOf(owner, found.object)));
    const kept = owners.filter((_, index) => states[index] === 'present');
    if (kept.length === owners.length) return;
    if (kept.length > 0) return this.#setOwners(found, kept);
    const hasDependents = this.#dependents.has(found.object.metadata.uid ?? '');
    // With no policy, one that is already among the object's finalizers stands.
    return this.#delete(found, states.includes('waiting') && hasDependents ? 'Foreground' : undefined);
  }

  async #stateOf(owner: OwnerReference, { metadata: { namespace = '' } }: VersionedObject) {
    const kind = this.#kinds.find(({ group, name }) => group === groupOf(owner) && name === owner.kind);
    // Kubernetes too leaves an object alone if it cannot look its owner up.
    if (kind === undefined || (kind.namespaced && namespace === '')) return 'present';
    const cached = this.#byUid.get(owner.uid)?.object;
    if (cached && !isDeleting(cached) && (!kind.namespaced || cached.metadata.namespace === namespace))
      return 'present';
    const latest = await orAbsent(clientIn(this.#cluster, typeOf(kind), namespace).get(owner.name));
    if (latest?.metadata.uid !== owner.uid) return 'absent';
    return waitsFor(latest, FOREGROUND_FINALIZER) ? 'waiting' : 'present';
  }

  async #finalize({ type, object }: Found): Promise<void> {
    const { uid, name, namespace = '' } = object.metadata;
    const isToThis = (owner: OwnerReference) => owner.uid === uid;
    const release = (finalizer: string) => removeFinalizer(clientIn(this.#cluster, type, namespace), object, finalizer);

    if (hasFinalizer(object, ORPHAN_FINALIZER)) {
      for (const each of await this.#list(namespace)) {
        const owners = ownersOf(each.object);
        if (owners.some(isToThis))
          await this.#setOwners(
            each,
            owners.filter((owner) => !isToThis(owner)),
          );
      }
      await release(ORPHAN_FINALIZER);
    } else if (hasFinalizer(object, FOREGROUND_FINALIZER)) {
      const owners = (await this.#list(namespace)).flatMap((each) => ownersOf(each.object));
      if (!owners.some((owner) => isToThis(owner) && owner.blockOwnerDeletion)) await release(FOREGROUND_FINALIZER);
    } else if (type.kind === Namespace.kind && hasFinalizer(object, NAMESPACE_FINALIZER)) {
      const contents = await this.#list(name);
      for (const each of contents) if (!isDeleting(each.object)) await this.#delete(each, 'Background');
      if (contents.length === 0) await release(NAMESPACE_FINALIZER);
    }
  }

  /** The objects in one namespace or, with none, all objects. */
  async #list(namespace: string): Promise<Found[]> {
    const types = [...this.#inUse.values()].filter((type) => type.namespaced || namespace === '');
    const lists = types.map(async (type) => {
      const { items } = await collectionMethods(new Endpoint(this.#cluster, type, namespace || undefined)).list();
      return items.map((object) => ({ type, object }));
    });
    return (await Promise.all(lists)).flat();
  }

  async #setOwners({ type, object }: Found, ownerReferences: OwnerReference[]): Promise<void> {
    const { name, namespace = '', resourceVersion } = object.metadata;
    await clientIn(this.#cluster, type, namespace).patch(name, { metadata: { resourceVersion, ownerReferences } });
  }

  async #delete({ type, object }: Found, propagationPolicy: 'Background' | 'Foreground' | undefined): Promise<void> {
    const { name, namespace = '', uid, resourceVersion } = object.metadata;
    const options = { propagationPolicy, preconditions: { uid, resourceVersion } };
    await orAbsent(clientIn(this.#cluster, type, namespace).delete(name, options));
  }
}
