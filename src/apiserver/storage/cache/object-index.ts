// The plain tree is only a CommonJS default export, which loaders unwrap in different ways.
import { BTreeEx } from 'sorted-btree/extended/index.js';
import { boundsOf } from '../key-range.js';
import type { KeyRange, StoredObject } from '../types.js';
import { sizeOf } from './stored-object.js';

type Tree = BTreeEx<string, StoredObject>;

/** A branch's `keys` are the highest key of each child. */
interface TreeNode {
  readonly keys: readonly string[];
  readonly children?: readonly TreeNode[];
  size(): number;
}

/** Few enough that a selector which decodes each object holds up other requests for milliseconds only. */
const OBJECTS_PER_RUN = 1000;
const STOP = { break: true };

const compareKeys = (a: string, b: string): number => (a < b ? -1 : a === b ? 0 : 1);

/** Objects in key order. A clone costs O(1), and shares whatever neither side changes. */
export class ObjectIndex {
  readonly #tree: Tree;
  #bytes: number;

  constructor(tree: Tree = new BTreeEx(undefined, compareKeys), bytes = 0) {
    this.#tree = tree;
    this.#bytes = bytes;
  }

  /** What the objects count for against the quota. */
  get bytes(): number {
    return this.#bytes;
  }

  clone(): ObjectIndex {
    return new ObjectIndex(this.#tree.clone(), this.#bytes);
  }

  get(key: string): StoredObject | undefined {
    return this.#tree.get(key);
  }

  /** Setting no object deletes the key. */
  set(key: string, object: StoredObject | undefined): void {
    this.#bytes += sizeOf(object) - sizeOf(this.#tree.get(key));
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
    // The tree knows the size of each subtree, but its public API counts leaf by leaf. Its version is pinned for this.
    // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion
    const root = (this.#tree as unknown as { _root: TreeNode })._root;
    return Math.max(0, countBelow(root, high) - countBelow(root, low));
  }
}

function remainderOf(range: KeyRange, afterKey: string | undefined): [low: string, high: string] {
  const [low, high] = boundsOf(range);
  return [afterKey !== undefined && afterKey >= low ? `${afterKey}\0` : low, high];
}

function countBelow(node: TreeNode, key: string): number {
  const edge = node.keys.findIndex((candidate) => candidate >= key);
  if (edge === -1) return node.size();
  const straddling = node.children?.[edge];
  if (!node.children || !straddling) return edge;
  return node.children.slice(0, edge).reduce((sum, child) => sum + child.size(), countBelow(straddling, key));
}
