import { Semaphore } from '../../../machinery/semaphore.js';
import { samePosition, type Backend, type Batch, type ChangeRecord } from '../backends/backend.js';
import { isEpoch, isJump } from '../backends/revision-jump.js';
import { isEvent } from '../cache/cache.js';
import type { Follower } from '../cache/follower.js';
import { revisionTooOld } from '../errors.js';
import { holds } from '../key-range.js';
import type { RecordCodec } from '../records/record-codec.js';
import type { Change, KeyRange, Watcher } from '../types.js';
import type { Retention } from './retention.js';

/** A stalled reader holds on to the page that it was last given. */
const PAGE_BYTES = 1024 * 1024;
/** Reads of the log for watches and pages. After a restart every watcher is behind, and they take turns. */
const MAX_CONCURRENT_READS = 4;

/** All the changes in a range up to a revision. */
export interface Stretch<T> {
  readonly changes: readonly T[];
  readonly throughRevision: number;
}

interface Dependencies {
  readonly backend: Backend;
  readonly follower: Follower;
  readonly retention: Retention;
  readonly records: RecordCodec;
}

/** Past changes: the latest from memory, and the others from the backend's log. */
export class History {
  readonly #deps: Dependencies;
  readonly #reads = new Semaphore(MAX_CONCURRENT_READS);

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  /** Throws 410 if it is known, without a read, that what followed a revision cannot be told. */
  check(revision: number): void {
    const { window, historyStart, position } = this.#deps.follower.cache;
    const oldest = Math.min(window.oldestRevision, Math.max(historyStart, this.#deps.retention.expiredThrough));
    if (revision < oldest) throw revisionTooOld(revision, oldest);
    if (window.hasSkipped(revision)) throw revisionTooOld(revision, position.revision);
  }

  watch(range: KeyRange, afterRevision: number): Watcher {
    return this.#deps.follower.cache.watches.watch(range, afterRevision, async (revision, signal) => {
      const { changes, throughRevision } = await this.#fromLog(range, revision, signal);
      return { changes: changes.map((change) => this.#decoded(change)), throughRevision };
    });
  }

  /** The next changes after a revision that the Store has passed. Rejects with 410. */
  async after(range: KeyRange, revision: number, signal: AbortSignal): Promise<Stretch<ChangeRecord>> {
    const { window, position } = this.#deps.follower.cache;
    if (revision < window.oldestRevision) return this.#fromLog(range, revision, signal);
    this.check(revision);
    const changes = [...window.after(revision)].filter(({ key }) => holds(range, key)).map(asRecord);
    return { changes, throughRevision: position.revision };
  }

  async #fromLog(range: KeyRange, revision: number, signal: AbortSignal): Promise<Stretch<ChangeRecord>> {
    const { backend, follower } = this.#deps;
    this.check(revision);
    const page = await this.#reads.hold(1, signal, () =>
      follower.confirmed(async () => {
        const { head, batches } = await backend.read(revision, PAGE_BYTES);
        return { at: head, found: batches };
      }),
    );
    this.check(revision);
    const batches = following(revision, page);
    const throughRevision = batches.at(-1)?.position.revision;
    if (throughRevision === undefined) {
      const [first] = page;
      const resumesAt = first && (first.parent.revision > revision ? first.parent : first.position).revision;
      throw revisionTooOld(revision, resumesAt ?? follower.cache.position.revision);
    }
    const changes = batches.flatMap(({ parent, changes }) =>
      changes.filter((change) => change.revision > revision && isEvent(change, parent) && holds(range, change.key)),
    );
    return { changes, throughRevision };
  }

  #decoded({ key, revision, before, after }: ChangeRecord): Change {
    const { records } = this.#deps;
    return {
      key,
      revision,
      before: before && records.decodeTransient({ key, ...before }),
      after: after && records.decodeTransient({ key, revision, bytes: after }),
    };
  }
}

/** The batches that lead on from a revision with no break. None if it was compacted, or was never issued here. */
function following(revision: number, batches: readonly Batch[]): readonly Batch[] {
  const end = batches.findIndex((batch, index) => {
    const previous = batches[index - 1];
    if (isEpoch(batch)) return true;
    if (previous) return !samePosition(previous.position, batch.parent);
    return isJump(batch) ? batch.parent.revision !== revision : batch.parent.revision > revision;
  });
  return end < 0 ? batches : batches.slice(0, end);
}

const asRecord = ({ key, revision, before, after }: Change): ChangeRecord => ({
  key,
  revision,
  before: before && { revision: before.revision, bytes: before.record },
  after: after?.record,
});
