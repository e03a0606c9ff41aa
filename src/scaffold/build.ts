import { Command } from 'commander';
import { controllerRbacReader } from './controller-rbac.js';
import { foldersArgument, generate } from './generate.js';
import { library } from './library.js';

interface BuildOptions {
  readonly manifests: string;
  readonly check?: true;
  readonly typecheck: boolean;
}

export const buildCommand = (): Command =>
  new Command(`${library.name} build`)
    .description("Generates, compiles the project into dist, and writes its controllers' permissions.")
    .addArgument(foldersArgument())
    .option('--manifests <dir>', "the project's manifests", 'deployment')
    .option('--check', 'change nothing but dist, and fail if anything generated is out of date')
    .option('--no-typecheck', 'compile without checking types')
    .action(build);

async function build(folders: readonly string[], { manifests, check, typecheck }: BuildOptions): Promise<void> {
  const readRbac = controllerRbacReader();
  await generate(folders, { manifests, check });
  const { holds, ProjectCompiler, writeIfChanged } = await import('./compile.js');
  new ProjectCompiler().compile({ typecheck });

  const { path, text } = await readRbac(manifests);
  if (!check) writeIfChanged(path, text);
  else if (!holds(path, text)) throw new Error(`${path} does not match the controllers: run build`);
}
