import { hasCode } from '../../client/api-error.js';
import { parseStored } from '../../machinery/codec/json-text.js';
import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import type { ClusterClient } from '../cluster/connect.js';
import { servedKeyOf } from '../registry/stored/keys.js';
import { newIdentity, type MaintainedBackend } from '../storage/backends/maintained-backend.js';
import { backendName } from '../storage/backends/storage-url.js';
import { backupFile, refuseStream } from '../storage/backup/backup-file.js';
import { isServed, snapshotsFromServer } from '../storage/backup/backup-socket.js';
import { headsOf, openHead } from '../storage/backup/heads.js';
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
  readonly openBackend: (purpose: 'read' | 'write') => Promise<MaintainedBackend>;
  readonly encryption: Encryption;
  /** From a refusing server's log, when its backend is out of reach. */
  readonly identity?: string;
  /** With `identity`: a backup of that backend. */
  readonly backup?: string;
}

export interface Owners {
  /** Of the UIDs that were asked for. */
  readonly found: ReadonlySet<string>;
  /** How many objects do not show their UID, since they are damaged or cannot be decrypted. */
  readonly unreadable: number;
}

/** The backend that is to take over. */
export interface Successor {
  readonly name: string;
  /** Goes through the objects that it serves, once a call. Undefined if they are out of reach. */
  readonly search: ((uids: ReadonlySet<string>) => Promise<Owners>) | undefined;
  /** Gives the id to record, which no copy of the backend has. */
  readonly takeId: () => Promise<string>;
}

/** Reaches the backend by what its server printed, through the server that has it locked, or by opening it. */
export async function withSuccessor(
  { storage, openBackend, encryption, identity, backup }: SuccessorSource,
  work: (successor: Successor) => Promise<void>,
): Promise<void> {
  if (identity !== undefined) {
    const id = checked(identity);
    if (backup !== undefined) await refuseStream(backup);
    const search = backup === undefined ? undefined : searchIn(backupFile(backup), encryption);
    return work({ name: `the store of the server that printed ${id}`, search, takeId: () => Promise.resolve(id) });
  }
  if (backup !== undefined) throw new Error('--backup goes with --identity; a store in reach is read directly');

  const name = backendName(storage);
  if (await isServed(storage)) {
    const search = searchIn(snapshotsFromServer(storage), encryption);
    return work({ name, search, takeId: async () => checked(await readTakeOverId(storage)) });
  }
  let backend = await openBackend('read');
  async function takeId(): Promise<string> {
    await backend.close();
    backend = await openBackend('write');
    const fresh = newIdentity();
    await backend.setIdentity(fresh);
    return fresh.id;
  }
  try {
    await refuseUnfinishedCopy(backend);
    await work({ name, search: searchIn(headsOf(backend), encryption), takeId });
  } finally {
    await backend.close();
  }
}

export const searchIn =
  (source: ObjectSource, encryption: Encryption) =>
  async (uids: ReadonlySet<string>): Promise<Owners> => {
    const found = new Set<string>();
    let unreadable = 0;
    await source.snapshot((records) => {
      for (const record of records) {
        // The garbage collector does not see an owner that is set aside.
        if (isBookkeeping(record.key) || servedKeyOf(record.key) !== record.key) continue;
        try {
          const { uid = '' } = parseStored(openHead(record, encryption)).metadata;
          if (uids.has(uid)) found.add(uid);
        } catch {
          unreadable++;
        }
      }
    });
    return { found, unreadable };
  };

/** Replaces the record, unless it no longer has `shownId`, which the admin agreed to give up. */
export async function recordSuccessor(
  client: ClusterClient,
  name: NamespacedName,
  shownId: string | undefined,
  successor: Pick<Successor, 'takeId'>,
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
