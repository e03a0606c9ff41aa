import type { Change, History, Selection, Version } from './history.js';

/** The state of the store at every revision, according to the log. */
export class Timeline {
  readonly #log: Change[];
  readonly #byRevision = new Map<number, Change>();
  readonly #byKey = new Map<string, Change[]>();
  readonly #byPrefix = new Map<string, Change[]>();
  readonly #keys: string[];

  constructor({ log, stock }: History) {
    this.#log = log;
    for (const item of stock.items) this.#byKey.set(item.key, [{ type: 'ADDED', ...item }]);
    for (const change of log) {
      this.#byRevision.set(change.revision, change);
      if (!this.#byKey.has(change.key)) this.#byKey.set(change.key, []);
      this.#byKey.get(change.key).push(change);
    }
    this.#keys = [...this.#byKey.keys()].sort();
  }

  changeAt(revision: number): Change | undefined {
    return this.#byRevision.get(revision);
  }

  /** The last change at or before a revision. */
  lastChange(revision: number, prefix = ''): Change | undefined {
    if (!this.#byPrefix.has(prefix))
      this.#byPrefix.set(
        prefix,
        this.#log.filter(({ key }) => key.startsWith(prefix)),
      );
    const changes = this.#byPrefix.get(prefix);
    return changes[countThrough(changes, revision) - 1];
  }

  objectAt(key: string, revision: number): Version | undefined {
    const last = this.#byKey.get(key)?.[this.#countThrough(key, revision) - 1];
    return last?.type === 'DELETED' ? undefined : last;
  }

  /** In the order of a list. */
  objectsAt(revision: number, { prefix = '', parity }: Selection): Version[] {
    return this.#keys
      .filter((key) => key.startsWith(prefix))
      .flatMap((key) => this.objectAt(key, revision) ?? [])
      .filter(({ value }) => parity === undefined || value % 2 === parity);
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
