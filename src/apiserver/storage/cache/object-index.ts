// The plain tree is only a CommonJS default export, which loaders unwrap in different ways.
import { BTreeEx } from 'sorted-btree/extended/index.js';
import { boundsOf, prefixesOf } from '../key-range.js';
import type { KeyRange, StoredObject } from '../types.js';
import { sizeOf } from './stored-object.js';

/** Few enough that a selector which decodes each object holds up other requests for milliseconds only. */
const OBJECTS_PER_RUN = 1000;
const STOP = { break: true };

const compareKeys = (a: string, b: string): number => (a < b ? -1 : a === b ? 0 : 1);

/** Objects in key order. A clone costs O(1), and shares whatever neither side changes. */
export class ObjectIndex {
  #tree = new BTreeEx<string, StoredObject>(undefined, compareKeys);
  /** The number of objects under each prefix. A ResourceQuota asks at every create, so it must not cost a scan. */
  #counts = new BTreeEx<string, number>(undefined, compareKeys);
  #bytes = 0;

  /** What the objects count for against the quota. */
  get bytes(): number {
    return this.#bytes;
  }

  clone(): ObjectIndex {
    const clone = new ObjectIndex();
    clone.#tree = this.#tree.clone();
    clone.#counts = this.#counts.clone();
    clone.#bytes = this.#bytes;
    return clone;
  }

  get(key: string): StoredObject | undefined {
    return this.#tree.get(key);
  }

  /** Setting no object deletes the key. */
  set(key: string, object: StoredObject | undefined): void {
    const before = this.#tree.get(key);
    this.#bytes += sizeOf(object) - sizeOf(before);
    if (object && !before) this.#addToCounts(object.key, 1);
    if (before && !object) this.#addToCounts(before.key, -1);
    if (object) this.#tree.set(object.key, object);
    else this.#tree.delete(key);
  }

  /** In runs, which cost a third of what the tree's iterator does. */
  *scan(range: KeyRange, afterKey?: string): Iterable<StoredObject[]> {
    for (let after = afterKey; ;) {
      const run: StoredObject[] = [];
      const [low, high] = remainderOf(range, after);
      this.#tree.forRange(low, high, false, (_key, object) => (run.push(object) < OBJECTS_PER_RUN ? undefined : STOP));
      yield run;
      if (run.length < OBJECTS_PER_RUN) return;
      after = run.at(-1)?.key;
    }
  }

  count(range: KeyRange, afterKey?: string): number {
    const [low, high] = remainderOf(range, afterKey);
    if ('prefix' in range && low === range.prefix) return this.#counts.get(low) ?? 0;
    // With no callback, the tree adds up its leaves and visits no object.
    return low < high ? this.#tree.forRange(low, high, false) : 0;
  }

  #addToCounts(key: string, added: number): void {
    for (const prefix of prefixesOf(key)) {
      const count = (this.#counts.get(prefix) ?? 0) + added;
      if (count > 0) this.#counts.set(prefix, count);
      else this.#counts.delete(prefix);
    }
  }
}

function remainderOf(range: KeyRange, afterKey: string | undefined): [low: string, high: string] {
  const [low, high] = boundsOf(range);
  return [afterKey !== undefined && afterKey >= low ? `${afterKey}\0` : low, high];
}
