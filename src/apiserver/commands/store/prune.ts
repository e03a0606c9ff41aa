import { messageOf } from '../../../machinery/errors/message-of.js';
import type { Archive, Listed } from '../../storage/backup/archive.js';
import { UnsoundBackup } from '../../storage/backup/backup-format.js';
import { Gaps, type Contents } from '../../storage/backup/contents.js';
import { refuseIfMarked } from '../../storage/backup/unfinished-copy.js';
import { counted, say, type Terminal } from '../terminal.js';
import { describeShortcomings } from './shortcomings.js';

export interface PruneFlags {
  readonly keep: number;
  readonly match: RegExp;
}

interface Complete extends Listed {
  readonly revision: number;
  /** Saves reading it again. Only for one that lacks nothing, whose contents list no keys. */
  readonly contents: Contents | undefined;
}

/**
 * Deletes a backup only if `keep` newer ones are complete. The last one that holds objects stays, and so does the last
 * one with an object that is damaged or lost in those.
 */
export async function prune(archive: Archive, { keep, match }: PruneFlags, terminal: Terminal): Promise<void> {
  const { complete, incomplete } = await backupsIn(archive, match, terminal);
  const [kept, gaps] = [new Array<Listed>(), new Gaps()];
  let [removed, keptObjects] = [0, false];
  async function remove(name: string): Promise<void> {
    await archive.remove(name);
    removed++;
    say(terminal.stdout, `Removed ${archive.locate(name)}.`);
  }

  for (const backup of complete) {
    const file = archive.locate(backup.name);
    const contents = (gaps.keys.size === 0 && backup.contents) || (await archive.inspect(backup.name, gaps.keys));
    const isSpare = kept.length >= keep;
    if (isSpare && (keptObjects || contents.objects === 0) && !gaps.areNarrowedBy(contents)) {
      await remove(backup.name);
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
  for (const { name, writtenMs } of gaps.areClosed ? incomplete : []) {
    if (kept.filter((each) => each.writtenMs > writtenMs).length >= keep) await remove(name);
  }
  say(terminal.stdout, `Kept ${counted(kept.length, 'complete backup')}, and removed ${counted(removed, 'file')}.`);
}

/** The complete ones are newest first. A file that cannot be judged, such as a newer release's, is in neither list. */
async function backupsIn(archive: Archive, match: RegExp, { stderr }: Terminal) {
  const [complete, incomplete]: [Complete[], Listed[]] = [[], []];
  for (const candidate of await archive.list(match)) {
    const file = archive.locate(candidate.name);
    let contents: Contents | undefined;
    try {
      contents = await archive.inspect(candidate.name);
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
