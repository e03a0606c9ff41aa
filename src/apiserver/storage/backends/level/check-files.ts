// LevelDB takes a directory with no CURRENT for a new one and deletes its tables, and it passes over a lost log in
// silence. So the files are checked before it sees them.
import { closeSync, openSync, readdirSync, readSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isRecord } from '../../../../machinery/json.js';
import { numbered, parseManifest, type Manifest, type Table } from './manifest.js';
import { FOOTER_BYTES, lastSequenceIn, MAGIC } from './table.js';
import { findDamageInLogs } from './write-ahead-log.js';

const LOG = /^\d+\.log$/;
/** An empty log is normal after a start. `N.log.used` says that `N.log` was not empty. */
const USED = '.used';
const USED_LOG = /^\d+\.log\.used$/;
/** What LevelDB makes only after CURRENT. */
const AFTER_CURRENT = /^(\d+\.(ldb|sst|log|log\.used)|MANIFEST-(?!000001$)\d+)$/;
const FIRST_MANIFEST = 'MANIFEST-000001';
/** Says that every object has a witness, which cannot be asked of the database before it is open. */
export const WITNESSED = 'witnessed';

const byNumber = (a: string, b: string): number => parseInt(a, 10) - parseInt(b, 10);
const sizeOf = (directory: string, name: string): number | undefined =>
  statSync(join(directory, name), { throwIfNoEntry: false })?.size;

/** Throws if a file that holds data is missing or cut short, or a write-ahead log is damaged. It writes nothing. */
export async function checkFiles(directory: string): Promise<void> {
  const fault = await findFault(directory);
  // A server that holds the directory replaces files as they are read. Its lock then gives the better refusal.
  if (fault === undefined || fault !== (await findFault(directory))) return;
  throw refusalFor(fault);
}

export const refusalFor = (fault: string): Error =>
  new Error(`its file ${fault}; put it back, or restore a backup into a new directory`);

async function findFault(directory: string): Promise<string | undefined> {
  function faultOf(name: string, leastBytes: number): string | undefined {
    const bytes = sizeOf(directory, name);
    if (bytes === undefined) return `${name} is missing`;
    if (bytes >= leastBytes) return undefined;
    return `${name} is ${bytes === 0 ? 'empty' : 'cut short'}`;
  }

  const names = await readdir(directory);
  if (!names.includes('CURRENT')) {
    return names.some((name) => AFTER_CURRENT.test(name)) ? 'CURRENT is missing' : undefined;
  }
  const manifest = await manifestIn(directory);
  if (manifest === undefined) return faultOf('CURRENT', 1) ?? 'CURRENT names no manifest';
  if (!sizeOf(directory, manifest)) return faultOf(manifest, 1);
  const parsed = parseManifest(await readFile(join(directory, manifest)));
  const { logNumber, tables } = parsed;
  if (logNumber === undefined || (logNumber === 0 && manifest !== FIRST_MANIFEST)) return `${manifest} is cut short`;

  const usedLogs = names.filter((name) => USED_LOG.test(name) && parseInt(name, 10) >= logNumber);
  const fault = [
    ...[...tables.values()].map((table) => faultOf(table.name, table.bytes) ?? faultOfFooter(directory, table)),
    logNumber === 0 ? undefined : faultOf(numbered(logNumber, 'log'), 0),
    ...usedLogs.map((name) => faultOf(name.slice(0, -USED.length), 1)),
  ].find((each) => each !== undefined);
  const logs = names.filter((name) => LOG.test(name) && parseInt(name, 10) >= logNumber).sort(byNumber);
  if (fault !== undefined) return fault;
  // Release 0.1.0 marked no logs.
  const isUnmarked = !names.some((name) => name === WITNESSED || USED_LOG.test(name));
  if (isUnmarked && logs.every((name) => !sizeOf(directory, name)) && (await showsWriteToLog(directory, parsed))) {
    return `${numbered(logNumber, 'log')} is empty`;
  }
  return findDamageInLogs(directory, logs);
}

/** Whether the manifest has counted a write since its log began. A compaction begins a log with no write. */
async function showsWriteToLog(directory: string, { lastSequence, logStart }: Manifest): Promise<boolean> {
  if (lastSequence > logStart.sequence) return true;
  // It may have been compacted away since.
  const flushed = logStart.flushed && (await readFile(join(directory, logStart.flushed.name)).catch(() => undefined));
  return flushed !== undefined && lastSequence > (lastSequenceIn(flushed) ?? Infinity);
}

/** A server looks through only its newest tables. This much is cheap for all, and shows one that was overwritten. */
function faultOfFooter(directory: string, { name, bytes }: Table): string | undefined {
  const end = Buffer.alloc(MAGIC.length);
  let file: number | undefined;
  try {
    file = openSync(join(directory, name), 'r');
    readSync(file, end, { position: bytes - end.length });
  } catch (error) {
    if (!isRecord(error) || error.code !== 'ENOENT') throw error;
    return `${name} is missing`;
  } finally {
    if (file !== undefined) closeSync(file);
  }
  return end.equals(MAGIC) ? undefined : `${name} is damaged at offset ${bytes - FOOTER_BYTES}`;
}

const manifestIn = async (directory: string): Promise<string | undefined> =>
  /^(MANIFEST-\d+)\n$/.exec(await readFile(join(directory, 'CURRENT'), 'utf8'))?.[1];

export async function tablesIn(directory: string): Promise<Table[]> {
  const manifest = await manifestIn(directory);
  return manifest === undefined ? [] : [...parseManifest(await readFile(join(directory, manifest))).tables.values()];
}

/** Marks each write-ahead log that has taken a write. */
export class UsedLogs {
  readonly #directory: string;
  #latest: { readonly name: string; bytes: number } | undefined;

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** Call it after each synced write. It costs one `stat` until LevelDB moves on to another log. */
  noteWrite(): void {
    try {
      if (!this.#latestGrew()) this.#markLatest();
    } catch {
      // The write is durable all the same, and the next one tries again.
      this.#latest = undefined;
    }
  }

  #latestGrew(): boolean {
    if (!this.#latest) return false;
    const before = this.#latest.bytes;
    this.#latest.bytes = sizeOf(this.#directory, this.#latest.name) ?? 0;
    return this.#latest.bytes > before;
  }

  #markLatest(): void {
    const names = readdirSync(this.#directory);
    this.#latest = names
      .filter((name) => LOG.test(name))
      .sort(byNumber)
      .map((name) => ({ name, bytes: sizeOf(this.#directory, name) ?? 0 }))
      .findLast(({ bytes }) => bytes > 0);
    if (this.#latest) writeFileSync(join(this.#directory, this.#latest.name + USED), '');
    for (const mark of names.filter((name) => USED_LOG.test(name))) {
      if (!names.includes(mark.slice(0, -USED.length))) rmSync(join(this.#directory, mark));
    }
  }
}
