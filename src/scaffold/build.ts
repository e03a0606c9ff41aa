import { Command } from 'commander';
import { chartValuesReader, valuesOption } from './chart-values.js';
import { foldersArgument, generate } from './generate.js';
import { library } from './library.js';

interface BuildOptions {
  readonly values: string;
  readonly check?: true;
  readonly typecheck: boolean;
}

export const buildCommand = (): Command =>
  new Command(`${library.name} build`)
    .description('Generates, compiles the project into dist, and writes its values for the chart.')
    .addArgument(foldersArgument())
    .addOption(valuesOption())
    .option('--check', 'change nothing but dist, and fail if anything generated is out of date')
    .option('--no-typecheck', 'compile without checking types')
    .action(build);

async function build(folders: readonly string[], { values: path, check, typecheck }: BuildOptions): Promise<void> {
  const readValues = chartValuesReader();
  const apis = await generate(folders, { isWhole: true, check });
  const { holds, ProjectCompiler, writeIfChanged } = await import('./compile.js');
  new ProjectCompiler().compile({ typecheck });

  const { text } = await readValues(apis);
  if (!check) writeIfChanged(path, text);
  else if (!holds(path, text)) throw new Error(`${path} does not match the API: run build`);
}
