import { statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Level } from 'level';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { isRecord } from '../../../../machinery/json.js';
import { isDiskFull } from '../../errors.js';
import { firstPosition, type Position } from '../backend.js';
import { encodeIdentity, FORMAT_VERSION } from '../encoding.js';
import { newIdentity } from '../maintained-backend.js';
import { checkFiles, tablesIn, UsedLogs } from './check-files.js';
import { decodeHead, encodeHead, FORMAT_KEY, HEAD_KEY, IDENTITY_KEY, RETIRED_KEY } from './format.js';
import type { Reserve } from './reserve.js';

/** On Node a `Level` is LevelDB, which has one method more than the types that it shares with browsers. */
export type Database = Level<string, Buffer> & { compactRange?(start: string, end: string): Promise<void> };

export interface OpenDirectory {
  readonly db: Database;
  readonly usedLogs: UsedLogs;
  head: Position;
  /** Why the backend was retired, if it was. */
  retirement: string | undefined;
}

interface DirectoryOptions {
  readonly create: boolean;
  readonly evenIfRetired: boolean;
  readonly reserve: Reserve;
}

/** A compaction needs as much free space as the tables that it rewrites, so it takes about this much at a time. */
const COMPACTION_SLICE_BYTES = 4 * 1024 * 1024;

/** Takes the directory's lock and checks its format. With `create`, a missing or empty directory becomes a backend. */
export async function openDirectory(directory: string, options: DirectoryOptions): Promise<OpenDirectory> {
  for (;;) {
    try {
      return await openOnce(directory, options);
    } catch (error) {
      if (!isDiskFull(error) || !(await options.reserve.release().catch(() => false))) throw error;
    }
  }
}

/** Gives the space of all that was deleted or replaced back to the disk. */
export async function compactDirectory(db: Database): Promise<void> {
  const tables = (await tablesIn(db.location)).sort((a, b) => Buffer.compare(a.lastKey, b.lastKey));
  let [start, sliceBytes] = ['', 0];
  for (const { bytes, lastKey } of tables) {
    sliceBytes += bytes;
    if (sliceBytes < COMPACTION_SLICE_BYTES) continue;
    await db.compactRange?.(start, lastKey.toString());
    [start, sliceBytes] = [lastKey.toString(), 0];
  }
  // Every key starts with a letter.
  await db.compactRange?.(start, '~');
}

async function openOnce(directory: string, { create, evenIfRetired }: DirectoryOptions): Promise<OpenDirectory> {
  let db: Database | undefined;
  try {
    // Objects may hold secrets.
    if (create) await mkdir(directory, { recursive: true, mode: 0o700 });
    if (exists(directory)) await checkFiles(directory);
    // LevelDB makes the directory and its lock file even when it is told to create nothing.
    if (!create && !exists(join(directory, 'CURRENT'))) throw new Error('there is no store there');
    db = new Level<string, Buffer>(directory, { valueEncoding: 'buffer', createIfMissing: create });
    await db.open();
    const usedLogs = new UsedLogs(directory);
    if (create && (await db.keys({ limit: 1 }).all()).length === 0) {
      await initialize(db);
      usedLogs.noteWrite();
    }
    const head = await readHead(db);
    const [note]: (Buffer | undefined)[] = await db.getMany([RETIRED_KEY]);
    if (note && !evenIfRetired) throw new Error(note.toString());
    return { db, usedLogs, head, retirement: note?.toString() };
  } catch (error) {
    await db?.close();
    throw new Error(`cannot open the store in ${directory}: ${explain(error)}`, { cause: error });
  }
}

/** Unlike `existsSync`, it throws where it may not look. */
const exists = (path: string): boolean => statSync(path, { throwIfNoEntry: false }) !== undefined;

function initialize(db: Database): Promise<void> {
  return db
    .batch()
    .put(FORMAT_KEY, Buffer.from(String(FORMAT_VERSION)))
    .put(HEAD_KEY, encodeHead(firstPosition()))
    .put(IDENTITY_KEY, encodeIdentity(newIdentity()))
    .write({ sync: true });
}

async function readHead(db: Database): Promise<Position> {
  const [format, head]: (Buffer | undefined)[] = await db.getMany([FORMAT_KEY, HEAD_KEY]);
  const version = Number(format?.toString());
  if (version > FORMAT_VERSION) {
    throw new Error(`it has format version ${version}, and this release reads ${FORMAT_VERSION}; run a newer release`);
  }
  if (version !== FORMAT_VERSION || !head) throw new Error('it holds a LevelDB database that is not a store');
  return decodeHead(head);
}

/** Level says only that opening failed, and keeps the reason in `cause`. */
function explain(error: unknown): string {
  const reason = error instanceof Error && error.cause !== undefined ? error.cause : error;
  if (!isRecord(reason) || reason.code !== 'LEVEL_LOCKED') return messageOf(reason);
  return 'it is locked by another process; a level store can be used by one server at a time';
}
