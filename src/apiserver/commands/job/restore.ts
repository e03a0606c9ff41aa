import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Kind } from '../../../machinery/scheme/kind.js';
import { newIdentity } from '../../storage/backends/maintained-backend.js';
import { backendName, levelDirectoryOf } from '../../storage/backends/storage-url.js';
import { syncDirectory } from '../../storage/backup/backup-file.js';
import { readBackup } from '../../storage/backup/backup-format.js';
import { isServed } from '../../storage/backup/backup-socket.js';
import { Inventory } from '../../storage/backup/contents.js';
import type { ObjectSource } from '../../storage/backup/object-source.js';
import { finishedOnly, RESTORE_MARK } from '../../storage/backup/unfinished-copy.js';
import type { Encryption } from '../../storage/encryption/encryption.js';
import { searchIn } from '../../store-identity/take-over.js';
import { closing, encryptionOf, openTarget, type BackendFlags } from '../store/backend-flags.js';
import { fillIfEmpty } from '../store/restore.js';
import { describeShortcomings } from '../store/shortcomings.js';
import { chooseBackup, stampOf, type ArchiveFlags } from './archives.js';

/** What a restore would bring back. */
export interface Inspection {
  readonly location: string;
  readonly objects: number;
  readonly shortcomings?: string | undefined;
  /** Of the owners' UIDs that were asked about. */
  readonly missing: readonly string[];
  readonly unreadable: number;
}

export interface Restored {
  /** For the cluster's record. No server serves the store until that has it. */
  readonly id: string;
  /** Where the level store that was there is now. */
  readonly replaced?: string | undefined;
}

type Flags = BackendFlags & ArchiveFlags;

export async function inspectBackup(
  { location, source }: { location: string; source: ObjectSource },
  encryption: Encryption,
  uids: ReadonlySet<string>,
): Promise<Inspection> {
  const inventory = new Inventory();
  let shortcomings: string | undefined;
  let objects = 0;
  const counting: ObjectSource = {
    async snapshot(visit) {
      const contents = inventory.end(await inventory.of(finishedOnly(source, location)).snapshot(visit));
      [shortcomings, objects] = [describeShortcomings(contents), contents.objects];
      return contents.taken;
    },
  };
  const { found, unreadable } = await searchIn(counting, encryption)(uids);
  return { location, objects, shortcomings, unreadable, missing: [...uids].filter((uid) => !found.has(uid)) };
}

/** `input` has a UID on each line. */
export async function inspectStored(
  name: string | undefined,
  kinds: readonly Kind[],
  flags: Flags,
  input: AsyncIterable<Buffer>,
) {
  const uids = new Set((await text(input)).split('\n').filter(Boolean));
  return inspectBackup(await stored(name, flags), await encryptionOf(flags, kinds), uids);
}

/** With no name, `input` is the backup. It is read once, since a restore that fails changes nothing. */
export async function restoreInPlace(
  name: string | undefined,
  flags: Flags,
  input: AsyncIterable<Buffer>,
): Promise<Restored> {
  const { location, source } =
    name === undefined
      ? { location: 'the file', source: readBackup('the file', () => input) }
      : await stored(name, flags);
  const directory = levelDirectoryOf(flags.storage);
  if (directory === undefined) return { id: await fill(flags, finishedOnly(source, location)) };

  const staged = `${directory}.restoring`;
  try {
    await rm(staged, { recursive: true, force: true });
    const id = await fill({ ...flags, storage: `level:${staged}` }, finishedOnly(source, location));
    if (await isServed(flags.storage)) throw new Error(`a server is running on ${directory}`);
    const replaced = existsSync(directory) ? `${directory}.replaced-${stampOf(new Date())}` : undefined;
    if (replaced !== undefined) await rename(directory, replaced);
    await rename(staged, directory);
    await syncDirectory(dirname(directory));
    return { id, replaced };
  } finally {
    await rm(staged, { recursive: true, force: true });
  }
}

async function stored(name: string | undefined, flags: Flags) {
  const { archive, name: chosen } = await chooseBackup(name, flags);
  return { location: archive.locate(chosen), source: archive.read(chosen) };
}

async function fill(flags: Flags, source: ObjectSource): Promise<string> {
  return closing(await openTarget(flags, RESTORE_MARK), async (target) => {
    await fillIfEmpty(target, backendName(flags.storage), source);
    const identity = newIdentity();
    await target.setIdentity(identity);
    return identity.id;
  });
}
