import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Call it in a `describe`. Gives a function that makes empty folders, which go when the suite ends. */
export function useScratchDirs() {
  const dirs = [];
  after(() => dirs.forEach((dir) => rmSync(dir, { recursive: true, force: true })));
  return () => {
    // Awkward on purpose: a path must stay one word in every command that it is put in.
    dirs.push(realpathSync(mkdtempSync(join(tmpdir(), "it's scratch-"))));
    return dirs.at(-1);
  };
}
