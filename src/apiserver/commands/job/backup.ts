import { messageOf } from '../../../machinery/errors/message-of.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import type { BackupReport } from '../../cluster/backup-record.js';
import type { Contents } from '../../storage/backup/contents.js';
import { NoRoom, type Archive } from '../../storage/backup/archive.js';
import { finishedOnly } from '../../storage/backup/unfinished-copy.js';
import { recordPath } from '../../store-identity/record.js';
import { hidePasswords } from '../passwords.js';
import { closing } from '../store/backend-flags.js';
import { withSource, type BackupFlags } from '../store/backup.js';
import { prune } from '../store/prune.js';
import { connectAsUser } from '../store/record-flags.js';
import { describeShortcomings } from '../store/shortcomings.js';
import { counted, say, type Terminal } from '../terminal.js';
import { BACKUP_NAME, newBackupName, NOWHERE_TO_GO, openArchives, type ArchiveFlags } from './archives.js';

/** For the backup job's report to the cluster. */
const REPORT_TIMEOUT_MS = 30_000;

export interface BackupJobFlags extends BackupFlags, ArchiveFlags {
  readonly backupRecord: NamespacedName;
  readonly backupKeep: number;
}

/** Takes a backup, deletes old ones, and reports how that went. */
export async function backUpAndReport(flags: BackupJobFlags, terminal: Terminal): Promise<void> {
  const data: Partial<Record<keyof BackupReport, string>> = { failure: '' };
  try {
    await backUp(flags, terminal, (news) => Object.assign(data, news));
  } catch (error) {
    data.failure = hidePasswords(messageOf(error));
    throw error;
  } finally {
    await closing(await connectAsUser(flags), (client) =>
      client.send({
        method: 'PATCH',
        path: recordPath(flags.backupRecord),
        body: { data },
        timeoutMs: REPORT_TIMEOUT_MS,
      }),
    );
  }
}

async function backUp(flags: BackupJobFlags, terminal: Terminal, report: (news: Partial<BackupReport>) => void) {
  const [first] = await openArchives(flags);
  report({ archive: first?.archive.locate() ?? '', sharesDisk: first?.sharesDisk ? 'true' : 'false' });
  if (!first) {
    say(terminal.stdout, NOWHERE_TO_GO);
    return;
  }
  const { archive } = first;

  const takenAt = new Date();
  const name = newBackupName(takenAt);
  const contents = await writeMakingRoom(archive, name, flags, terminal);
  say(terminal.stdout, `Backed up ${counted(contents.objects)} to ${archive.locate(name)}.`);
  const shortcomings = describeShortcomings(contents);
  if (shortcomings === undefined) report({ newest: name, newestTakenAt: takenAt.toISOString() });
  await prune(archive, { keep: flags.backupKeep, match: BACKUP_NAME }, terminal);
  if (shortcomings !== undefined) throw new Error(`the backup was written, but it ${shortcomings}; run "store verify"`);
}

/** A new backup is worth more than the oldest ones, but the last is never given up for it. */
async function writeMakingRoom(
  archive: Archive,
  name: string,
  flags: BackupJobFlags,
  terminal: Terminal,
): Promise<Contents> {
  for (;;) {
    try {
      return await withSource({ ...flags, leavesLock: true }, (source) => archive.write(name, finishedOnly(source)));
    } catch (error) {
      if (!(error instanceof NoRoom)) throw error;
      const { length: before } = await archive.list(BACKUP_NAME);
      await prune(archive, { keep: Math.ceil(before / 2) || 1, match: BACKUP_NAME }, terminal);
      if ((await archive.list(BACKUP_NAME)).length >= before) throw error;
    }
  }
}
