import type { VersionedObject } from '../../machinery/meta/types.js';
import type { ObjectType } from '../../machinery/scheme/object-type.js';
import { isConflict, orAbsent } from '../api-error.js';
import type { ClusterClient } from '../cluster-client.js';
import type { Named } from '../typed/endpoint.js';
import { clientIn } from '../typed/resource-client.js';
import type { Applied } from '../typed/write-methods.js';
import { typeKey, type ControllerCache } from './cache.js';
import { controllerOf, isControlledBy, withOwner } from './ownership.js';

export interface Owning {
  readonly owner: Named<VersionedObject>;
  /** The kinds that it may own. */
  readonly types: readonly ObjectType[];
  readonly cluster: ClusterClient;
  readonly cache: ControllerCache;
  readonly fieldManager: string;
  readonly signal: AbortSignal;
}

/**
 * No object has this resourceVersion. An apply that asks for it creates the object if there is none, and
 * conflicts if somebody else has just done so.
 */
const ONLY_IF_ABSENT = String(Number.MAX_SAFE_INTEGER);

/** What one reconcile does to the objects that its subject controls. */
export class OwnedObjects {
  readonly #owning: Owning;
  readonly #applied = new Set<string>();

  constructor(owning: Owning) {
    this.#owning = owning;
  }

  async apply<T extends VersionedObject>(type: ObjectType<T>, wanted: Applied<T>): Promise<Named<T>> {
    const { owner, cluster, cache, fieldManager, signal } = this.#owning;
    this.#refuseUndeclared(type);
    const { metadata } = withOwner<{ metadata: { name: string; namespace?: string } }>(wanted, owner);
    const { name, namespace = '' } = metadata;
    if (type.namespaced && namespace === '') {
      throw new Error(`the ${type.kind} ${name} needs a metadata.namespace, since a ${owner.kind} has none`);
    }
    const client = clientIn(cluster, type, namespace);
    this.#applied.add(keyOf(type, metadata));

    // The write is conditional on the state that was checked. An owner reference that an orphaning delete has just
    // removed would otherwise be put back, and the object be deleted after all.
    const applyOver = (current: Named<T> | undefined) =>
      client.apply(
        { ...wanted, metadata: { ...metadata, resourceVersion: current?.metadata.resourceVersion ?? ONLY_IF_ABSENT } },
        { fieldManager, force: true, signal },
      );
    const cached = cache.readerIn(namespace).get(type, name);
    try {
      if (cached && isControlledBy(cached, owner)) return await applyOver(cached);
    } catch (error) {
      if (!isConflict(error)) throw error;
    }
    const latest = await orAbsent(client.get(name, { signal }));
    if (latest && !isControlledBy(latest, owner)) throw takenByAnother(latest, owner);
    return applyOver(latest);
  }

  async prune(type: ObjectType): Promise<void> {
    const { owner, cluster, cache, signal } = this.#owning;
    this.#refuseUndeclared(type);
    for (const { metadata } of cache.controlledBy(type, owner)) {
      if (this.#applied.has(keyOf(type, metadata)) || metadata.deletionTimestamp !== undefined) continue;
      const { name, namespace = '', uid, resourceVersion } = metadata;
      // By default a Job would leave its pods behind.
      const options = { preconditions: { uid, resourceVersion }, propagationPolicy: 'Background', signal } as const;
      await orAbsent(clientIn(cluster, type, namespace).delete(name, options));
    }
  }

  #refuseUndeclared(type: ObjectType): void {
    if (this.#owning.types.some((each) => typeKey(each) === typeKey(type))) return;
    throw new Error(`${type.kind} is not owned: add .owns(${type.kind}) to the controller`);
  }
}

const keyOf = (type: ObjectType, { name, namespace = '' }: { name: string; namespace?: string }): string =>
  `${typeKey(type)}/${type.namespaced ? namespace : ''}/${name}`;

function takenByAnother(object: Named<VersionedObject>, owner: VersionedObject): Error {
  const other = controllerOf(object);
  const whose = other ? `belongs to the ${other.kind} ${other.name} (${other.uid})` : `is not this ${owner.kind}'s`;
  return new Error(`the ${object.kind} ${object.metadata.name} exists already, and ${whose}`);
}
