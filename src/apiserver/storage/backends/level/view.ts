import { LOG_PAGE_BYTES, type Batch, type LogPage, type Position } from '../backend.js';
import { decodeBatch, isLastPiece } from '../encoding.js';
import type { Bounds } from '../reader.js';
import { collect, isCorruption, UNREADABLE, valuesOf, type Database, type Snapshot } from './database.js';
import { INDEXES, isSound, logKey, pieceKey } from './format.js';

/** The database as one durable write left it. LevelDB shows a write before its caller hears of it, and a view does not. */
export class View {
  readonly db: Database;
  readonly snapshot: Snapshot;
  readonly head: Position;
  /** The readers, and the directory for as long as this is its latest view. */
  #holders = 1;

  constructor(db: Database, head: Position) {
    this.db = db;
    this.snapshot = db.snapshot();
    this.head = head;
  }

  async hold<T>(work: (view: View) => T | Promise<T>): Promise<T> {
    this.#holders++;
    try {
      return await work(this);
    } finally {
      this.release();
    }
  }

  release(): void {
    if (--this.#holders === 0) this.snapshot.close().catch(() => undefined);
  }

  async pageAfter(revision: number, maxBytes = LOG_PAGE_BYTES): Promise<LogPage> {
    const { db, snapshot, head } = this;
    if (revision >= head.revision) return { head, batches: [] };
    const range = { gte: logKey(revision + 1), lt: logKey(head.revision + 1) };
    const batches = await collect<Batch>(db, range, {
      snapshot,
      maxBytes: Math.min(maxBytes, LOG_PAGE_BYTES),
      bytesOf: (_, value) => value.length,
      decode: (_, value) => decodeBatch(value),
    });
    return { head, batches };
  }

  async body(id: number): Promise<Buffer | undefined> {
    for (const pieces: Buffer[] = []; ;) {
      const [piece] = await valuesOf(this.db, [pieceKey(id, pieces.length)], this.snapshot);
      if (!piece || piece === UNREADABLE) return undefined;
      pieces.push(piece);
      if (isLastPiece(piece)) return pieces.length === 1 ? piece : Buffer.concat(pieces);
    }
  }

  /** Undefined unless both copies of the index say the same. */
  async index(stretches: readonly Bounds[], limit: number): Promise<string[][] | undefined> {
    const found: string[][] = [];
    for (const bounds of stretches) {
      const [one, other] = await Promise.all(INDEXES.map((prefix) => this.#entriesIn(prefix, bounds, limit)));
      if (!one || one.length !== other?.length || one.some((entry, at) => entry !== other[at])) return undefined;
      found.push(one);
    }
    return found;
  }

  async #entriesIn(prefix: string, [low, high]: Bounds, limit: number): Promise<string[] | undefined> {
    const options = { gte: prefix + low, lt: prefix + high, limit, highWaterMarkBytes: 1024 * 1024 };
    try {
      const entries = await this.db.iterator({ ...options, snapshot: this.snapshot }).all();
      if (!entries.every(([key, value]) => isSound(key, value))) return undefined;
      return entries.map(([key]) => key.slice(prefix.length));
    } catch (error) {
      if (!isCorruption(error)) throw error;
      return undefined;
    }
  }
}
