import type { Kind } from '../../../machinery/scheme/kind.js';
import { backendName } from '../../storage/backends/storage-url.js';
import { backupFile } from '../../storage/backup/backup-file.js';
import { logBatches, withNoObjectMissing } from '../../storage/backup/check-log.js';
import { finishedOnly, refuseUnfinishedCopy } from '../../storage/backup/unfinished-copy.js';
import { counted, Passes, say, type Terminal } from '../terminal.js';
import { closing, encryptionOf, openNamedBackend, type BackendFlags } from './backend-flags.js';
import { survey, type Survey } from './survey.js';

export async function verifyBackup(
  file: string,
  kinds: readonly Kind[],
  flags: BackendFlags,
  terminal: Terminal,
): Promise<void> {
  const reading = { kinds, encryption: await encryptionOf(flags, kinds) };
  report(
    file,
    await survey(new Passes(terminal).track('verifying', finishedOnly(backupFile(file), file)), reading),
    terminal,
  );
}

export async function verifyBackend(kinds: readonly Kind[], flags: BackendFlags, terminal: Terminal): Promise<void> {
  const reading = { kinds, encryption: await encryptionOf(flags, kinds) };
  await closing(await openNamedBackend(flags), async (backend) => {
    await refuseUnfinishedCopy(backend);
    const found = await survey(new Passes(terminal).track('verifying', withNoObjectMissing(backend)), reading);
    let changes = 0;
    for await (const batch of logBatches(backend)) changes += batch.changes.length;
    report(backendName(flags.storage), found, terminal);
    say(terminal.stdout, `Its log holds ${counted(changes, 'change')}, and leads to its head.`);
  });
}

function report(name: string, { objects, position, outdated, foreign }: Survey, { stdout }: Terminal): void {
  say(stdout, `${name} is sound: ${counted(objects)} at revision ${position.revision}.`);
  if (outdated.length > 0) say(stdout, `"store migrate" would rewrite ${counted(outdated.length)}.`);
  if (foreign > 0) say(stdout, `This release does not serve the kind of ${counted(foreign)}.`);
}
