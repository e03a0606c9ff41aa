import type { GroupResource } from '../../../machinery/errors/status.js';
import { originalOf, type Kind } from '../../../machinery/scheme/kind.js';
import type { Resource } from '../resource.js';

/** The kinds whose objects are in the store: first as they are stored, then under any other group that serves them. */
export function storedKinds(resources: readonly Resource[]): Kind[] {
  const served = resources.filter(({ home }) => home.type === 'store').map(({ kind }) => kind);
  return [...new Set([...served.map(originalOf), ...served])];
}

/** Under whichever group the kind is given. Throws if its objects are not in the store. */
export function storedResourceOf(resources: readonly Resource[], kind: Kind): Resource {
  const resource = resources.find((each) => each.home.type === 'store' && originalOf(each.kind) === originalOf(kind));
  if (resource === undefined) throw new Error(`${kind.name} is not a kind that this server stores`);
  return resource;
}

/** Each once, as it is stored. */
export const namespacedStoredKinds = (resources: readonly Resource[]): Kind[] =>
  storedKinds(resources).filter((kind) => kind.namespaced && originalOf(kind) === kind);

/** The external and the computed ones. */
export const unstoredResources = (resources: readonly Resource[]): (GroupResource & { isStored: false })[] =>
  resources
    .filter(({ home }) => home.type !== 'store')
    .map(({ kind: { group, plural } }) => ({ group, plural, isStored: false }));
