import { readdir, rm, stat, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { isRecord } from '../../../machinery/json.js';
import { NoRoom, type Archive, type Listed } from './archive.js';
import { backupFile, isBackup, writeBackupFile } from './backup-file.js';
import { inspect } from './contents.js';
import type { ObjectSource } from './object-source.js';

/** What a backup that was killed leaves behind. One in progress is written to far more often. */
const ABANDONED_AFTER_MS = 3_600_000;

/** On a disk that others need, the backups take no more room than they leave free. */
export function directoryArchive(directory: string, { leavesRoom = false } = {}): Archive {
  const locate = (name = '') => join(directory, name);
  async function files(match: RegExp) {
    const entries = await readdir(directory, { withFileTypes: true });
    const names = entries.filter((entry) => entry.isFile() && match.test(entry.name)).map(({ name }) => name);
    return Promise.all(names.map(async (name) => ({ name, stats: await stat(locate(name)) })));
  }
  async function refuseIfCrowding(): Promise<void> {
    const [{ bavail, bsize }, all] = [await statfs(directory), await files(/\.(backup|partial)$/)];
    if (all.reduce((sum, { stats }) => sum + stats.size, 0) <= bavail * bsize) return;
    throw new NoRoom(`the backups in ${directory} would take over half of the room that the store leaves on its disk`);
  }
  const withinRoom = (source: ObjectSource): ObjectSource => ({
    snapshot: (visit) =>
      source.snapshot(async (objects) => {
        await visit(objects);
        await refuseIfCrowding();
      }),
  });

  return {
    locate,
    async list(match) {
      const listed: Listed[] = [];
      for (const { name, stats } of await files(match)) {
        if (await isBackup(locate(name))) listed.push({ name, writtenMs: stats.mtimeMs });
      }
      return listed;
    },
    read: (name) => backupFile(locate(name)),
    inspect: (name, wanted) => inspect(backupFile(locate(name)), wanted),
    async write(name, source) {
      for (const { name: partial, stats } of await files(/\.backup\.\w+\.partial$/)) {
        if (Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) await rm(locate(partial));
      }
      return writeBackupFile(leavesRoom ? withinRoom(source) : source, locate(name)).catch((cause: unknown) => {
        throw isRecord(cause) && cause.code === 'ENOSPC'
          ? new NoRoom(`the disk of ${directory} is full`, { cause })
          : cause;
      });
    },
    remove: (name) => rm(locate(name)),
  };
}
