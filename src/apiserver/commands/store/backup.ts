import { backendName, levelDirectoryOf } from '../../storage/backends/storage-url.js';
import { audited } from '../../storage/backup/audit.js';
import { writeBackupFile, writeBackupStream, type Written } from '../../storage/backup/backup-file.js';
import { backupFromServer, identityFromServer } from '../../storage/backup/backup-socket.js';
import { Inventory } from '../../storage/backup/contents.js';
import type { ObjectSource } from '../../storage/backup/object-source.js';
import { finishedOnly, refuseUnfinishedCopy } from '../../storage/backup/unfinished-copy.js';
import { isMarkedRefused } from '../../store-identity/marker-files.js';
import { mismatchOfBackend, mismatchOnAnyNode } from '../../store-identity/mismatch.js';
import { describeStore, type StoreRecord } from '../../store-identity/record.js';
import { counted, Passes, say, type Terminal } from '../terminal.js';
import { closing, openToRead, type BackendFlags } from './backend-flags.js';
import { recordedStore, type RecordFlags } from './record-flags.js';
import { describeShortcomings } from './shortcomings.js';

const STDOUT = '-';

export interface BackupFlags extends BackendFlags, Partial<RecordFlags> {
  readonly evenIfRefused?: boolean;
  readonly evenIfUnfinished?: boolean;
  /** Not a flag: never opens a level store, whose lock a server that is restarting needs. */
  readonly leavesLock?: boolean;
}

export async function backup(file: string, flags: BackupFlags, terminal: Terminal): Promise<void> {
  const { stdout, stderr } = terminal;
  if (file === STDOUT && stdout.isTTY) throw new Error('a backup is binary, and stdout is a terminal; redirect it');
  const passes = new Passes(terminal);
  const written = await withSource(flags, async (objects): Promise<Written> => {
    const source = passes.track('backing up', flags.evenIfUnfinished ? objects : finishedOnly(objects));
    if (file !== STDOUT) return writeBackupFile(source, file);
    const inventory = new Inventory();
    return inventory.end(await writeBackupStream(inventory.of(source), stdout));
  });
  const { objects, taken, keptAs } = written;
  const report = file === STDOUT ? stderr : stdout;
  say(report, `Backed up ${counted(objects)} at revision ${taken.revision}.`);
  if (keptAs !== undefined) say(report, `The previous backup may have what this one lacks, and is now ${keptAs}.`);
  // Only now, so that damage to one object does not cost the backup of all others.
  const shortcomings = describeShortcomings(written);
  if (shortcomings !== undefined) throw new Error(`the backup was written, but it ${shortcomings}; run "store verify"`);
}

/** Reads the backend through the server that has it locked, or else by opening it. */
export async function withSource<T>(flags: BackupFlags, work: (source: ObjectSource) => Promise<T>): Promise<T> {
  // The record is read first, since a running server moves the backend ahead of it and never behind.
  const recorded = await requiredRecord(flags);
  const served = await backupFromServer(flags.storage);
  if (served) {
    return closing(served, async () => {
      if (recorded) refuseMismatch(recorded, mismatchOnAnyNode(await identityFromServer(flags.storage), recorded));
      return work(served);
    });
  }
  if (flags.leavesLock && levelDirectoryOf(flags.storage)) throw new Error('no server is running on the store');
  return closing(await openToRead(flags), async (backend) => {
    if (!flags.evenIfUnfinished) await refuseUnfinishedCopy(backend);
    if (recorded) refuseMismatch(recorded, await mismatchOfBackend(backend, backendName(flags.storage), recorded));
    return work(audited(backend));
  });
}

const refusal = (why: string): Error => new Error(`${why}; pass --even-if-refused to back it up`);

function refuseMismatch(recorded: StoreRecord, why: string | undefined): void {
  if (why !== undefined) throw refusal(`the cluster is served from ${describeStore(recorded)}, and this store ${why}`);
}

/** The record that the backend must match, if any. */
async function requiredRecord(flags: BackupFlags): Promise<StoreRecord | undefined> {
  const { storage, storeRecord, kubeconfig } = flags;
  if (flags.evenIfRefused) return undefined;
  if (isMarkedRefused(storage)) throw refusal('its server refuses this store, as the cluster has recorded another');
  // Whoever asks for a retired or an unfinished backend knows that it does not serve.
  if (storeRecord === undefined || flags.evenIfRetired || flags.evenIfUnfinished) return undefined;
  const recorded = await recordedStore({ storeRecord, kubeconfig });
  if (!recorded) throw refusal(`the ConfigMap ${storeRecord} records no store, so this may be the wrong one`);
  return recorded;
}
