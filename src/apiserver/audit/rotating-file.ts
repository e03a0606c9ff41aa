import { mkdir, open, readdir, rename, rm, type FileHandle } from 'node:fs/promises';
import { join, parse } from 'node:path';
import type { Logger } from '../../machinery/logger.js';
import type { Sink } from './event-queue.js';

export interface Rotation {
  readonly maxBytes: number;
  readonly maxBackups: number;
  readonly maxAgeMs: number;
}

const NEWLINE = Buffer.from('\n');

/** A log that is moved aside when full, to `NAME-2030-01-02T03-04-05.678.EXT` as kube-apiserver's is. */
export class RotatingFile implements Sink {
  readonly #path: string;
  readonly #rotation: Rotation;
  readonly #log: Logger;
  #file: FileHandle | undefined;
  #bytes = 0;
  /** A pipe or a device is never moved. */
  #isRegular = true;
  #rotatedAtMs = 0;

  private constructor(path: string, rotation: Rotation, log: Logger) {
    this.#path = path;
    this.#rotation = rotation;
    this.#log = log;
  }

  static async open(path: string, rotation: Rotation, log: Logger): Promise<RotatingFile> {
    const file = new RotatingFile(path, rotation, log);
    await file.#open();
    await file.#prune();
    return file;
  }

  async write(lines: readonly Buffer[]): Promise<void> {
    try {
      let file = this.#file ?? (await this.#open());
      const fitting: Buffer[] = [];
      for (const line of lines) {
        if (this.#isRegular && this.#bytes > 0 && this.#bytes + line.length > this.#rotation.maxBytes) {
          await file.appendFile(Buffer.concat(fitting.splice(0)));
          file = await this.#rotate();
        }
        fitting.push(line);
        this.#bytes += line.length;
      }
      await file.appendFile(Buffer.concat(fitting));
    } catch (error) {
      // The next write starts afresh, from whatever is on the disk by then.
      await this.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    const file = this.#file;
    this.#file = undefined;
    await file?.close();
  }

  async #open(): Promise<FileHandle> {
    await mkdir(parse(this.#path).dir || '.', { recursive: true, mode: 0o700 });
    const file = (this.#file = await open(this.#path, 'a+', 0o600));
    const stats = await file.stat();
    this.#isRegular = stats.isFile();
    this.#bytes = stats.size;
    if (this.#isRegular && stats.size > 0) {
      // A line that a crash or a full disk tore must not spoil the next one.
      const { buffer: last } = await file.read(Buffer.alloc(1), 0, 1, stats.size - 1);
      if (!last.equals(NEWLINE)) this.#bytes += (await file.write(NEWLINE)).bytesWritten;
    }
    return file;
  }

  async #rotate(): Promise<FileHandle> {
    await this.close();
    // Two rotations in one millisecond must not share a name.
    this.#rotatedAtMs = Math.max(Date.now(), this.#rotatedAtMs + 1);
    const { dir, name, ext } = parse(this.#path);
    const stamp = new Date(this.#rotatedAtMs).toISOString().slice(0, -1).replaceAll(':', '-');
    await rename(this.#path, join(dir, `${name}-${stamp}${ext}`));
    await this.#prune();
    return this.#open();
  }

  async #prune(): Promise<void> {
    const { dir, name, ext } = parse(this.#path);
    const { maxBackups, maxAgeMs } = this.#rotation;
    try {
      const newestFirst = (await readdir(dir || '.'))
        .filter((file) => file.startsWith(`${name}-`) && file.endsWith(ext))
        .map((file) => ({ file, atMs: timeOf(file.slice(name.length + 1, file.length - ext.length)) }))
        .filter(({ atMs }) => !Number.isNaN(atMs))
        .sort((a, b) => b.atMs - a.atMs);
      for (const [index, { file, atMs }] of newestFirst.entries()) {
        if (index >= maxBackups || Date.now() - atMs > maxAgeMs) await rm(join(dir, file), { force: true });
      }
    } catch (err) {
      this.#log.warn({ err }, 'cannot remove old audit logs');
    }
  }
}

function timeOf(stamp: string): number {
  const parts = /^(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d\.\d{3})$/.exec(stamp);
  return parts ? Date.parse(`${parts.slice(1).join(':')}Z`) : NaN;
}
