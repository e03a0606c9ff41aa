import type { VersionedObject } from '../../machinery/meta/types.js';

/** One state of one object. It never changes, so its identity can key a cache. */
export interface StoredObject {
  /** `GROUP/PLURAL/NAMESPACE/NAME`, or `GROUP/PLURAL/NAME` for a cluster-scoped kind. */
  readonly key: string;
  /** The revision that wrote this state. */
  readonly revision: number;
  /** The object as it is served in its storage version, resourceVersion included. */
  readonly bytes: Buffer;
  readonly labels: Readonly<Record<string, string>> | undefined;
  /** The backend holds it under an old key, or in an old form. Writing it again is a change, though no client sees one. */
  readonly isOutdated: boolean;
}

export type EncodedObject = Pick<StoredObject, 'bytes' | 'labels'>;

/** All that the Store knows about the content of objects. */
export interface StoreCodec {
  /** Encodes an object for a revision. A dry run has none to give, and the object keeps the one it came with. */
  encode(key: string, object: VersionedObject, revision: number | undefined): EncodedObject;
  /**
   * Takes bytes from the backend, which an older release may have written, and brings them up to today's types. If they
   * are so already, it gives the same buffer.
   */
  revive(key: string, bytes: Buffer): EncodedObject;
}

/** A creation has no `before`, and a deletion no `after`. */
export interface Change {
  readonly key: string;
  readonly revision: number;
  readonly before: StoredObject | undefined;
  readonly after: StoredObject | undefined;
}

/** All objects under a prefix that ends in a slash, or one object. */
export type KeyRange = { readonly prefix: string } | { readonly key: string };

/** The objects at one revision. Later writes do not show in it, however long it is kept. */
export interface Snapshot {
  readonly revision: number;
  /** In key order and in short runs, starting after `afterKey` if given. */
  scan(range: KeyRange, afterKey?: string): Iterable<readonly StoredObject[]>;
  /** How many objects `scan` would yield, without visiting them all. */
  count(range: KeyRange, afterKey?: string): number;
}

/** The state plus the batch so far. If the function that is handed this throws, none of its writes happen. */
export interface Transaction {
  get(key: string): StoredObject | undefined;
  count(prefix: string): number;
  /**
   * The quota has more room for `cleanup`, which leads to a deletion, and always a little for `bookkeeping`, such as
   * marking an object as deleted. A transaction that does not fit fails with 507 when it ends.
   */
  put(key: string, object: VersionedObject, purpose?: 'cleanup' | 'bookkeeping'): StoredObject;
  delete(key: string): void;
}

/** A place in the stream of changes. It holds no queue of its own, so a slow reader costs no memory. */
export interface Watcher {
  /** Every change in the range up to this revision has been handed out. */
  readonly revision: number;
  /**
   * The next changes in the range, in order. It waits for some, and gives none once `signal` aborts; the watcher can
   * be used again after that. Rejects with 410 Expired if the changes are no longer kept.
   */
  next(signal: AbortSignal): Promise<readonly Change[]>;
  /** Stops collecting changes for this watcher. Call it once the last `next` has settled. */
  close(): void;
}
