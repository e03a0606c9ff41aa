import { existsSync } from 'node:fs';
import { Command } from 'commander';
import { guardPasswords } from '../apiserver/commands/passwords.js';
import type { Api } from '../codegen/model.js';
import { runGenerator } from '../codegen/run.js';
import { apiManifests } from './api-manifests.js';
import { library } from './library.js';

interface GenerateOptions {
  readonly manifests?: string;
  readonly check?: true;
}

export const generateCommand = (): Command =>
  new Command(`${library.name} generate`)
    .description("Writes each API's generated folder. An error in the types is given with its file and line.")
    .argument('[folders...]', 'each holds the hub and the versions of one group', ['src/apis'])
    .option('--manifests <dir>', "also write the APIServices and roles into this folder's generated folder")
    .option('--check', 'change nothing, and fail if anything is out of date')
    .action(generate);

export async function runGenerate(args: readonly string[]): Promise<void> {
  await guardPasswords(generateCommand()).parseAsync(args, { from: 'user' });
}

/** Each folder holds one group. */
async function generate(folders: readonly string[], { manifests, check }: GenerateOptions): Promise<void> {
  const missing = folders.find((folder) => !existsSync(folder));
  if (missing !== undefined) throw new Error(`there is no folder ${missing} here`);
  // It loads the project's compiler, which --help does not need.
  const { generateApi } = await import('../codegen/generate.js');

  const apis: Api[] = [];
  const targets = folders.map((folder) => () => {
    const output = generateApi({ folder, runtime: `${library.name}/runtime`, client: `${library.name}/client` });
    apis.push(output.api);
    return output;
  });
  const run = { mode: check ? 'verify' : 'update', print: console.error } as const;
  let succeeded = runGenerator({ ...run, targets });
  // Without a group that failed, the manifests would unregister it.
  if (manifests !== undefined && apis.length === folders.length) {
    succeeded = runGenerator({ ...run, targets: [() => apiManifests(manifests, apis)] }) && succeeded;
  }
  if (succeeded) return;
  throw new Error(check ? 'the generated files do not match the types: run generate' : 'generation failed');
}
