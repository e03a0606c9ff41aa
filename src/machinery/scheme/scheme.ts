import type { HubObject } from '../meta/types.js';
import { originalOf, type Kind, type KindVersion } from './kind.js';

export interface KindAtVersion {
  readonly kind: Kind;
  readonly version: KindVersion;
}

/** A set of kinds, found by the names that objects carry. */
export class Scheme {
  readonly kinds: readonly Kind[];
  readonly #byName = new Map<string, KindAtVersion>();

  constructor(kinds: readonly Kind[]) {
    this.kinds = kinds;
    for (const kind of kinds) {
      for (const version of kind.versions) {
        const key = `${version.apiVersion}, Kind=${kind.name}`;
        if (this.#byName.has(key)) throw new Error(`${key} is registered twice`);
        this.#byName.set(key, { kind, version });
      }
    }
  }

  /** Throws if there is no such kind in that version. */
  lookUp(apiVersion: string, kindName: string): KindAtVersion {
    const key = `${apiVersion}, Kind=${kindName}`;
    const found = this.#byName.get(key);
    if (found === undefined) throw new Error(`${key} is not in the scheme`);
    return found;
  }
}

export function storageVersionOf<Hub extends HubObject>(kind: Kind<Hub>): KindVersion<Hub> {
  const version = originalOf(kind).versions.find(({ name }) => name === kind.storageVersion);
  if (version === undefined) throw new Error(`${kind.name} has no version ${kind.storageVersion} to be stored in`);
  return version;
}
