// LevelDB takes a directory with no CURRENT for a new one and deletes its tables, and it passes over a lost log in
// silence. So the files are checked before it sees them.
import { closeSync, openSync, readSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isRecord } from '../../../../machinery/json.js';
import { numbered, parseManifest, type Manifest, type Table } from './manifest.js';
import { FOOTER_BYTES, lastSequenceIn, MAGIC } from './table.js';
import { logsAmong, markedAmong, sizeOf, syncedBytesOf } from './used-logs.js';
import { findDamageInLogs } from './write-ahead-log.js';

/** What LevelDB makes only after CURRENT. */
const AFTER_CURRENT = /^(\d+\.(ldb|sst|log|log\.used)|MANIFEST-(?!000001$)\d+)$/;
const MANIFEST = /^MANIFEST-\d+$/;
const FIRST_MANIFEST = 'MANIFEST-000001';
/** Says that every object has a witness, which cannot be asked of the database before it is open. */
export const WITNESSED = 'witnessed';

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
  const names = await readdir(directory);
  if (!names.includes('CURRENT')) {
    return names.some((name) => AFTER_CURRENT.test(name)) ? 'CURRENT is missing' : undefined;
  }
  const manifest = await manifestIn(directory);
  if (manifest === undefined) return faultOfSize(directory, 'CURRENT', 1) ?? 'CURRENT names no manifest';
  if (!names.includes(manifest) && names.some((name) => MANIFEST.test(name))) {
    return `${manifest} is missing, or CURRENT is damaged`;
  }
  if (!sizeOf(directory, manifest)) return faultOfSize(directory, manifest, 1);
  const parsed = parseManifest(await readFile(join(directory, manifest)));
  const { logNumber, end } = parsed;
  if (end.kind === 'damaged') return `${manifest} is damaged at offset ${end.offset}`;
  if (logNumber === undefined || (logNumber === 0 && manifest !== FIRST_MANIFEST)) return `${manifest} is cut short`;

  const fault = await faultOfData(directory, names, { ...parsed, logNumber });
  // A manifest that has lost its last edits lists files that were deleted since.
  return fault?.endsWith('is missing') && end.kind === 'torn' ? `${fault}, or ${manifest} is cut short` : fault;
}

async function faultOfData(
  directory: string,
  names: readonly string[],
  manifest: Manifest & { readonly logNumber: number },
): Promise<string | undefined> {
  const { logNumber, tables } = manifest;
  const isNeeded = (log: string): boolean => parseInt(log, 10) >= logNumber;
  const marked = markedAmong(names);
  const syncedBytes = new Map(marked.filter(isNeeded).map((log) => [log, syncedBytesOf(directory, log)]));
  const fault = [
    ...[...tables.values()].map(
      (table) => faultOfSize(directory, table.name, table.bytes) ?? faultOfFooter(directory, table),
    ),
    logNumber === 0 ? undefined : faultOfSize(directory, numbered(logNumber, 'log'), 0),
    ...Array.from(syncedBytes, ([log, bytes]) => faultOfSize(directory, log, bytes ?? 1)),
  ].find((each) => each !== undefined);
  if (fault !== undefined) return fault;

  const logs = logsAmong(names).filter(isNeeded);
  // Release 0.1.0 marked no logs.
  const isUnmarked = marked.length === 0 && !names.includes(WITNESSED);
  if (isUnmarked && logs.every((name) => !sizeOf(directory, name)) && (await showsWriteToLog(directory, manifest))) {
    return `${numbered(logNumber, 'log')} is empty`;
  }
  return findDamageInLogs(
    directory,
    logs.map((name) => ({ name, syncedBytes: syncedBytes.get(name) ?? 0 })),
  );
}

function faultOfSize(directory: string, name: string, leastBytes: number): string | undefined {
  const bytes = sizeOf(directory, name);
  if (bytes === undefined) return `${name} is missing`;
  if (bytes >= leastBytes) return undefined;
  return `${name} is ${bytes === 0 ? 'empty' : 'cut short'}`;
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
