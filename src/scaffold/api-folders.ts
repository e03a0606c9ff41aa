import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { VERSION_NAME } from '../machinery/scheme/scheme.js';

export const USUAL_FOLDER = join('src', 'apis');

/** The project's own files under `src`: none that is generated or hidden. */
export function sourceFiles(dir = 'src'): string[] {
  return readdirSync(dir, { withFileTypes: true })
    .filter(({ name }) => !/^(\.|generated$|node_modules$)/.test(name))
    .flatMap((entry) => (entry.isDirectory() ? sourceFiles(join(dir, entry.name)) : join(dir, entry.name)));
}

/** Each folder under `src` that holds a group, so that none has to be listed anywhere. */
export const findApiFolders = (): string[] =>
  existsSync('src') ? [...new Set(sourceFiles().filter(isTypesOfGroup).map(groupFolderOf))].sort() : [];

const groupFolderOf = (file: string): string => dirname(dirname(file));

function isTypesOfGroup(file: string): boolean {
  const set = basename(dirname(file));
  if (basename(file) !== 'types.ts' || (set !== 'hub' && !VERSION_NAME.test(set))) return false;
  // A folder that was generated from stays an API when its marker is mistyped, so that the mistake is reported.
  const folder = groupFolderOf(file);
  return (
    folder === USUAL_FOLDER ||
    existsSync(join(folder, 'generated/crds.yaml')) ||
    /@group\b/.test(readFileSync(file, 'utf8'))
  );
}
