// A level directory is locked by its server, which therefore leaves the identity to take over with in a file there.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../machinery/errors/message-of.js';
import { levelDirectoryOf } from '../storage/backup/store-name.js';

const FILE = 'take-over-identity';

export async function writeOffer(storage: string, offer: string): Promise<void> {
  const directory = levelDirectoryOf(storage);
  if (directory !== undefined) await writeFile(join(directory, FILE), offer, { mode: 0o600 });
}

export async function readOffer(storage: string): Promise<string> {
  return readFile(join(levelDirectoryOf(storage) ?? '', FILE), 'utf8').catch((cause: unknown) => {
    throw new Error(`the server on this store offers no identity; does it have --store-record? ${messageOf(cause)}`, {
      cause,
    });
  });
}
