import { newPosition } from '../../storage/backends/backend.js';
import type { Position } from '../../storage/backends/batch.js';
import type { MaintainedBackend } from '../../storage/backends/maintained-backend.js';
import { backendName } from '../../storage/backends/storage-url.js';
import { backupFile, refuseStream } from '../../storage/backup/backup-file.js';
import { inspect } from '../../storage/backup/contents.js';
import { markIfEmpty } from '../../storage/backup/marked-target.js';
import { fillFrom, type ObjectSource } from '../../storage/backup/object-source.js';
import { finishedOnly, RESTORE_MARK } from '../../storage/backup/unfinished-copy.js';
import { confirm, counted, Passes, say, type Terminal } from '../terminal.js';
import { closing, openTarget, type BackendFlags } from './backend-flags.js';
import { describeShortcomings } from './shortcomings.js';

export const RESTORE_WARNING =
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
  refuseIfShort(file, describeShortcomings(await inspect(passes.track('checking', source))), flags, terminal);
  say(terminal.stderr, RESTORE_WARNING);
  if (!flags.yes) await confirm(terminal, `Restore ${counted(passes.objects)} into ${name}?`);

  const { revision } = await closing(await openTarget(flags, RESTORE_MARK), (target) =>
    fillIfEmpty(target, name, passes.track('restoring', source)),
  );
  say(terminal.stdout, `Restored ${counted(passes.objects)} into ${name}, which is now at revision ${revision}.`);
}

export function refuseIfShort(
  backup: string,
  shortcomings: string | undefined,
  flags: Pick<RestoreFlags, 'evenIfDamaged'>,
  terminal: Terminal,
): void {
  if (shortcomings === undefined) return;
  const complaint = `${backup} ${shortcomings}`;
  if (!flags.evenIfDamaged) throw new Error(`${complaint}; restore an older backup, or pass --even-if-damaged`);
  say(terminal.stderr, `${complaint}.`);
}

export async function fillIfEmpty(target: MaintainedBackend, name: string, source: ObjectSource): Promise<Position> {
  if (!(await markIfEmpty({ name, backend: target, mark: RESTORE_MARK }))) {
    throw new Error(`${name} is not empty; restore into a new directory or database`);
  }
  return fillFrom(target, source, newPosition);
}
