import { writeBackupFile, writeBackupStream } from '../../storage/backup/backup-file.js';
import { backupFromServer } from '../../storage/backup/backup-socket.js';
import { isMarkedRefused } from '../../storage/backup/refusal-mark.js';
import { closing, openStore, type StoreFlags } from './open-store.js';
import { counted, Passes, say, type Terminal } from './terminal.js';

const STDOUT = '-';

export interface BackupFlags extends StoreFlags {
  readonly evenIfRefused?: boolean;
}

export async function backup(file: string, flags: BackupFlags, terminal: Terminal): Promise<void> {
  const { stdout, stderr } = terminal;
  if (file === STDOUT && stdout.isTTY) throw new Error('a backup is binary, and stdout is a terminal; redirect it');
  if (isMarkedRefused(flags.storage) && !flags.evenIfRefused) {
    throw new Error(
      'its server refuses this store, as the cluster has recorded another; pass --even-if-refused to back it up',
    );
  }
  const passes = new Passes(terminal);
  const { revision } = await closing((await backupFromServer(flags.storage)) ?? (await openStore(flags)), (store) => {
    const source = passes.track('backing up', store);
    return file === STDOUT ? writeBackupStream(source, stdout) : writeBackupFile(source, file);
  });
  say(file === STDOUT ? stderr : stdout, `Backed up ${counted(passes.objects)} at revision ${revision}.`);
}
