import { samePosition, type Backend } from '../storage/backends/backend.js';
import type { MaintainedBackend, StoreIdentity } from '../storage/backends/maintained-backend.js';
import { isEmpty } from '../storage/backup/object-source.js';
import type { StoreRecord } from './record.js';

export const sameIdentity = (a: StoreIdentity, b: StoreIdentity): boolean =>
  a.id === b.id && a.turn === b.turn && a.run === b.run;

export interface OwnBackend {
  readonly identity: StoreIdentity;
  readonly shared: boolean;
  readonly node: string | undefined;
}

/** Why a backend is not the recorded one, or undefined if it is. */
export function mismatch({ identity, shared, node }: OwnBackend, recorded: StoreRecord): string | undefined {
  if (identity.id !== recorded.id) return 'is another store, or one that was emptied';
  if (!shared && recorded.node !== undefined && recorded.node !== node) return 'is a copy of it in another place';
  // `turn` is incremented in the backend first, and a cluster may be restored, so the record can be behind.
  if (identity.turn > recorded.turn) return undefined;
  // Straight after a take-over, no run is recorded yet.
  if (identity.turn === recorded.turn && [identity.run, ''].includes(recorded.run)) return undefined;
  return 'is a copy of it that has been left behind';
}

/**
 * A clone of a database has its identity. So one at another address than the recorded one must also hold the recorded
 * commit. One at the same address need not: after a failover it may have lost writes, and it is the only one there is.
 */
export async function mismatchOfHistory(
  { backend, identity, storage }: { backend: Backend; identity: StoreIdentity; storage: string | undefined },
  recorded: StoreRecord,
): Promise<string | undefined> {
  const { revision, commit } = recorded;
  if (revision === undefined || commit === undefined) return undefined;
  if (storage === recorded.storage || !sameIdentity(identity, recorded)) return undefined;
  const { head, batches } = await backend.read(Math.max(0, revision - 1));
  const history = [head, ...batches.flatMap(({ parent, position }) => [parent, position])];
  if (history.some((position) => samePosition(position, { revision, commit }))) return undefined;
  return 'is at another address and does not show the recorded commit, so it may be a clone';
}

/** For a command, which cannot tell what node it is on. A server notices the wrong node, and marks the directory. */
export const mismatchOnAnyNode = (identity: StoreIdentity, recorded: StoreRecord): string | undefined =>
  mismatch({ identity, shared: false, node: recorded.node }, recorded);

/** Every check that a command can make on a backend that it has opened. `storage` is the backend's name. */
export async function mismatchOfBackend(
  backend: MaintainedBackend,
  storage: string,
  recorded: StoreRecord,
): Promise<string | undefined> {
  const identity = await backend.identity();
  const why =
    mismatchOnAnyNode(identity, recorded) ?? (await mismatchOfHistory({ backend, identity, storage }, recorded));
  return why ?? (recorded.holdsObjects && (await isEmpty(backend)) ? 'has been emptied' : undefined);
}
