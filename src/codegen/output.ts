import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { GENERATED_MARK } from './emit/source-file.js';
import type { Problem } from './problems.js';

/** What a `generated` folder should hold: each file's text, by its absolute path. */
export interface Output {
  readonly folder: string;
  readonly files: ReadonlyMap<string, string>;
  /** The changes to the types that stored objects or clients may not survive. */
  readonly breaks?: readonly Problem[];
}

export interface Difference {
  /** An orphan was generated once and no longer is. A foreign file lacks the generator's mark: somebody wrote it. */
  readonly kind: 'missing' | 'stale' | 'orphaned' | 'foreign';
  readonly path: string;
}

/** How the folder on disk differs from what it should hold. */
export function differences({ folder, files }: Output): Difference[] {
  const found: Difference[] = [];
  for (const [path, text] of files) {
    const present = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
    if (present === undefined) found.push({ kind: 'missing', path });
    else if (present !== text) found.push({ kind: mayReplace(present) ? 'stale' : 'foreign', path });
  }
  for (const path of filesUnder(folder).filter((present) => !files.has(present))) {
    found.push({ kind: isGenerated(readFileSync(path, 'utf8')) ? 'orphaned' : 'foreign', path });
  }
  return found;
}

/** In TypeScript's comment or in YAML's. */
const isGenerated = (text: string): boolean =>
  (text.split('\n', 1)[0] ?? '').includes(GENERATED_MARK.slice('//'.length));

/** Each generator's mark ends so, and it may follow a merge's conflict marker. */
const mayReplace = (text: string): boolean => text === '' || text.includes('. DO NOT EDIT.');

/** Mends every difference but a foreign file, which is never changed. Gives the differences that it found. */
export function write(output: Output): Difference[] {
  const found = differences(output);
  for (const { kind, path } of found) {
    const text = output.files.get(path);
    if (text !== undefined && kind !== 'foreign') {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    } else if (kind === 'orphaned') {
      rmSync(path);
      if (readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
    }
  }
  return found;
}

/** Without hidden files, such as those that editors and file browsers leave. */
function filesUnder(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.'))
    .sort()
    .map((name) => join(folder, name))
    .flatMap((path) => (statSync(path).isDirectory() ? filesUnder(path) : path));
}
