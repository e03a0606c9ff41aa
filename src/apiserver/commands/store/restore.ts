import { newPosition } from '../../storage/backends/backend.js';
import { backendName } from '../../storage/backends/storage-url.js';
import { backupFile } from '../../storage/backup/backup-file.js';
import { fillFrom } from '../../storage/backup/object-source.js';
import { finishedOnly, markIfEmpty, RESTORE_MARK } from '../../storage/backup/unfinished-copy.js';
import { confirm, counted, Passes, say, type Terminal } from '../terminal.js';
import { closing, openNamedBackend, type BackendFlags } from './backend-flags.js';

const WARNING =
  'Objects created since this backup will be gone. Within seconds of a server starting on the restored store, ' +
  'the garbage collector deletes whatever they owned, anywhere in the cluster.';

export interface RestoreFlags extends BackendFlags {
  readonly yes?: boolean;
  readonly evenIfUnfinished?: boolean;
}

export async function restore(file: string, flags: RestoreFlags, terminal: Terminal): Promise<void> {
  const name = backendName(flags.storage);
  const passes = new Passes(terminal);
  const source = flags.evenIfUnfinished ? backupFile(file) : finishedOnly(backupFile(file), file);
  // Opening the target may create it, so that waits until nothing else can refuse.
  await passes.track('checking', source).snapshot(() => undefined);
  say(terminal.stderr, WARNING);
  if (!flags.yes) await confirm(terminal, `Restore ${counted(passes.objects)} into ${name}?`);

  const { revision } = await closing(await openNamedBackend(flags, { create: true }), async (target) => {
    if (!(await markIfEmpty(target, RESTORE_MARK))) {
      throw new Error(`${name} is not empty; restore into a new directory or database`);
    }
    return fillFrom(target, passes.track('restoring', source), newPosition);
  });
  say(terminal.stdout, `Restored ${counted(passes.objects)} into ${name}, which is now at revision ${revision}.`);
}
