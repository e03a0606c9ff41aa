// A write-ahead log that has lost its end looks like one that a crash has torn, and an empty one is normal after a start.
// So `N.log.used` says how many bytes of `N.log` were synced. The mark itself is not synced: an older one only says less.
import { closeSync, constants, openSync, readdirSync, readFileSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord } from '../../../../machinery/json.js';
import { decodeLogMark, encodeLogMark } from './format.js';

const USED = '.used';
const LOG = /^\d+\.log$/;
const USED_LOG = /^\d+\.log\.used$/;
/** In place, which a full disk still allows. */
const OVERWRITE = constants.O_WRONLY | constants.O_CREAT;

export const sizeOf = (directory: string, name: string): number | undefined =>
  statSync(join(directory, name), { throwIfNoEntry: false })?.size;

/** Oldest first. */
export const logsAmong = (names: readonly string[]): string[] =>
  names.filter((name) => LOG.test(name)).sort((a, b) => parseInt(a, 10) - parseInt(b, 10));

/** The logs that have a mark, whether they exist or not. */
export const markedAmong = (names: readonly string[]): string[] =>
  names.filter((name) => USED_LOG.test(name)).map((name) => name.slice(0, -USED.length));

/** Undefined if the mark is gone, empty or damaged. */
export function syncedBytesOf(directory: string, log: string): number | undefined {
  try {
    return decodeLogMark(log, readFileSync(join(directory, log + USED)));
  } catch (error) {
    if (!isRecord(error) || error.code !== 'ENOENT') throw error;
    return undefined;
  }
}

/** Marks each write-ahead log that has taken a write. */
export class UsedLogs {
  readonly #directory: string;
  #latest: { readonly name: string; bytes: number } | undefined;

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** Call it after each synced write, and before the next begins. */
  noteWrite(): void {
    try {
      if (!this.#latestGrew()) this.#findLatest();
      if (!this.#latest) return;
      const { name, bytes } = this.#latest;
      const file = openSync(join(this.#directory, name + USED), OVERWRITE);
      try {
        writeSync(file, encodeLogMark(name, bytes));
      } finally {
        closeSync(file);
      }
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

  #findLatest(): void {
    const names = readdirSync(this.#directory);
    this.#latest = logsAmong(names)
      .map((name) => ({ name, bytes: sizeOf(this.#directory, name) ?? 0 }))
      .findLast(({ bytes }) => bytes > 0);
    for (const log of markedAmong(names)) if (!names.includes(log)) rmSync(join(this.#directory, log + USED));
  }
}
