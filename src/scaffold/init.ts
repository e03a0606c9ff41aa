import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { Command } from 'commander';
import { dependencyFor } from './dependency.js';
import { library, rangeOf } from './library.js';
import { projectNames } from './project-names.js';

interface InitOptions {
  readonly group: string;
  readonly kind: string;
  readonly name?: string;
  readonly apiVersion: string;
}

export const initCommand = (): Command =>
  new Command(`${library.name} init`)
    .description('Writes a project that serves one kind, with its tests, Dockerfile and values for the chart.')
    .argument('<dir>', 'a folder that is empty, or does not exist yet')
    .requiredOption('--group <group>', "the API's group, such as lamps.example.com")
    .requiredOption('--kind <kind>', 'its first kind, such as Lamp')
    .option('--api-version <version>', 'its first version', 'v1alpha1')
    .option('--name <name>', "names the program, its image and its namespace (default: the folder's name)")
    .action(init);

function init(dir: string, { group, kind, apiVersion: version, name = basename(resolve(dir)) }: InitOptions): void {
  const names = projectNames({ name, group, version, kind });
  if (existsSync(dir) && !statSync(dir).isDirectory()) throw new Error(`${dir} is a file, not a folder`);
  const [taken] = existsSync(dir) ? readdirSync(dir).filter((entry) => entry !== '.git') : [];
  if (taken !== undefined) throw new Error(`${dir} is not empty: it holds ${taken}`);

  // Put together elsewhere, so that a failure leaves nothing behind.
  const draft = mkdtempSync(join(tmpdir(), 'project-'));
  try {
    // Before there is a package.json, all of which npm would install.
    installCompiler(draft);
    writeTemplates(draft, {
      ...names,
      library: library.name,
      dependency: JSON.stringify(dependencyFor(draft)),
      typescript: rangeOf('typescript'),
    });
    build(draft);
    for (const built of ['node_modules', 'dist']) rmSync(join(draft, built), { recursive: true });
    // Made first, or it would take the private mode of the draft.
    mkdirSync(dir, { recursive: true });
    cpSync(draft, dir, { recursive: true });
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  console.log(`Wrote ${name} to ${dir}. In that folder, run:\n\n  npm install\n  npm test\n  npm run dev`);
}

/** The generator needs it, and this package does not bring one. */
function installCompiler(dir: string): void {
  const compiler = `typescript@${rangeOf('typescript')}`;
  const flags = ['--prefix', dir, '--no-save', '--prefer-offline', '--ignore-scripts', '--no-audit', '--no-fund'];
  run(dir, 'npm', ['install', ...flags, compiler], `npm could not install ${compiler}`);
}

function build(dir: string): void {
  // The types import the library.
  symlinkSync(library.root, join(dir, 'node_modules', library.name), 'junction');
  const args = [join(library.root, 'dist/main.js'), 'build', '--no-typecheck'];
  run(dir, process.execPath, args, 'these names do not make a valid API');
}

function run(cwd: string, program: string, args: readonly string[], failure: string): void {
  const { status, error, stderr } = spawnSync(program, args, { cwd, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${failure}:\n${error?.message ?? stderr.trimEnd()}`);
}

const TEMPLATES = join(library.root, 'artifacts/project');
/** Keeps npm, git and the linters from taking a template for the file that it stands for. */
const SUFFIX = '.tmpl';

/** Writes each template into `dir`, with every `{{key}}` in its path and its text replaced. */
function writeTemplates(dir: string, values: Readonly<Record<string, string>>): void {
  for (const path of readdirSync(TEMPLATES, { recursive: true, encoding: 'utf8' })) {
    if (!path.endsWith(SUFFIX)) continue;
    const filled = (text: string) =>
      text.replaceAll(/\{\{(\w+)\}\}/g, (_, key: string) => {
        const value = values[key];
        if (value === undefined) throw new Error(`the template ${path} asks for the unknown ${key}`);
        return value;
      });
    const target = join(dir, filled(path.slice(0, -SUFFIX.length)));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, filled(readFileSync(join(TEMPLATES, path), 'utf8')));
  }
}
