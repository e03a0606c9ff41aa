import { listAt, stringAt } from '../../../../client/fields.js';
import { isRecord } from '../../../../machinery/json.js';
import { FIELD_MANAGER, JSON_PATCH, send, unlessNotFound } from '../../../move/calls.js';
import { SPARE_VERSION } from '../../../move/spare-version.js';
import { collections, objectsAt } from '../../../store-identity/dependents.js';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { isNotFound } from '../../../../client/api-error.js';
import { nameOf } from '../../../cluster/objects.js';
import { type Session } from '../session.js';
import { isHeld } from './collector-hold.js';
import { inParallel } from '../in-parallel.js';
import { hasParkedClaims } from './reference-managers.js';

export type Reference = Readonly<Record<string, unknown>>;

/** An object that has an owner in the group. */
export interface Dependent {
  /** As in `configmaps default/first`. */
  readonly title: string;
  readonly path: string;
  readonly references: readonly Reference[];
  /** Its references have the new UIDs, and its managedFields not yet. */
  readonly isHalfRepaired: boolean;
}

export const referencesOf = (object: unknown): Reference[] =>
  listAt(object, 'metadata', 'ownerReferences').filter(isRecord);

/** The collector passes them by, and they are many. */
const EVENTS = ['events', 'events.events.k8s.io'];

/** No cluster has this kind, and the collector leaves an object alone while it cannot look up one of its owners. */
const pinOf = (group: string) => ({ apiVersion: 'crd-move.invalid/v1', kind: 'Pin', name: group, uid: `pin.${group}` });

export const isPin = (group: string, { uid }: Reference): boolean => uid === pinOf(group).uid;

/**
 * Yields the dependents of each resource that has some. A resource that cannot be listed may have some too, so the
 * search throws for those once it has been through the others.
 */
export async function* dependentsByResource({ client, group }: Session): AsyncIterable<Dependent[]> {
  const unreadable: string[] = [];
  const onUnreadable = (resource: string, why: string) => void unreadable.push(`${resource} (${why})`);
  const isRelevant = (reference: Reference) =>
    stringAt(reference, 'apiVersion').startsWith(`${group}/`) || isPin(group, reference);
  // The spare version is about to come or go, so its discovery may fail.
  const isSpare = (path: string) => path.includes(`/${SPARE_VERSION}`);
  const search = {
    ownGroups: new Set<string>(),
    onUnreadable: (path: string, why: string) => isSpare(path) || onUnreadable(path, why),
  };
  for await (const { resource, path } of collections(client, search)) {
    if (EVENTS.includes(resource) || isSpare(path)) continue;
    const dependents: Dependent[] = [];
    try {
      for await (const object of objectsAt(client, path)) {
        const references = referencesOf(object);
        if (!references.some(isRelevant)) continue;
        const isHalfRepaired = hasParkedClaims(listAt(object, 'metadata', 'managedFields'));
        dependents.push({ ...locate(resource, path, object), references, isHalfRepaired });
      }
    } catch (error) {
      if (!isNotFound(error)) onUnreadable(resource, messageOf(error));
    }
    if (dependents.length > 0) yield dependents;
  }
  if (unreadable.length > 0) throw new Error(`cannot look for dependents in ${unreadable.join(', ')}`);
}

function locate(resource: string, collection: string, object: unknown): Pick<Dependent, 'title' | 'path'> {
  const [namespace, name] = [stringAt(object, 'metadata', 'namespace'), nameOf(object)];
  const scoped = namespace ? collection.replace(/\/[^/]+$/, `/namespaces/${namespace}$&`) : collection;
  return { title: `${resource} ${namespace && `${namespace}/`}${name}`, path: `${scoped}/${name}` };
}

/** It fails if the references have changed since they were read. Other changes are no conflict. */
async function setReferences(session: Session, { path, references }: Dependent, next: readonly Reference[]) {
  const pointer = '/metadata/ownerReferences';
  const body = [
    { op: 'test', path: pointer, value: references },
    { op: 'replace', path: pointer, value: next },
  ];
  const query = { fieldManager: FIELD_MANAGER };
  await send(session, { method: 'PATCH', path, query, contentType: JSON_PATCH, body }).catch(unlessNotFound);
}

/** For dependents that the hold cannot cover: admission policies themselves, and those of servers that enforce none. */
export async function pinUnheld(session: Session): Promise<void> {
  const { group } = session;
  for await (const dependents of dependentsByResource(session)) {
    const [first] = dependents;
    // The group's own will be in etcd by then.
    if (!first || first.path.startsWith(`/apis/${group}/`) || (await isHeld(session, first.path))) continue;
    const unpinned = dependents.filter(({ references }) => !references.some((each) => isPin(group, each)));
    await inParallel(unpinned, (dependent) =>
      setReferences(session, dependent, [...dependent.references, pinOf(group)]),
    );
  }
}
