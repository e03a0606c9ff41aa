import { statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Level } from 'level';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { isRecord } from '../../../../machinery/json.js';
import { isDiskFull } from '../../errors.js';
import { firstPosition } from '../backend.js';
import { encodeIdentity, FORMAT_VERSION } from '../encoding.js';
import { newIdentity } from '../maintained-backend.js';
import { checkFiles } from './check-files.js';
import { collect, UNREADABLE, valuesOf, type Database } from './database.js';
import { Directory, type Contents } from './directory.js';
import {
  allOf,
  COUNTERS,
  decodeCounter,
  decodeHead,
  decodeHeadOfVersion1,
  FORMAT_KEY,
  HEAD_KEYS,
  headAt,
  IDENTITY_KEY,
  RETIRED_KEY,
} from './format.js';
import { markWitnessed, mendTables } from './mend-tables.js';
import { put, setHead, sumOf } from './operations.js';
import { recount, undoFill, upgrade } from './rebuild.js';
import type { Reserve } from './reserve.js';
import { UsedLogs } from './used-logs.js';

interface DirectoryOptions {
  readonly create: boolean;
  readonly evenIfRetired: boolean;
  readonly upgrade: boolean;
  /** How much of the tables to look through for damage. */
  readonly checkedBytes: number;
  readonly reserve: Reserve;
}

const TUNING = {
  // LevelDB keeps a key in memory for each block of an open table: some 25 MiB for 3 million objects, and 90 by default.
  blockSize: 16 * 1024,
  // It keeps 1,000 tables open. A compaction rewrites about eleven, which must fit in the reserve.
  maxFileSize: 4 * 1024 * 1024,
};

/** Takes the directory's lock and checks its format. With `create`, a missing or empty directory becomes a backend. */
export async function openDirectory(path: string, options: DirectoryOptions): Promise<Directory> {
  for (;;) {
    try {
      return await openOnce(path, options);
    } catch (error) {
      if (!isDiskFull(error) || !(await options.reserve.release().catch(() => false))) throw error;
    }
  }
}

async function openOnce(path: string, options: DirectoryOptions): Promise<Directory> {
  const { create, evenIfRetired } = options;
  let db: Database | undefined;
  try {
    // Objects may hold secrets.
    if (create) await mkdir(path, { recursive: true, mode: 0o700 });
    if (exists(path)) await checkFiles(path);
    if (exists(join(path, 'CURRENT'))) await mendTables(path, options.checkedBytes);
    // LevelDB makes the directory and its lock file even when it is told to create nothing.
    else if (!create) throw new Error('there is no store there');
    db = new Level<string, Buffer>(path, { valueEncoding: 'buffer', createIfMissing: create, ...TUNING });
    await db.open();
    const usedLogs = new UsedLogs(path);
    if (create && (await isBlank(db))) {
      await initialize(db);
      usedLogs.noteWrite();
    }
    const directory = new Directory(db, usedLogs, await readContents(db));
    if (directory.retirement === undefined) await prepare(directory, options);
    else if (!evenIfRetired) throw new Error(directory.retirement);
    if (directory.version === FORMAT_VERSION) await markWitnessed(path);
    return directory;
  } catch (error) {
    await db?.close();
    throw new Error(`cannot open the store in ${path}: ${explain(error)}`, { cause: error });
  }
}

/** Unlike `existsSync`, it throws where it may not look. */
const exists = (path: string): boolean => statSync(path, { throwIfNoEntry: false }) !== undefined;

/** The lookups come first, since the first key may lie behind any number of deleted ones. */
const isBlank = async (db: Database): Promise<boolean> =>
  (await valuesOf(db, HEAD_KEYS)).every((value) => !value) && (await db.keys({ limit: 1 }).all()).length === 0;

function initialize(db: Database): Promise<void> {
  const operations = [
    put(FORMAT_KEY, Buffer.from(String(FORMAT_VERSION))),
    put(IDENTITY_KEY, encodeIdentity(newIdentity())),
    ...setHead(headAt(firstPosition())),
  ];
  return db.batch(operations, { sync: true });
}

async function readContents(db: Database): Promise<Contents> {
  const [format, note, ...heads] = await valuesOf(db, [FORMAT_KEY, RETIRED_KEY, ...HEAD_KEYS]);
  const version = Number(format?.toString());
  if (version > FORMAT_VERSION) {
    throw new Error(`it has format version ${version}, and this release reads ${FORMAT_VERSION}; run a newer release`);
  }
  const retirement = note === UNREADABLE ? undefined : note?.toString();
  const [head] = heads.flatMap((value) => decodeHead(value) ?? []).sort((a, b) => b.serial - a.serial);
  if (head) {
    const counters = await collect(db, allOf(COUNTERS), { decode: decodeCounter });
    return { version: FORMAT_VERSION, head, counters, retirement };
  }
  if (version === 1 && heads[0]) return { version, head: decodeHeadOfVersion1(heads[0]), counters: [], retirement };
  if (version !== FORMAT_VERSION && format !== UNREADABLE) {
    throw new Error('it holds a LevelDB database that is not a store');
  }
  throw new Error('both copies of its head are damaged; restore a backup into a new directory');
}

async function prepare(directory: Directory, options: DirectoryOptions): Promise<void> {
  const { version, head, counters } = directory;
  if (version < FORMAT_VERSION) {
    if (options.upgrade) await upgrade(directory);
  } else if (head.unfinished === 'fill') await undoFill(directory);
  else if (head.unfinished === 'recount' || head.countersSum !== sumOf(counters.values())) await recount(directory);
}

/** Level says only that opening failed, and keeps the reason in `cause`. */
function explain(error: unknown): string {
  const reason = error instanceof Error && error.cause !== undefined ? error.cause : error;
  if (!isRecord(reason) || reason.code !== 'LEVEL_LOCKED') return messageOf(reason);
  return 'it is locked by another process; a level store can be used by one server at a time';
}
