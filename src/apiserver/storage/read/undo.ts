import { BTreeEx } from 'sorted-btree/extended/index.js';
import type { ChangeRecord, ObjectRecord } from '../backends/backend.js';
import { compareKeys } from '../key-range.js';
import { ENTRY_OVERHEAD_BYTES } from '../records/entry.js';
import { ownBytes, ownKey } from '../records/record-codec.js';

/**
 * Turns current objects back into those at an earlier revision: it holds the old states of the objects in a stretch of
 * keys that have been changed or deleted since. When they outgrow its memory, the stretch gets shorter.
 */
export class Undo {
  readonly #revision: number;
  readonly #maxBytes: number;
  readonly #records = new BTreeEx<string, ObjectRecord>(undefined, compareKeys);
  #bytes = 0;
  #low: string;
  #high: string;
  #throughRevision: number;
  #addedObjects = 0;

  constructor(revision: number, [low, high]: readonly [string, string], maxBytes: number) {
    this.#revision = revision;
    this.#throughRevision = revision;
    this.#maxBytes = maxBytes;
    [this.#low, this.#high] = [low, high];
  }

  /** It has seen every change up to this one. */
  get throughRevision(): number {
    return this.#throughRevision;
  }

  /** The first key that it cannot answer for. */
  get high(): string {
    return this.#high;
  }

  /** Created less deleted, among all the changes that it was given. */
  get addedObjects(): number {
    return this.#addedObjects;
  }

  covers(key: string): boolean {
    return key >= this.#low && key < this.#high;
  }

  /** Forgets the keys before this one. */
  skipTo(low: string): void {
    for (const { bytes } of this.before(low)) this.#bytes -= sizeOf(bytes);
    this.#records.deleteRange(this.#low, low, false);
    this.#low = low;
  }

  before(end: string): ObjectRecord[] {
    return this.#records.getRange(this.#low, end, false).map(([, record]) => record);
  }

  add(changes: readonly ChangeRecord[], throughRevision: number): void {
    this.#throughRevision = throughRevision;
    for (const { key, before, after } of changes) {
      this.#addedObjects += Number(after !== undefined) - Number(before !== undefined);
      if (!before || before.revision > this.#revision || !this.covers(key)) continue;
      const record = { key: ownKey(key), revision: before.revision, bytes: ownBytes(before.bytes) };
      if (this.#records.set(record.key, record, false)) this.#bytes += sizeOf(record.bytes);
      // One is always kept, so that a scan gets on.
      while (this.#bytes > this.#maxBytes && this.#records.size > 1) this.#dropLast();
    }
  }

  #dropLast(): void {
    const [key, record] = this.#records.nextLowerPair(undefined) ?? [];
    if (key === undefined || record === undefined) return;
    this.#records.delete(key);
    this.#bytes -= sizeOf(record.bytes);
    this.#high = key;
  }
}

const sizeOf = (bytes: Buffer): number => ENTRY_OVERHEAD_BYTES + bytes.length;
