import { newPosition } from '../../storage/backends/backend.js';
import { backendName } from '../../storage/backends/storage-url.js';
import { backupFile, refuseStream } from '../../storage/backup/backup-file.js';
import { inspect } from '../../storage/backup/contents.js';
import { markIfEmpty } from '../../storage/backup/marked-target.js';
import { fillFrom } from '../../storage/backup/object-source.js';
import { finishedOnly, RESTORE_MARK } from '../../storage/backup/unfinished-copy.js';
import { confirm, counted, Passes, say, type Terminal } from '../terminal.js';
import { closing, openTarget, type BackendFlags } from './backend-flags.js';
import { describeShortcomings } from './shortcomings.js';

const WARNING =
  'Objects created since this backup will be gone. Within seconds of a server starting on the restored store, ' +
  'the garbage collector deletes whatever they owned, anywhere in the cluster.';

export interface RestoreFlags extends BackendFlags {
  readonly yes?: boolean;
  readonly evenIfUnfinished?: boolean;
  readonly evenIfDamaged?: boolean;
}

export async function restore(file: string, flags: RestoreFlags, terminal: Terminal): Promise<void> {
  const name = backendName(flags.storage);
  await refuseStream(file);
  const passes = new Passes(terminal);
  const source = flags.evenIfUnfinished ? backupFile(file) : finishedOnly(backupFile(file), file);
  // Opening the target may create it, so that waits until nothing else can refuse.
  const shortcomings = describeShortcomings(await inspect(passes.track('checking', source)));
  if (shortcomings !== undefined) {
    const complaint = `${file} ${shortcomings}`;
    if (!flags.evenIfDamaged) throw new Error(`${complaint}; restore an older backup, or pass --even-if-damaged`);
    say(terminal.stderr, `${complaint}.`);
  }
  say(terminal.stderr, WARNING);
  if (!flags.yes) await confirm(terminal, `Restore ${counted(passes.objects)} into ${name}?`);

  const { revision } = await closing(await openTarget(flags, RESTORE_MARK), async (target) => {
    if (!(await markIfEmpty({ name, backend: target, mark: RESTORE_MARK }))) {
      throw new Error(`${name} is not empty; restore into a new directory or database`);
    }
    return fillFrom(target, passes.track('restoring', source), newPosition);
  });
  say(terminal.stdout, `Restored ${counted(passes.objects)} into ${name}, which is now at revision ${revision}.`);
}
