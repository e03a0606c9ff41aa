import { tablesIn } from './check-files.js';
import type { Database } from './database.js';
import { allOf, BODIES, LOG, logKey, type Range } from './format.js';
import { userKeyOf } from './leveldb-encoding.js';

const MIB = 1024 * 1024;
/** A compaction needs as much free space as the tables that it rewrites, so it takes about this much at a time. */
const SLICE_BYTES = 4 * MIB;
/** Every key starts with a letter. */
const EVERYTHING: Range = { gte: '', lt: '~' };

/** Each costs LevelDB a flush and a pass through its levels, so the log is not reclaimed whenever it is compacted. */
const COMPACTIONS_PER_RECLAIM = 16;
/** Dropped bodies lie among the others, which are rewritten with them. So enough must have gathered. */
const BODIES_DUE = { bytes: 32 * MIB, share: 1 / 4 };

/** Writes wait while a full disk is swept, so a sweep pauses after this long. */
const SWEEP_MS = 2000;
/** It then rests for this many times as long as it took. */
const SWEEP_REST_FACTOR = 4;

/** Gives the space of what was deleted back to the disk. Left to itself, LevelDB keeps it for long in its deeper levels. */
export class Reclaimer {
  #compactions = 0;
  #droppedBodyBytes = 0;
  #isReclaiming = false;
  #hasGarbage = true;
  /** What is left of the sweep that is under way. */
  #slices: Range[] = [];
  #restUntilMs = 0;

  noteWrite(): void {
    this.#hasGarbage = true;
  }

  /** Works in the background, while writes go on. */
  noteCompaction(db: Database, throughRevision: number, droppedBodyBytes: number): void {
    this.#compactions++;
    this.#droppedBodyBytes += droppedBodyBytes;
    if (this.#isReclaiming) return;
    this.#isReclaiming = true;
    void this.#reclaim(db, throughRevision)
      // A failure loses nothing, and the next one covers the same range.
      .catch(() => undefined)
      .finally(() => (this.#isReclaiming = false));
  }

  /** For a full disk. Each call goes on where the last one paused. */
  async sweep(db: Database): Promise<void> {
    const startMs = performance.now();
    if (startMs < this.#restUntilMs) return;
    if (this.#slices.length === 0 && this.#hasGarbage) {
      this.#hasGarbage = false;
      this.#slices = await slicesOf(db, EVERYTHING);
    }
    for (let slice; performance.now() - startMs < SWEEP_MS && (slice = this.#slices.shift());) {
      await db.compactRange?.(slice.gte, slice.lt);
    }
    this.#restUntilMs = performance.now() + (performance.now() - startMs) * SWEEP_REST_FACTOR;
  }

  async #reclaim(db: Database, throughRevision: number): Promise<void> {
    if (this.#compactions >= COMPACTIONS_PER_RECLAIM) {
      this.#compactions = 0;
      await db.compactRange?.(LOG, logKey(throughRevision));
    }
    if (this.#droppedBodyBytes < BODIES_DUE.bytes) return;
    const bodies = allOf(BODIES);
    if (this.#droppedBodyBytes < ((await db.approximateSize?.(bodies.gte, bodies.lt)) ?? 0) * BODIES_DUE.share) return;
    this.#droppedBodyBytes = 0;
    // In slices, since closing the database waits for the one that is under way.
    for (const { gte, lt } of await slicesOf(db, bodies)) await db.compactRange?.(gte, lt);
  }
}

async function slicesOf(db: Database, range: Range): Promise<Range[]> {
  const tables = (await tablesIn(db.location)).sort((a, b) => Buffer.compare(a.lastKey, b.lastKey));
  const slices: Range[] = [];
  let [start, sliceBytes] = [range.gte, 0];
  for (const { bytes, lastKey } of tables) {
    const end = userKeyOf(lastKey).toString();
    if (end < range.gte || end >= range.lt) continue;
    sliceBytes += bytes;
    if (sliceBytes < SLICE_BYTES) continue;
    slices.push({ gte: start, lt: end });
    [start, sliceBytes] = [end, 0];
  }
  return [...slices, { gte: start, lt: range.lt }];
}
