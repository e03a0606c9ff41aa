import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { Command } from 'commander';
import { guardPasswords } from '../apiserver/commands/passwords.js';
import { dependencyFor } from './dependency.js';
import { generateProject } from './generate.js';
import { library, rangeOf } from './library.js';
import { projectNames } from './project-names.js';
import { writeTemplates } from './templates.js';

interface InitOptions {
  readonly group: string;
  readonly kind: string;
  readonly name?: string;
}

export const initCommand = (): Command =>
  new Command(`${library.name} init`)
    .description('Writes a project that serves one kind, with its tests, manifests and Dockerfile.')
    .argument('<dir>', 'a folder that is empty, or does not exist yet')
    .requiredOption('--group <group>', "the API's group, such as lamps.example.com")
    .requiredOption('--kind <kind>', 'its first kind, such as Lamp')
    .option('--name <name>', "names the program, its image and its namespace (default: the folder's name)")
    .action(init);

export async function runInit(args: readonly string[]): Promise<void> {
  await guardPasswords(initCommand()).parseAsync(args, { from: 'user' });
}

async function init(dir: string, { group, kind, name = basename(resolve(dir)) }: InitOptions): Promise<void> {
  const names = projectNames({ name, group, kind });
  if (existsSync(dir) && !statSync(dir).isDirectory()) throw new Error(`${dir} is a file, not a folder`);
  const [taken] = existsSync(dir) ? readdirSync(dir).filter((entry) => entry !== '.git') : [];
  if (taken !== undefined) throw new Error(`${dir} is not empty: it holds ${taken}`);

  // Put together elsewhere, so that a failure leaves nothing behind.
  const draft = mkdtempSync(join(tmpdir(), 'project-'));
  try {
    writeTemplates(draft, {
      ...names,
      library: library.name,
      dependency: JSON.stringify(dependencyFor(draft)),
      typescript: rangeOf('typescript'),
    });
    await generateBeforeInstall(draft);
    // Made first, or it would take the private mode of the draft.
    mkdirSync(dir, { recursive: true });
    cpSync(draft, dir, { recursive: true });
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  console.log(`Wrote ${name} to ${dir}. In that folder, run:\n\n  npm install\n  npm test\n  npm start`);
}

/** The types import the library, so it is lent to the project meanwhile. */
async function generateBeforeInstall(dir: string): Promise<void> {
  const modules = join(dir, 'node_modules');
  mkdirSync(modules);
  symlinkSync(library.root, join(modules, library.name), 'junction');
  const lines: string[] = [];
  const succeeded = await generateProject({
    folders: [join(dir, 'src/apis')],
    manifests: join(dir, 'deployment'),
    mode: 'update',
    print: (line) => lines.push(line),
  });
  if (!succeeded) throw new Error(`these names do not make a valid API:\n${lines.join('\n')}`);
  rmSync(modules, { recursive: true });
}
