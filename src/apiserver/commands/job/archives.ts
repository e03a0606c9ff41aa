import { randomUUID } from 'node:crypto';
import { mkdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { levelDirectoryOf } from '../../storage/backends/storage-url.js';
import type { Archive } from '../../storage/backup/archive.js';
import { directoryArchive } from '../../storage/backup/directory-archive.js';

/** The backups that the job has taken. */
export const BACKUP_NAME = /^backup-\d+-\w+\.backup$/;

export const NOWHERE_TO_GO = 'Backups have nowhere to go, so none was taken.';

export interface ArchiveFlags {
  readonly storage: string;
  readonly backupUrl?: string | undefined;
  readonly backupDirectory?: string | undefined;
}

export const newBackupName = (takenAt: Date): string => `backup-${stampOf(takenAt)}-${randomUUID().slice(0, 5)}.backup`;

export const stampOf = (time: Date): string => time.toISOString().replace(/\D/g, '').slice(0, 14);

/** New backups go to the first. */
export async function openArchives(flags: ArchiveFlags): Promise<{ archive: Archive; sharesDisk: boolean }[]> {
  const { storage, backupUrl: url, backupDirectory: directory } = flags;
  const archives = [];
  if (url?.trim()) {
    const { s3Archive } = await import('../../storage/backup/s3-archive.js');
    archives.push({ archive: s3Archive(url.trim(), process.env), sharesDisk: false });
  }
  if (directory) {
    await mkdir(directory, { recursive: true });
    const store = levelDirectoryOf(storage);
    // The store's own folder may be what was lost.
    const sharesDisk = store !== undefined && (await stat(dirname(store))).dev === (await stat(directory)).dev;
    archives.push({ archive: directoryArchive(directory, { leavesRoom: sharesDisk }), sharesDisk });
  }
  return archives;
}

export interface Choice {
  readonly archive: Archive;
  readonly name: string;
  readonly writtenMs: number;
}

/** Newest first. */
export async function listBackups(flags: ArchiveFlags): Promise<Choice[]> {
  const found: Choice[] = [];
  for (const { archive } of await openArchives(flags)) {
    for (const listed of await archive.list(/\.backup$/)) found.push({ archive, ...listed });
  }
  return found.sort((a, b) => b.writtenMs - a.writtenMs || b.name.localeCompare(a.name));
}

/** With no name, the newest. */
export async function chooseBackup(name: string | undefined, flags: ArchiveFlags): Promise<Choice> {
  const isChosen = (each: Choice) =>
    name === undefined || name === each.name || name === each.archive.locate(each.name);
  // A bucket that is out of reach must not stand in the way of a backup that is at hand.
  const atHand = name === undefined ? [] : await listBackups({ ...flags, backupUrl: undefined });
  const all = atHand.some(isChosen) ? atHand : await listBackups(flags);
  const chosen = all.find(isChosen);
  if (chosen) return chosen;
  const names = all.map((each) => each.name).join(', ');
  throw new Error(
    name !== undefined && names ? `there is no backup ${name}; there are ${names}` : 'there is no backup',
  );
}
