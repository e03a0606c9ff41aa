import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { readCrds, type CrdSource } from '../../apiserver/crd/read-crds.js';
import { silentLogger } from '../../machinery/logger.js';
import { conversionStubs } from './conversion-stubs.js';
import { typesFromCrds } from './types-from-crds.js';

export interface ImportOptions {
  readonly source: CrdSource;
  /** Gets a folder for each version. It need not exist. */
  readonly folder: string;
  /** Whether files that are there may be replaced. */
  readonly overwrite: boolean;
  /** How the types import the library's, and Kubernetes' own. */
  readonly library: string;
  readonly core: string;
  readonly print: (line: string) => void;
}

/** Writes the types of the CRDs in a file or a folder. If it throws, it has written nothing. */
export async function importCrds({ source, folder, overwrite, library, core, print }: ImportOptions): Promise<void> {
  const present = authorsFilesIn(folder);
  if (present.length > 0 && !overwrite) {
    throw new Error(`${folder} already has ${present.join(', ')}: name a new folder, or give --overwrite`);
  }
  const log = {
    ...silentLogger,
    warn: (fields: object, message: string) => print(`${message}: ${JSON.stringify(fields)}`),
  };
  const { files, notes } = typesFromCrds(await readCrds([source], log), { library, core });

  // Left in place, they would count as versions of the new types.
  const stale = present.filter((path) => !files.has(path)).map((path) => join(folder, dirname(path)));
  for (const dir of stale) {
    const own = readdirSync(dir).filter((name) => name !== 'types.ts');
    if (own.length > 0)
      throw new Error(`the CRDs have no use for ${dir}, which holds your ${own.join(', ')}: move that away`);
  }
  for (const dir of stale) {
    rmSync(dir, { recursive: true });
    print(`removed: ${relative('.', join(dir, 'types.ts'))}`);
  }

  function write(path: string, text: string, remark = ''): void {
    print(`${existsSync(path) ? 'replaced' : 'created'}: ${relative('.', path)}${remark}`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  for (const [path, text] of files) write(join(folder, path), text);
  for (const [path, text] of files.size > 1 ? conversionStubs(resolve(folder)) : []) {
    // The types can be written again from the CRD, but these only by their author.
    if (existsSync(path)) print(`kept: ${relative('.', path)}`);
    else write(path, text, ', whose functions throw until you write them');
  }
  for (const note of notes) print(`note: ${note}`);
}

const authorsFilesIn = (folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => join(name, 'types.ts'))
    .filter((path) => existsSync(join(folder, path)));
