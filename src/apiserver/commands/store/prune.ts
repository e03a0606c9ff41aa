import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { backupFile, isBackup } from '../../storage/backup/backup-file.js';
import { UnsoundBackup } from '../../storage/backup/backup-format.js';
import { Gaps, inspect, type Contents } from '../../storage/backup/contents.js';
import { refuseIfMarked } from '../../storage/backup/unfinished-copy.js';
import { counted, say, type Terminal } from '../terminal.js';
import { describeShortcomings } from './shortcomings.js';

export interface PruneFlags {
  readonly keep: number;
  readonly match: RegExp;
}

interface Candidate {
  readonly file: string;
  readonly writtenMs: number;
}

interface Complete extends Candidate {
  readonly revision: number;
  /** Saves reading it again. Only for one that lacks nothing, whose contents list no keys. */
  readonly contents: Contents | undefined;
}

/**
 * Deletes a backup only if `keep` newer ones are complete. The last one that holds objects stays, and so does the last
 * one with an object that is damaged or lost in those.
 */
export async function prune(directory: string, { keep, match }: PruneFlags, terminal: Terminal): Promise<void> {
  const { complete, incomplete } = await backupsIn(directory, match, terminal);
  const [kept, gaps] = [new Array<Candidate>(), new Gaps()];
  let [removed, keptObjects] = [0, false];
  async function remove(file: string): Promise<void> {
    await rm(file);
    removed++;
    say(terminal.stdout, `Removed ${file}.`);
  }

  for (const backup of complete) {
    const { file } = backup;
    const contents = (gaps.keys.size === 0 && backup.contents) || (await inspect(backupFile(file), gaps.keys));
    const isSpare = kept.length >= keep;
    if (isSpare && (keptObjects || contents.objects === 0) && !gaps.areNarrowedBy(contents)) {
      await remove(file);
      continue;
    }
    const shortcomings = describeShortcomings(contents);
    if (shortcomings !== undefined) say(terminal.stderr, `${file} ${shortcomings}.`);
    if (isSpare && gaps.areNarrowedBy(contents)) say(terminal.stdout, `${file} has what newer backups lack.`);
    kept.push(backup);
    keptObjects ||= contents.objects > 0;
    gaps.keep(contents);
  }
  // These have no revision to go by.
  for (const { file, writtenMs } of gaps.areClosed ? incomplete : []) {
    if (kept.filter((each) => each.writtenMs > writtenMs).length >= keep) await remove(file);
  }
  say(terminal.stdout, `Kept ${counted(kept.length, 'complete backup')}, and removed ${counted(removed, 'file')}.`);
}

/** The complete ones are newest first. A file that cannot be judged, such as a newer release's, is in neither list. */
async function backupsIn(directory: string, match: RegExp, { stderr }: Terminal) {
  const [complete, incomplete]: [Complete[], Candidate[]] = [[], []];
  for (const entry of await readdir(directory, { withFileTypes: true })) {
    const file = join(directory, entry.name);
    if (!entry.isFile() || !match.test(entry.name) || !(await isBackup(file))) continue;
    const candidate = { file, writtenMs: (await stat(file)).mtimeMs };
    let contents: Contents | undefined;
    try {
      contents = await inspect(backupFile(file));
      refuseIfMarked(contents.taken, `${file} is a backup of`);
      const isWhole = describeShortcomings(contents) === undefined;
      complete.push({ ...candidate, revision: contents.taken.revision, contents: isWhole ? contents : undefined });
    } catch (error) {
      say(stderr, `Not counted: ${messageOf(error)}`);
      if (contents || error instanceof UnsoundBackup) incomplete.push(candidate);
    }
  }
  // Copying a file changes its time, so that only breaks ties.
  return { complete: complete.sort((a, b) => b.revision - a.revision || b.writtenMs - a.writtenMs), incomplete };
}
