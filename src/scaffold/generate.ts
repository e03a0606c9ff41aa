import { existsSync } from 'node:fs';
import { Command } from 'commander';
import { guardPasswords } from '../apiserver/commands/passwords.js';
import { generateApi } from '../codegen/generate.js';
import type { Api } from '../codegen/model.js';
import { runGenerator, type RunOptions } from '../codegen/run.js';
import { apiManifests } from './api-manifests.js';
import { library } from './library.js';

interface Project extends Omit<RunOptions, 'targets'> {
  /** One for each group. */
  readonly folders: readonly string[];
  readonly manifests: string | undefined;
}

export const generateCommand = (): Command =>
  new Command(`${library.name} generate`)
    .description("Writes each API's generated folder. An error in the types is given with its file and line.")
    .argument('[folders...]', 'each holds the hub and the versions of one group', ['src/apis'])
    .option('--manifests <dir>', "also write the APIServices and roles into this folder's generated folder")
    .option('--check', 'change nothing, and fail if anything is out of date')
    .action(async (folders: string[], { manifests, check }: { manifests?: string; check?: true }) => {
      const missing = folders.find((folder) => !existsSync(folder));
      if (missing !== undefined) throw new Error(`there is no folder ${missing} here`);
      const mode = check ? 'verify' : 'update';
      if (await generateProject({ folders, manifests, mode, print: console.error })) return;
      throw new Error(check ? 'the generated files do not match the types: run generate' : 'generation failed');
    });

export async function runGenerate(args: readonly string[]): Promise<void> {
  await guardPasswords(generateCommand()).parseAsync(args, { from: 'user' });
}

/** Tells whether all is well. */
export async function generateProject({ folders, manifests, ...run }: Project): Promise<boolean> {
  const apis: Api[] = [];
  const targets = folders.map((folder) => async () => {
    const output = await generateApi({ folder, runtime: `${library.name}/runtime`, client: `${library.name}/client` });
    apis.push(output.api);
    return output;
  });
  const succeeded = await runGenerator({ ...run, targets });
  // Without a group that failed, the manifests would unregister it.
  if (manifests === undefined || apis.length < folders.length) return succeeded;
  return (await runGenerator({ ...run, targets: [() => Promise.resolve(apiManifests(manifests, apis))] })) && succeeded;
}
