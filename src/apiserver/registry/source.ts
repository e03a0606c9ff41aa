import type { VersionedObject } from '../../machinery/meta/types.js';
import type { Kind } from '../../machinery/scheme/kind.js';
import type { Item } from './item.js';
import type { Call } from './verbs.js';

/** Runs just before the write, with no other write in between. It must be quick, and cannot wait for anything. */
export type CommitCheck = (state: { count(kind: Kind, namespace: string): number }) => void;

export interface Commit {
  /** The state that the write was worked out from. Undefined on a create. */
  readonly before: Item | undefined;
  /** In the storage version. Undefined on a deletion. */
  readonly after: VersionedObject | undefined;
  readonly checks: readonly CommitCheck[];
  readonly dryRun: boolean;
}

/** `item` is the new state or, after a deletion, the last one. */
export type CommitResult = { readonly kind: 'committed'; readonly item: Item } | { readonly kind: 'conflict' };

/** Where the write path finds an object and leaves it. It knows nothing else about where objects live. */
export interface Source {
  /** The bytes of the stored object, or 0 if there is none, without loading it. Absent if that cannot be told. */
  readonly sizeOf?: (call: Call) => Promise<number>;
  readLatest(call: Call): Promise<Item | undefined>;
  /** Writes only if the object is still in the state `before`. */
  commit(call: Call, commit: Commit): Promise<CommitResult>;
}
