import type { Change, History, Version } from './history.js';

/** The state of the store at every revision, according to the log. */
export class Timeline {
  readonly #log: Change[];
  readonly #byRevision = new Map<number, Change>();
  readonly #byKey = new Map<string, Change[]>();

  constructor({ log }: History) {
    this.#log = log;
    for (const change of log) {
      this.#byRevision.set(change.revision, change);
      if (!this.#byKey.has(change.key)) this.#byKey.set(change.key, []);
      this.#byKey.get(change.key).push(change);
    }
  }

  changeAt(revision: number): Change | undefined {
    return this.#byRevision.get(revision);
  }

  /** The last change at or before a revision. */
  lastChange(revision: number): Change | undefined {
    return this.#log[countThrough(this.#log, revision) - 1];
  }

  objectAt(key: string, revision: number): Version | undefined {
    const last = this.#byKey.get(key)?.[this.#countThrough(key, revision) - 1];
    return last?.type === 'DELETED' ? undefined : last;
  }

  /** In the order of a list. */
  objectsAt(revision: number): Version[] {
    return [...this.#byKey.keys()].sort().flatMap((key) => this.objectAt(key, revision) ?? []);
  }

  nextChange(key: string, revision: number): Change | undefined {
    return this.#byKey.get(key)?.[this.#countThrough(key, revision)];
  }

  #countThrough(key: string, revision: number): number {
    return countThrough(this.#byKey.get(key) ?? [], revision);
  }
}

function countThrough(changes: Change[], revision: number): number {
  let [low, high] = [0, changes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (changes[middle].revision <= revision) low = middle + 1;
    else high = middle;
  }
  return low;
}
