import type { HubObject } from '../meta/types.js';
import type { Kind, KindVersion } from './kind.js';

/** The kind as it was generated, which is what its objects are stored as, whichever group serves them. */
export const originalOf = <Hub extends HubObject>(kind: Kind<Hub>): Kind<Hub> => kind.original ?? kind;

/** The same types, under another API group. */
export function regroup<Hub extends HubObject>(kind: Kind<Hub>, group: string): Kind<Hub> {
  const original = originalOf(kind);
  const moved = (version: KindVersion<Hub>): KindVersion<Hub> => {
    const apiVersion = `${group}/${version.name}`;
    return {
      ...version,
      apiVersion,
      deprecationWarning: version.deprecationWarning?.replaceAll(`${original.group}/`, `${group}/`),
      fromHub: (object) => ({ ...version.fromHub(object), apiVersion }),
    };
  };
  return group === original.group ? original : { ...original, group, original, versions: original.versions.map(moved) };
}
