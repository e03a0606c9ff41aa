// A server that refuses its level store says so in the directory, so that scheduled backups of the wrong store do not
// push out those of the right one.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { levelDirectoryOf } from './store-name.js';

const FILE = 'refused';

export function markRefusal(storage: string, isRefused: boolean): void {
  const directory = levelDirectoryOf(storage);
  if (directory === undefined) return;
  if (isRefused) writeFileSync(join(directory, FILE), '', { mode: 0o600 });
  else rmSync(join(directory, FILE), { force: true });
}

export function isMarkedRefused(storage: string): boolean {
  const directory = levelDirectoryOf(storage);
  return directory !== undefined && existsSync(join(directory, FILE));
}
