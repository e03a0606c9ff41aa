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

/** A CRD's version may have any name. These are the ones that Kubernetes ranks. */
const RANKED_NAME = /^v(\d+)(?:(alpha|beta)(\d+))?$/;

/** Sorts the preferred version first: stable, beta and alpha, each with the higher numbers first, then others by name. */
export function compareVersions(a: string, b: string): number {
  const [first, second] = [priorityOf(a), priorityOf(b)];
  const byRank = second.stability - first.stability || second.major - first.major || second.minor - first.minor;
  return byRank || Number(a > b) - Number(a < b);
}

function priorityOf(version: string): { stability: number; major: number; minor: number } {
  const [name, major = 0, stage = 'stable', minor = 0] = RANKED_NAME.exec(version) ?? [];
  const stability = name === undefined ? -1 : ['alpha', 'beta', 'stable'].indexOf(stage);
  return { stability, major: Number(major), minor: Number(minor) };
}
