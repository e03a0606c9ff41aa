import { accessSync, constants } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** Every executable of that name in a list of folders written like PATH, in order. */
export function executablesNamed(name: string, searchPath = ''): string[] {
  const dirs = searchPath.split(delimiter).filter((dir) => dir !== '');
  return [...new Set(dirs.map((dir) => resolve(dir, name)))].filter(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
