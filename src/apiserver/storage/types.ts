import type { VersionedObject } from '../../machinery/meta/types.js';
import type { Steps } from '../../machinery/steps.js';
import type { Change, Entry, Labels, StoredObject } from './records/entry.js';

export type { Change, Labels, StoredObject };

/** What the index finds an object by, besides its labels. */
export interface Findable {
  readonly fields: Readonly<Record<string, string>>;
  /** In milliseconds since 1970. */
  readonly moments: Readonly<Record<string, number>>;
  /** The values in each of the kind's own indexes. An object whose values are `unknown` is found by every search. */
  readonly indexed?: ReadonlyMap<string, readonly string[]> | 'unknown' | undefined;
}

export interface EncodedObject {
  readonly bytes: Buffer;
  readonly labels: Labels | undefined;
  /** For an object that is worth keeping in two parts: where its metadata ends. */
  readonly headLength?: number | undefined;
  /** Absent for an object that nobody searches for. */
  readonly findable?: (() => Findable) | undefined;
  /** From `revive`: it lacks fields that the stored bytes have. */
  readonly isPruned?: boolean;
}

/** Numbers of 32 bits, never 0, that change with the code for a kind. */
export interface Fingerprints {
  /** Covers whatever `revive` does, but for what `lacksDefaults` finds. */
  readonly schema: number;
  /** Covers whatever `findable` does. */
  readonly fields: number;
}

/** All that the Store knows about the content of objects. */
export interface StoreCodec {
  /** Encodes an object for a revision. A dry run has none to give, and the object keeps the one it came with. */
  encode(key: string, object: VersionedObject, revision: number | undefined, body?: Buffer): EncodedObject;
  /** The part of the bytes that no revision changes, which `encode` then takes as `body`. */
  encodeBody?(object: VersionedObject): Steps<Buffer | undefined>;
  /**
   * Takes bytes from the backend, which an older release may have written, and brings them up to today's types. If they
   * are so already, it gives the same buffer.
   */
  revive(key: string, bytes: Buffer): EncodedObject;
  /** For bytes that were written under today's `schema` fingerprint: whether `revive` might change them all the same. */
  lacksDefaults?(key: string, bytes: Buffer): boolean;
  /** Runs in the transaction, before each put. It may put bookkeeping of its own, or refuse by throwing. */
  beforePut?(tx: Transaction, ...put: Parameters<Transaction['put']>): void;
  readonly labelsOf: (bytes: Buffer) => Labels | undefined;
  /** Undefined for a kind that only another release serves. */
  fingerprintsOf(key: string): Fingerprints | undefined;
}

/** All objects under a prefix that ends in a slash, or one object. */
export type KeyRange = { readonly prefix: string } | { readonly key: string };

/** A label, a field or an index of the kind's own, which must have one of some values. */
export interface Wanted {
  readonly of: 'label' | 'field' | 'index';
  readonly name: string;
  readonly values: readonly string[];
}

/** Asks for the objects under a prefix that have any of some values in one of their kind's own indexes. */
export interface Search {
  readonly prefix: string;
  readonly index: string;
  readonly values: readonly string[];
}

export interface ScanQuery {
  readonly range: KeyRange;
  readonly afterKey?: string | undefined;
  /** The scan may leave out objects that do not meet all of these. It need not, so the caller checks what it gets. */
  readonly wanted?: readonly Wanted[];
  /** How many objects the caller expects to need. */
  readonly limit?: number;
  readonly signal: AbortSignal;
}

/** A stretch of a scan, in key order. */
export interface Run {
  readonly entries: readonly Entry[];
  /** Whether the index was used to leave objects out. */
  readonly isNarrowed: boolean;
}

/** The objects at one revision. Later writes do not show in it. Its calls reject with 410 once that history is gone. */
export interface Snapshot {
  readonly revision: number;
  /** Other requests get to run between two runs. */
  scan(query: ScanQuery): AsyncIterable<Run>;
  /** How many objects are under a prefix, without visiting them. */
  count(prefix: string, signal: AbortSignal): Promise<number>;
}

/**
 * The state plus the batch so far. If the function that is handed this throws, none of its writes happen. If it touches
 * an object that is not in memory, it is stopped, and run again once that has been loaded.
 */
export interface Transaction {
  /** It needs no large object's body, and works on a damaged object too. */
  peek(key: string): Entry | undefined;
  /** Throws 500 if the object is damaged. */
  get(key: string): StoredObject | undefined;
  count(prefix: string): number;
  /** In key order. It leaves out no match, and may hold others. Throws 500 if a damaged object might match. */
  find(search: Search): StoredObject[];
  /**
   * The quota has more room for `cleanup`, which leads to a deletion, and always a little for `bookkeeping`, such as
   * marking an object as deleted. A transaction that does not fit fails with 507 when it ends. Only `bookkeeping` may
   * store fields that today's types lack.
   */
  put(key: string, object: VersionedObject, purpose?: 'cleanup' | 'bookkeeping'): StoredObject;
  /** It works on a damaged object too. */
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
