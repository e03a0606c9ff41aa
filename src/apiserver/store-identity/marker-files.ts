// A level directory is locked by its server, so the server leaves files there for the `store` commands to read.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../machinery/errors/message-of.js';
import { levelDirectoryOf } from '../storage/backends/storage-url.js';

/** Holds the id that `store take-over` must record for this server to serve. */
const TAKE_OVER_FILE = 'take-over-identity';
/** Is there while the server refuses its data, so that scheduled backups of it do not push out the right ones. */
const REFUSED_FILE = 'refused';

export async function writeTakeOverId(storage: string, id: string): Promise<void> {
  const directory = levelDirectoryOf(storage);
  if (directory !== undefined) await writeFile(join(directory, TAKE_OVER_FILE), id, { mode: 0o600 });
}

export async function readTakeOverId(storage: string): Promise<string> {
  return readFile(join(levelDirectoryOf(storage) ?? '', TAKE_OVER_FILE), 'utf8').catch((cause: unknown) => {
    throw new Error(`the server on this store offers no identity; does it have --store-record? ${messageOf(cause)}`, {
      cause,
    });
  });
}

export function markRefusal(storage: string, isRefused: boolean): void {
  const directory = levelDirectoryOf(storage);
  if (directory === undefined) return;
  if (isRefused) writeFileSync(join(directory, REFUSED_FILE), '', { mode: 0o600 });
  else rmSync(join(directory, REFUSED_FILE), { force: true });
}

export function isMarkedRefused(storage: string): boolean {
  const directory = levelDirectoryOf(storage);
  return directory !== undefined && existsSync(join(directory, REFUSED_FILE));
}
