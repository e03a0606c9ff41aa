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
}

export const VERSION_NAME = /^v([1-9]\d*)(?:(alpha|beta)([1-9]\d*))?$/;

/** Sorts the preferred version first: stable before beta before alpha; within each, the higher numbers first. */
export function compareVersions(a: string, b: string): number {
  const [first, second] = [priorityOf(a), priorityOf(b)];
  return second.stability - first.stability || second.major - first.major || second.minor - first.minor;
}

function priorityOf(version: string): { stability: number; major: number; minor: number } {
  const [, major, stage = 'stable', minor = 0] = VERSION_NAME.exec(version) ?? [];
  return { stability: ['alpha', 'beta', 'stable'].indexOf(stage), major: Number(major), minor: Number(minor) };
}
