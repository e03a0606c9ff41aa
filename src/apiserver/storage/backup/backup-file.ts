import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { lstat, open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Position } from '../backends/backend.js';
import { MAGIC, readBackup, writeBackup } from './backup-format.js';
import { isEmpty, type ObjectSource } from './object-source.js';

export const backupFile = (path: string): ObjectSource => readBackup(path, () => createReadStream(path));

/** Judged by its opening alone, so it may be damaged. An empty file is what a backup to stdout leaves when it fails. */
export async function isBackup(path: string): Promise<boolean> {
  const opening = await buffer(createReadStream(path, { end: MAGIC.length - 1 }));
  return opening.equals(MAGIC.subarray(0, opening.length));
}

/** One that cannot be read may hold some. */
const mayHoldObjects = async (path: string): Promise<boolean> => !(await isEmpty(backupFile(path)).catch(() => false));

/** The path holds what it held before, until it holds a whole backup that is on the disk. Only a backup is replaced. */
export async function writeBackupFile(source: ObjectSource, path: string): Promise<Position> {
  // Renaming would replace a device or a link, such as /dev/stdout, and not write through it.
  const existing = await lstat(path).catch(() => undefined);
  if (existing && !existing.isFile()) throw new Error(`${path} is not a regular file; give - to write to stdout`);
  if (existing && !(await isBackup(path))) {
    throw new Error(`${path} exists and is not a backup; delete it, or choose another name`);
  }

  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  const file = await open(partial, 'wx', 0o600);
  try {
    const position = await writeBackup(source, (bytes) => file.appendFile(bytes));
    if (existing?.size && !(await mayHoldObjects(partial)) && (await mayHoldObjects(path))) {
      throw new Error(`the store is empty, and the backup in ${path} is not; delete it, or choose another name`);
    }
    await file.sync();
    await rename(partial, path);
    await syncDirectory(dirname(path));
    return position;
  } finally {
    await file.close();
    await rm(partial, { force: true });
  }
}

async function syncDirectory(path: string): Promise<void> {
  const directory = await open(path);
  await directory.sync().finally(() => directory.close());
}

/** Leaves the stream open. */
export function writeBackupStream(source: ObjectSource, stream: Writable): Promise<Position> {
  // The write's callback gets the same error.
  stream.on('error', () => undefined);
  return writeBackup(
    source,
    (bytes) => new Promise((resolve, reject) => stream.write(bytes, (error) => (error ? reject(error) : resolve()))),
  );
}
