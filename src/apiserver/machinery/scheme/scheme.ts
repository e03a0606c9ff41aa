import type { HubObject, VersionedObject } from '../meta/types.js';
import type { Kind, KindVersion } from './kind.js';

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

  /** A defaulted copy of the object in another version, by way of the hub. */
  convert(object: VersionedObject, apiVersion: string): VersionedObject {
    const { version } = this.lookUp(object.apiVersion, object.kind);
    return this.lookUp(apiVersion, object.kind).version.fromHub(defaultedHub(version, object));
  }
}

/** The hub form of an object that may lack its defaults. The object is left as it is. */
export function defaultedHub<Hub extends HubObject>(version: KindVersion<Hub>, object: VersionedObject): Hub {
  const defaulted = version.copy(object);
  version.setDefaults(defaulted);
  return version.toHub(defaulted);
}

export function storageVersionOf<Hub extends HubObject>(kind: Kind<Hub>): KindVersion<Hub> {
  const version = kind.versions.find(({ name }) => name === kind.storageVersion);
  if (version === undefined) throw new Error(`${kind.name} has no version ${kind.storageVersion} to be stored in`);
  return version;
}
