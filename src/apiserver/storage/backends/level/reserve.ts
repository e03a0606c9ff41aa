import { randomBytes } from 'node:crypto';
import { appendFile, stat, statfs, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { isDiskFull } from '../../errors.js';

const FILE = 'reserve';
const MIB = 1024 * 1024;
/** Room for the tables that LevelDB writes in one compaction, before it deletes those that they replace. */
const MAX_RESERVE_BYTES = 64 * MIB;
/** The reserve on a small disk, which must leave room for the store. */
const MAX_SHARE_OF_DISK = 1 / 2;
/** Kept back at first. A compaction that fails has used up the rest, and only reopening clears its files away. */
const LAST_SHARE = 1 / 4;

/** A file that holds disk space back. LevelDB needs free space to delete anything, and even to open. */
export class Reserve {
  readonly #directory: string;
  readonly #file: string;
  #isSpent = false;

  constructor(directory: string) {
    this.#directory = directory;
    this.#file = join(directory, FILE);
  }

  /** From when the disk fills until there is room for the whole reserve again. */
  get isSpent(): boolean {
    return this.#isSpent;
  }

  /** Frees most of it, or else the rest. False if nothing was left. */
  async release(): Promise<boolean> {
    this.#isSpent = true;
    const { heldBytes, lastBytes } = await this.#measure();
    if (heldBytes === 0) return false;
    await truncate(this.#file, heldBytes > lastBytes ? lastBytes : 0);
    return true;
  }

  /** Takes back the last share, as far as that leaves room for deletes. */
  async refillLastShare(): Promise<void> {
    const { heldBytes, lastBytes, freeBytes } = await this.#measure();
    await this.#grow(heldBytes, Math.min(lastBytes - heldBytes, Math.floor(freeBytes / 2)));
  }

  /** Takes back all of it, if that leaves some room for writes. */
  async refill(): Promise<void> {
    const { heldBytes, wholeBytes, lastBytes, freeBytes } = await this.#measure();
    const missingBytes = wholeBytes - heldBytes;
    const fits = missingBytes <= 0 || freeBytes >= missingBytes + lastBytes;
    this.#isSpent = !fits || (await this.#grow(heldBytes, missingBytes)) === 'disk-full';
    if (this.#isSpent && !(heldBytes > lastBytes && (await this.release()))) await this.refillLastShare();
  }

  async #measure(): Promise<Record<'heldBytes' | 'wholeBytes' | 'lastBytes' | 'freeBytes', number>> {
    const { bsize, blocks, bavail } = await statfs(this.#directory);
    const wholeBytes = Math.floor(Math.min(MAX_RESERVE_BYTES, bsize * blocks * MAX_SHARE_OF_DISK));
    const heldBytes = (await stat(this.#file).catch(() => undefined))?.size ?? 0;
    return { heldBytes, wholeBytes, lastBytes: Math.floor(wholeBytes * LAST_SHARE), freeBytes: bsize * bavail };
  }

  /** Any other failure, such as a limit on a file's size, leaves the backend to run with the reserve that it has. */
  async #grow(heldBytes: number, bytes: number): Promise<'done' | 'disk-full'> {
    try {
      // Random, since a file system that compresses would give zeros no space.
      const block = randomBytes(Math.max(0, Math.min(bytes, MIB)));
      for (let left = bytes; left > 0; left -= MIB) await appendFile(this.#file, block.subarray(0, left));
      return 'done';
    } catch (error) {
      await truncate(this.#file, heldBytes).catch(() => undefined);
      return isDiskFull(error) ? 'disk-full' : 'done';
    }
  }
}
