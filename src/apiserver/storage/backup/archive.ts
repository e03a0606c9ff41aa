import type { Contents } from './contents.js';
import type { ObjectSource } from './object-source.js';

export interface Listed {
  readonly name: string;
  readonly writtenMs: number;
}

/** A place that keeps backups by name: a directory, or a prefix in a bucket. */
export interface Archive {
  /** For people. With no name, the archive's own. */
  locate(name?: string): string;
  list(match: RegExp): Promise<Listed[]>;
  read(name: string): ObjectSource;
  /** What a backup holds, and which of the `wanted` keys. */
  inspect(name: string, wanted?: ReadonlySet<string>): Promise<Contents>;
  /** The name stands for a whole backup, or for none. */
  write(name: string, source: ObjectSource): Promise<Contents>;
  remove(name: string): Promise<void>;
}

/** A backup did not fit. It may, once older ones have gone. */
export class NoRoom extends Error {}
