import type { GroupResource } from '../../../machinery/errors/status.js';
import { originalOf, type Kind } from '../../../machinery/scheme/kind.js';
import type { Resource } from '../resource.js';

/** The kinds whose objects are in the store: first as they are stored, then under any other group that serves them. */
export function storedKinds(resources: readonly Resource[]): Kind[] {
  const served = resources.filter(({ home }) => home.type === 'store').map(({ kind }) => kind);
  return [...new Set([...served.map(originalOf), ...served])];
}

/** Each once, as it is stored. */
export const namespacedStoredKinds = (resources: readonly Resource[]): Kind[] =>
  storedKinds(resources).filter((kind) => kind.namespaced && originalOf(kind) === kind);

/** The external and the computed ones. */
export const unstoredResources = (resources: readonly Resource[]): (GroupResource & { isStored: false })[] =>
  resources
    .filter(({ home }) => home.type !== 'store')
    .map(({ kind: { group, plural } }) => ({ group, plural, isStored: false }));
