// A malformed block makes LevelDB abort the process, or fail every compaction and so every write. So such a block is
// emptied before LevelDB sees it. What it held then shows as lost, by the copies and witnesses in other blocks.
import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isRecord } from '../../../../machinery/json.js';
import { refusalFor, tablesIn, WITNESSED } from './check-files.js';
import { HEAD_KEY, OBJECTS } from './format.js';
import { emptyBlock, examineTable, type BadBlock } from './table.js';

/** Without the mark, a damaged table is refused instead of mended. So a failure to make it loses nothing. */
export async function markWitnessed(directory: string): Promise<void> {
  if (!existsSync(join(directory, WITNESSED))) await writeFile(join(directory, WITNESSED), '').catch(() => undefined);
}

/** Goes through the newest tables, up to `maxBytes`. Each that it changes is kept as `NAME.damaged`. */
export async function mendTables(directory: string, maxBytes: number): Promise<void> {
  let bytes = 0;
  for (const table of (await tablesIn(directory)).reverse()) {
    if ((bytes += table.bytes) > maxBytes) return;
    const path = join(directory, table.name);
    // A server that holds the directory may have deleted it.
    const file = await readFile(path).catch((error: unknown) => {
      if (!isRecord(error) || error.code !== 'ENOENT') throw error;
    });
    if (!file) continue;
    const verdict = examineTable(file.subarray(0, table.bytes), table);
    const damagedAt = (offset: number): Error => refusalFor(`${table.name} is damaged at offset ${offset}`);
    if (verdict.kind === 'unreadable') throw damagedAt(verdict.offset);
    if (verdict.badBlocks.length === 0) continue;
    const fatal = verdict.badBlocks.find((block) => !wouldShowAsLost(block, directory));
    if (fatal) throw damagedAt(fatal.offset);

    const durably = { flush: true };
    if (!existsSync(`${path}.damaged`)) await writeFile(`${path}.damaged`, file, durably);
    for (const block of verdict.badBlocks) emptyBlock(file, block);
    await writeFile(`${path}.mended`, file, durably);
    await rename(`${path}.mended`, path);
  }
}

/** Whatever is written twice has one copy up to the head's key, and the other from the objects on. */
function wouldShowAsLost({ keys }: BadBlock, directory: string): boolean {
  if (!keys) return true;
  const holdsBothCopies = keys[0].toString() <= HEAD_KEY && keys[1].toString() >= OBJECTS;
  return !holdsBothCopies && existsSync(join(directory, WITNESSED));
}
