import type { StoreIdentity } from '../../storage/identity.js';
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
