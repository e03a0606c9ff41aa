import { parseStored } from '../../../machinery/codec/json-text.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import { servedKeyOf } from '../../registry/stored/keys.js';
import { backupFile } from '../../storage/backup/backup-file.js';
import { backupFromServer } from '../../storage/backup/backup-socket.js';
import type { ObjectSource } from '../../storage/backup/object-source.js';
import { storeName } from '../../storage/backup/store-name.js';
import { refuseUnfinishedCopy } from '../../storage/backup/unfinished-copy.js';
import { newIdentity } from '../../storage/identity.js';
import { isBookkeeping } from '../../storage/key-range.js';
import { readOffer } from '../../store-identity/offer.js';
import { closing, encryptionOf, openStore, type StoreFlags } from './open-store.js';

export interface SuccessorFlags extends StoreFlags {
  readonly identity?: string;
  readonly backup?: string;
}

/** The store that is to take over. */
export interface Successor {
  readonly name: string;
  /** Of the objects that it serves. Undefined if they are out of reach. */
  readonly uids: ReadonlySet<string> | undefined;
  /** Gives the id to record, which no copy of the store has. */
  readonly takeId: () => Promise<string>;
}

/** Reaches the store by what its server printed, through the server that has it locked, or by opening it. */
export async function withSuccessor(
  kinds: readonly Kind[],
  flags: SuccessorFlags,
  work: (successor: Successor) => Promise<void>,
): Promise<void> {
  const { identity, backup, storage } = flags;
  const encryption = await encryptionOf(flags, kinds);
  async function uidsIn(source: ObjectSource): Promise<Set<string>> {
    const uids = new Set<string>();
    await source.snapshot((objects) => {
      for (const { key, bytes } of objects) {
        // The garbage collector does not see an owner that is set aside.
        if (isBookkeeping(key) || servedKeyOf(key) !== key) continue;
        uids.add(parseStored(encryption.open(key, bytes)).metadata.uid ?? '');
      }
    });
    return uids;
  }

  if (identity !== undefined) {
    const id = checked(identity);
    const uids = backup === undefined ? undefined : await uidsIn(backupFile(backup));
    return work({ name: `the store of the server that printed ${id}`, uids, takeId: () => Promise.resolve(id) });
  }
  if (backup !== undefined) throw new Error('--backup goes with --identity; a store in reach is read directly');

  const name = storeName(storage);
  const served = await backupFromServer(storage);
  if (served) {
    return work({ name, uids: await closing(served, uidsIn), takeId: async () => checked(await readOffer(storage)) });
  }
  return closing(await openStore(flags), async (backend) => {
    await refuseUnfinishedCopy(backend);
    async function takeId(): Promise<string> {
      const fresh = newIdentity();
      await backend.setIdentity(fresh);
      return fresh.id;
    }
    return work({ name, uids: await uidsIn(backend), takeId });
  });
}

function checked(identity: string): string {
  if (/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(identity)) return identity;
  throw new Error(`${JSON.stringify(identity)} is not an identity; a refusing server logs one after "--identity"`);
}
