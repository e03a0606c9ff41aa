import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { backupFile, isBackup } from '../../storage/backup/backup-file.js';
import { countObjects } from '../../storage/backup/object-source.js';
import { finishedOnly } from '../../storage/backup/unfinished-copy.js';
import { counted, say, type Terminal } from '../terminal.js';

export interface PruneFlags {
  readonly keep: number;
  readonly match: RegExp;
}

/** Deletes a backup only if `keep` newer ones are sound, and never the last one that holds objects. */
export async function prune(directory: string, { keep, match }: PruneFlags, terminal: Terminal): Promise<void> {
  let [sound, removed, keptObjects] = [0, 0, false];
  for (const file of await newestFirst(directory, match)) {
    if (!(await isBackup(file))) continue;
    const objects = sound >= keep && keptObjects ? undefined : await objectsIn(file, terminal);
    if (sound >= keep && !objects) {
      await rm(file);
      removed++;
    } else if (objects !== undefined) {
      sound++;
      keptObjects ||= objects > 0;
    }
  }
  say(terminal.stdout, `Kept ${counted(sound, 'sound backup')}, and removed ${counted(removed, 'file')}.`);
}

async function newestFirst(directory: string, match: RegExp): Promise<string[]> {
  const files = [];
  for (const entry of await readdir(directory, { withFileTypes: true })) {
    const path = join(directory, entry.name);
    if (entry.isFile() && match.test(entry.name)) files.push({ path, writtenMs: (await stat(path)).mtimeMs });
  }
  return files.sort((a, b) => b.writtenMs - a.writtenMs).map(({ path }) => path);
}

/** Undefined if the file is no sound backup. */
async function objectsIn(file: string, { stderr }: Terminal): Promise<number | undefined> {
  let objects = 0;
  try {
    await finishedOnly(backupFile(file), file).snapshot((chunk) => void (objects += countObjects(chunk)));
    return objects;
  } catch (error) {
    say(stderr, `Not counted: ${messageOf(error)}`);
    return undefined;
  }
}
