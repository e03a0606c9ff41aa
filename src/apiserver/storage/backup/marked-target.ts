import {
  headOf,
  samePosition,
  type Backend,
  type ChangeRecord,
  type ObjectRecord,
  type Position,
} from '../backends/backend.js';
import { dropLogThrough } from './check-log.js';
import { isEmpty, revisionPast, type ObjectSource } from './object-source.js';
import { markedPosition } from './unfinished-copy.js';

export class WrittenMeanwhile extends Error {
  constructor(name: string) {
    super(`${name} was written to during the copy`);
  }
}

export interface Marking {
  readonly name: string;
  readonly backend: Backend;
  readonly mark: string;
}

/** Changes the target of a copy or a restore, a chunk at a time. Each commit bears the mark, and follows the last. */
export class MarkedTarget {
  readonly #marking: Marking;
  #head: Position;

  constructor(marking: Marking, head: Position) {
    this.#marking = marking;
    this.#head = head;
  }

  /**
   * Drops the log too, and with it the bodies that only the log refers to. A body goes by the revision that wrote it,
   * so one that is added later may have the same id, and would be dropped in its place.
   */
  async remove(held: ObjectSource, isUnwanted: (key: string) => boolean): Promise<void> {
    await held.snapshot((records) => {
      const revision = this.#head.revision + 1;
      const unwanted = records.filter(({ key }) => isUnwanted(key));
      return this.#write(unwanted.map((before) => ({ key: before.key, revision, before, after: undefined })));
    });
    await dropLogThrough(this.#marking.backend, this.#head.revision);
  }

  /** The target must not hold their keys. */
  add(records: readonly ObjectRecord[]): Promise<void> {
    return this.#write(records.map(({ key, revision, bytes }) => ({ key, revision, before: undefined, after: bytes })));
  }

  startEpoch(...past: Position[]): Promise<void> {
    return this.#append(revisionPast(this.#head, ...past), []);
  }

  async #write(changes: readonly ChangeRecord[]): Promise<void> {
    if (changes.length > 0) await this.#append(this.#head.revision + 1, changes);
  }

  async #append(revision: number, changes: readonly ChangeRecord[]): Promise<void> {
    const { name, backend, mark } = this.#marking;
    const [parent, position] = [this.#head, markedPosition(mark, revision)];
    await backend.append(parent.revision, ({ head }) =>
      samePosition(head, parent) ? { parent, position, changes } : undefined,
    );
    if (!samePosition(await headOf(backend), position)) throw new WrittenMeanwhile(name);
    this.#head = position;
  }
}

/** Readies a backend for `fill`, and marks it. False, and nothing is changed, if it holds an object. */
export async function markIfEmpty(marking: Marking): Promise<boolean> {
  const { backend } = marking;
  const target = new MarkedTarget(marking, await headOf(backend));
  if (!(await isEmpty(backend))) return false;
  try {
    await target.startEpoch();
    // Bookkeeping about no object is of no use, and `fill` takes only a backend with no key at all.
    await target.remove(backend, () => true);
    return true;
  } catch (error) {
    if (error instanceof WrittenMeanwhile) return false;
    throw error;
  }
}
