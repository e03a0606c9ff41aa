import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { lstat, open, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { MAGIC, readBackup, writeBackup } from './backup-format.js';
import { Gaps, inspect, Inventory, type Contents } from './contents.js';
import { isEmpty, type ObjectSource, type Taken } from './object-source.js';

export const backupFile = (path: string): ObjectSource => readBackup(path, () => createReadStream(path));

/** For a command that reads a backup more than once. */
export async function refuseStream(path: string): Promise<void> {
  if (path !== '-' && !(await stat(path)).isFIFO()) return;
  throw new Error('this command reads the backup more than once, so it cannot take stdin or a pipe; save it to a file');
}

/** Judged by its opening alone, so it may be damaged. An empty file is what a backup to stdout leaves when it fails. */
export async function isBackup(path: string): Promise<boolean> {
  const opening = await buffer(createReadStream(path, { end: MAGIC.length - 1 }));
  return opening.equals(MAGIC.subarray(0, opening.length));
}

/** One that cannot be read may hold some. */
const mayHoldObjects = async (path: string): Promise<boolean> => !(await isEmpty(backupFile(path)).catch(() => false));

export interface Written extends Contents {
  /** Where the backup that was at the path is now, if it has objects that the new one lacks. */
  readonly keptAs?: string | undefined;
}

/** The path holds what it held before, until a whole backup is on the disk. Only a backup is replaced. */
export async function writeBackupFile(source: ObjectSource, path: string): Promise<Written> {
  // Renaming would replace a device or a link, such as /dev/stdout, and not write through it.
  const existing = await lstat(path).catch(() => undefined);
  if (existing && !existing.isFile()) throw new Error(`${path} is not a regular file; give - to write to stdout`);
  if (existing && !(await isBackup(path))) {
    throw new Error(`${path} exists and is not a backup; delete it, or choose another name`);
  }

  const id = randomUUID().slice(0, 8);
  const partial = `${path}.${id}.partial`;
  const file = await open(partial, 'wx', 0o600);
  try {
    const inventory = new Inventory();
    const contents = inventory.end(await writeBackup(inventory.of(source), (bytes) => file.appendFile(bytes)));
    if (existing?.size && contents.objects === 0 && (await mayHoldObjects(path))) {
      throw new Error(`the store is empty, and the backup in ${path} is not; delete it, or choose another name`);
    }
    await file.sync();
    const isNeeded = existing?.size && (await mayFillGaps(path, contents));
    const keptAs = isNeeded ? `${path}.${id}.kept` : undefined;
    if (keptAs !== undefined) await rename(path, keptAs);
    await rename(partial, path);
    await syncDirectory(dirname(path));
    return { ...contents, keptAs };
  } finally {
    await file.close();
    await rm(partial, { force: true });
  }
}

async function mayFillGaps(path: string, newer: Contents): Promise<boolean> {
  const gaps = new Gaps();
  gaps.keep(newer);
  if (gaps.areClosed) return false;
  return inspect(backupFile(path), gaps.keys).then(
    (older) => gaps.areNarrowedBy(older),
    () => true,
  );
}

export async function syncDirectory(path: string): Promise<void> {
  const directory = await open(path);
  await directory.sync().finally(() => directory.close());
}

/** Leaves the stream open. */
export function writeBackupStream(source: ObjectSource, stream: Writable): Promise<Taken> {
  // The write's callback gets the same error.
  stream.on('error', () => undefined);
  return writeBackup(
    source,
    (bytes) => new Promise((resolve, reject) => stream.write(bytes, (error) => (error ? reject(error) : resolve()))),
  );
}
