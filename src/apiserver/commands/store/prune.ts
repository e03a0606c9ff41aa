import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { backupFile, isBackup } from '../../storage/backup/backup-file.js';
import { Gaps, inspect, type Contents } from '../../storage/backup/contents.js';
import { finishedOnly } from '../../storage/backup/unfinished-copy.js';
import { counted, say, type Terminal } from '../terminal.js';
import { describeShortcomings } from './shortcomings.js';

export interface PruneFlags {
  readonly keep: number;
  readonly match: RegExp;
}

/**
 * Deletes a backup only if `keep` newer ones are complete. The last one that holds objects stays, and so does the last
 * one with an object that is damaged or lost in those.
 */
export async function prune(directory: string, { keep, match }: PruneFlags, terminal: Terminal): Promise<void> {
  let [kept, removed, keptObjects] = [0, 0, false];
  const gaps = new Gaps();
  const isNeeded = (contents: Contents): boolean =>
    kept < keep || (!keptObjects && contents.objects > 0) || gaps.areNarrowedBy(contents);

  for (const file of await newestFirst(directory, match)) {
    if (!(await isBackup(file))) continue;
    const contents = kept >= keep && keptObjects && gaps.areClosed ? undefined : await contentsOf(file, gaps, terminal);
    if (contents && isNeeded(contents)) {
      const shortcomings = describeShortcomings(contents);
      if (shortcomings !== undefined) say(terminal.stderr, `${file} ${shortcomings}.`);
      if (kept >= keep && gaps.areNarrowedBy(contents)) say(terminal.stdout, `${file} has what newer backups lack.`);
      kept++;
      keptObjects ||= contents.objects > 0;
      gaps.keep(contents);
    } else if (kept >= keep && (contents || gaps.areClosed)) {
      await rm(file);
      removed++;
    }
  }
  say(terminal.stdout, `Kept ${counted(kept, 'complete backup')}, and removed ${counted(removed, 'file')}.`);
}

async function newestFirst(directory: string, match: RegExp): Promise<string[]> {
  const files = [];
  for (const entry of await readdir(directory, { withFileTypes: true })) {
    const path = join(directory, entry.name);
    if (entry.isFile() && match.test(entry.name)) files.push({ path, writtenMs: (await stat(path)).mtimeMs });
  }
  return files.sort((a, b) => b.writtenMs - a.writtenMs).map(({ path }) => path);
}

/** Undefined if the file is no complete backup. */
async function contentsOf(file: string, gaps: Gaps, { stderr }: Terminal): Promise<Contents | undefined> {
  try {
    return await inspect(finishedOnly(backupFile(file), file), gaps.keys);
  } catch (error) {
    say(stderr, `Not counted: ${messageOf(error)}`);
    return undefined;
  }
}
