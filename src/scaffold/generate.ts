import { existsSync } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import { Argument, Command, Option } from 'commander';
import type { Api } from '../codegen/model.js';
import { runGenerator } from '../codegen/run.js';
import { findApiFolders, USUAL_FOLDER } from './api-folders.js';
import { apiManifests } from './api-manifests.js';
import { library } from './library.js';

interface GenerateOptions {
  readonly manifests?: string;
  /** Not a flag: every group is generated, besides those that are named. */
  readonly isWhole?: true;
  readonly check?: true;
  readonly acceptBreaking?: true;
  readonly fromCrd?: string;
  readonly overwrite?: true;
  readonly addVersion?: string;
}

export const foldersArgument = (): Argument =>
  new Argument('[folders...]', 'each holds the types of one group (default: every such folder under src)');

export const generateCommand = (): Command =>
  new Command(`${library.name} generate`)
    .description("Writes each API's generated folder. An error in the types is given with its file and line.")
    .addArgument(foldersArgument())
    .option(
      '--manifests <dir>',
      "for manifests of your own: write the APIServices and roles into this folder's generated folder",
    )
    .option('--check', 'change nothing, and fail if anything is out of date or breaks stored objects or clients')
    .addOption(new Option('--accept-breaking', 'let the breaking changes so far pass the check').conflicts('check'))
    .addOption(
      new Option('--add-version <version>', 'first add this version; with several groups, give its path').conflicts(
        'check',
      ),
    )
    .addOption(
      new Option('--from-crd <path>', "first write the folder's types, from the CRDs in this file or folder").conflicts(
        'check',
      ),
    )
    .option('--overwrite', 'let --from-crd replace types that are there')
    .action(async (folders: string[], options: GenerateOptions) => {
      await generate(folders, options);
    });

const apiIn = (folder: string) => ({ folder, runtime: `${library.name}/runtime`, client: `${library.name}/client` });

function foldersFor(named: readonly string[], { manifests, isWhole }: GenerateOptions): string[] {
  // The manifests would unregister a group that was left out.
  const found = named.length === 0 || isWhole || manifests !== undefined ? findApiFolders() : [];
  const folders = [...new Set([...named, ...found].map((folder) => relative('.', folder) || '.'))];
  return folders.length > 0 ? folders : [USUAL_FOLDER];
}

async function addVersionTo(folders: readonly string[], asked: string): Promise<void> {
  const name = basename(asked);
  const [folder, other] =
    name === asked ? folders : folders.filter((each) => resolve(each) === resolve(dirname(asked)));
  if (folder === undefined || other !== undefined) {
    throw new Error(`say which group gets the version: ${folders.map((each) => `${each}/${name}`).join(' or ')}`);
  }
  const { addVersion } = await import('../codegen/add-version/add-version.js');
  for (const path of addVersion(apiIn(folder), name)) console.error(`wrote: ${relative('.', path)}`);
}

async function importTypes(
  source: string,
  [folder = USUAL_FOLDER, other]: readonly string[],
  overwrite: boolean,
): Promise<void> {
  if (other !== undefined) throw new Error('name the one folder that is to get the types');
  const { importCrds } = await import('../codegen/from-crd/import-crds.js');
  await importCrds({
    source,
    folder,
    overwrite,
    library: library.name,
    core: `${library.name}/core`,
    print: console.error,
  });
}

/** Each folder holds one group. Throws once it has printed what is wrong. */
export async function generate(named: readonly string[], options: GenerateOptions): Promise<Api[]> {
  const { manifests, check, addVersion, acceptBreaking: acceptsBreaking, fromCrd, overwrite = false } = options;
  if (fromCrd !== undefined) await importTypes(fromCrd, named, overwrite);
  const folders = foldersFor(named, options);
  const missing = folders.find((folder) => !existsSync(folder));
  if (missing !== undefined) throw new Error(`there is no folder ${missing} here`);
  if (addVersion !== undefined) await addVersionTo(folders, addVersion);
  // It loads the project's compiler, which --help does not need.
  const { generateApi } = await import('../codegen/generate.js');

  const apis: Api[] = [];
  const targets = folders.map((folder) => () => {
    const output = generateApi({ ...apiIn(folder), acceptsBreaking });
    apis.push(output.api);
    return output;
  });
  const run = { mode: check ? 'verify' : 'update', print: console.error } as const;
  let succeeded = runGenerator({ ...run, targets });
  // Without a group that failed, the manifests would unregister it.
  if (manifests !== undefined && apis.length === folders.length) {
    succeeded = runGenerator({ ...run, targets: [() => apiManifests(manifests, apis)] }) && succeeded;
  }
  if (succeeded) return apis;
  throw new Error(check ? 'the check failed; generate mends a file that is out of date' : 'generation failed');
}
