import { samePosition, type Backend } from '../storage/backends/backend.js';
import { sameIdentity, type StoreIdentity } from '../storage/backends/maintained-backend.js';
import type { StoreRecord } from './record.js';

export interface OwnStore {
  readonly identity: StoreIdentity;
  readonly shared: boolean;
  readonly node: string | undefined;
}

/** Why a store is not the recorded one, or undefined if it is. */
export function mismatch({ identity, shared, node }: OwnStore, recorded: StoreRecord): string | undefined {
  if (identity.id !== recorded.id) return 'is another store, or one that was emptied';
  if (!shared && recorded.node !== undefined && recorded.node !== node) return 'is a copy of it in another place';
  // A store takes its turn before the record does, and a cluster may be restored, so the record can be behind.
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
