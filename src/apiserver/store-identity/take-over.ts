import { hasCode } from '../../client/api-error.js';
import { parseStored } from '../../machinery/codec/json-text.js';
import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import type { ClusterClient } from '../cluster/connect.js';
import { servedKeyOf } from '../registry/stored/keys.js';
import { newIdentity, type MaintainedBackend } from '../storage/backends/maintained-backend.js';
import { backendName } from '../storage/backends/storage-url.js';
import { backupFile } from '../storage/backup/backup-file.js';
import { backupFromServer } from '../storage/backup/backup-socket.js';
import type { ObjectSource } from '../storage/backup/object-source.js';
import { refuseUnfinishedCopy } from '../storage/backup/unfinished-copy.js';
import type { Encryption } from '../storage/encryption/encryption.js';
import { isBookkeeping } from '../storage/key-range.js';
import { readTakeOverId } from './marker-files.js';
import { parseStoreRecord, readRecord, swapRecord } from './record.js';

/** The recorded server may update the record between a read and the write, but only once in some seconds. */
const SWAP_ATTEMPTS = 3;

/** Where to find the data that is to take over. */
export interface SuccessorSource {
  /** The backend's URL. */
  readonly storage: string;
  readonly openBackend: () => Promise<MaintainedBackend>;
  readonly encryption: Encryption;
  /** From a refusing server's log, when its backend is out of reach. */
  readonly identity?: string;
  /** With `identity`: a backup of that backend. */
  readonly backup?: string;
}

/** The backend that is to take over. */
export interface Successor {
  readonly name: string;
  /** Of the objects that it serves. Undefined if they are out of reach. */
  readonly uids: ReadonlySet<string> | undefined;
  /** Gives the id to record, which no copy of the backend has. */
  readonly takeId: () => Promise<string>;
}

/** Reaches the backend by what its server printed, through the server that has it locked, or by opening it. */
export async function withSuccessor(
  { storage, openBackend, encryption, identity, backup }: SuccessorSource,
  work: (successor: Successor) => Promise<void>,
): Promise<void> {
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

  const name = backendName(storage);
  const served = await backupFromServer(storage);
  if (served) {
    const uids = await uidsIn(served).finally(() => served.close());
    return work({ name, uids, takeId: async () => checked(await readTakeOverId(storage)) });
  }
  const backend = await openBackend();
  async function takeId(): Promise<string> {
    const fresh = newIdentity();
    await backend.setIdentity(fresh);
    return fresh.id;
  }
  try {
    await refuseUnfinishedCopy(backend);
    await work({ name, uids: await uidsIn(backend), takeId });
  } finally {
    await backend.close();
  }
}

/** Replaces the record, unless it no longer has `shownId`, which the admin agreed to give up. */
export async function recordSuccessor(
  client: ClusterClient,
  name: NamespacedName,
  shownId: string | undefined,
  successor: Successor,
): Promise<void> {
  let id: string | undefined;
  for (let attempt = 1; ; attempt++) {
    const configMap = await readRecord(client, name);
    if (parseStoreRecord(configMap)?.id !== shownId)
      throw new Error('another store was recorded meanwhile; run this again');
    id ??= await successor.takeId();
    try {
      await swapRecord(client, { name, configMap }, { id });
      return;
    } catch (error) {
      if (!hasCode(error, 409) || attempt === SWAP_ATTEMPTS) throw error;
    }
  }
}

function checked(identity: string): string {
  if (/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(identity)) return identity;
  throw new Error(`${JSON.stringify(identity)} is not an identity; a refusing server logs one after "--identity"`);
}
