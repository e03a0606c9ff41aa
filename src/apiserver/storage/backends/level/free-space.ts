import { statfs } from 'node:fs/promises';

/** How long a measurement of the disk's free space is used. */
const MAX_AGE_MS = 1000;

/** The room on a directory's disk, as last measured. Asking never waits for the disk. */
export class FreeSpace {
  readonly #directory: string;
  #bytes: number | undefined;
  #dueAtMs = 0;

  constructor(directory: string) {
    this.#directory = directory;
  }

  get bytes(): number | undefined {
    if (performance.now() >= this.#dueAtMs) void this.measure();
    return this.#bytes;
  }

  /** If it fails, the last figure stands. */
  async measure(): Promise<void> {
    this.#dueAtMs = Infinity;
    const disk = await statfs(this.#directory).catch(() => undefined);
    if (disk) this.#bytes = disk.bsize * disk.bavail;
    this.#dueAtMs = performance.now() + MAX_AGE_MS;
  }
}
