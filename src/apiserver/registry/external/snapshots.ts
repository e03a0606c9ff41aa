import { randomInt } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { formatOpaqueVersion } from '../../../machinery/meta/metadata.js';
import type { Call, Selection } from '../verbs.js';
import type { ExternalItem } from './external-item.js';

/** What a client knows of a collection, by the objects' keys. */
export type Snapshot = ReadonlyMap<string, ExternalItem>;

/** For the lists that wait for their watch, and again for the watches that are open. Some 100,000 small objects. */
export const MAX_SNAPSHOT_BYTES = 128 * 1024 * 1024;
/** What an item costs on the heap, besides its bytes. */
const ITEM_OVERHEAD_BYTES = 800;
/** A client watches as soon as it has listed. */
const KEPT_MS = 120_000;

/** A source has no history, so a revision is only a name for what one list or one watch has shown. */
export const newRevision = (): string => formatOpaqueVersion(randomInt(1, 2 ** 48));

export const sizeOf = (items: Iterable<ExternalItem>): number =>
  Array.from(items).reduce((sum, { bytes }) => sum + bytes.length + ITEM_OVERHEAD_BYTES, 0);

/** A source may show each user something else. */
export const scopeOf = ({ user, namespace }: Call, { labelSelector, fieldSelector }: Selection): string =>
  JSON.stringify([user.username, user.uid, user.groups, namespace, labelSelector, fieldSelector]);

interface Kept {
  readonly items: Map<string, ExternalItem>;
  readonly bytes: number;
  readonly isWhole: boolean;
}

/** Remembers what clients were shown, so that a watch can tell them exactly what has changed since. */
export class Snapshots {
  readonly #kept = new LRUCache<string, Kept>({
    maxSize: MAX_SNAPSHOT_BYTES,
    sizeCalculation: ({ bytes }, key) => bytes + key.length + ITEM_OVERHEAD_BYTES,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  /** A list whose earlier parts went to another server, or have been let go, is not kept. */
  add(scope: string, revision: string, items: Iterable<ExternalItem>, { isFirst = true, isLast = true } = {}): void {
    const key = revision + scope;
    const earlier = isFirst
      ? { items: new Map<string, ExternalItem>(), bytes: 0, isWhole: false }
      : this.#kept.get(key);
    if (earlier === undefined || earlier.isWhole) return;
    const added = [...items];
    for (const item of added) earlier.items.set(item.key, item);
    this.#kept.delete(key);
    this.#kept.set(key, { items: earlier.items, bytes: earlier.bytes + sizeOf(added), isWhole: isLast });
  }

  find(scope: string, revision: string): Snapshot | undefined {
    const kept = this.#kept.get(revision + scope);
    return kept?.isWhole ? kept.items : undefined;
  }
}
