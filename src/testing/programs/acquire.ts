import { accessSync, constants } from 'node:fs';
import { devNull } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { messageOf } from '../../machinery/errors/message-of.js';
import { cacheDir, publish, publishedAs, withdraw } from './cache.js';
import type { Program } from './catalog.js';
import { runOrThrow } from './child.js';
import { archiveInstaller, condaInstaller, type Installer } from './installers.js';

const PROGRESS_INTERVAL_MS = 5_000;
/** macOS scans a large program before its first run. */
const PROBE_TIMEOUT_MS = 60_000;

/** Takes one line for a person who is waiting. */
export type Progress = (line: string) => void;

export interface AcquireOptions {
  readonly env?: NodeJS.ProcessEnv;
  /** Hears of installs only; finding a program is silent. */
  readonly progress?: Progress;
}

/** The message says what was tried and what to install. */
export class ProgramUnavailable extends Error {
  override readonly name = 'ProgramUnavailable';

  constructor(program: Program, failures: readonly string[]) {
    super(
      [
        `${program.name} ${describeVersions(program)} is needed, and could not be found or installed:`,
        ...failures.map((failure) => `  - ${failure}`),
        `Install it (${program.homepage}) on PATH, or in a folder named by KUBEBUILDER_ASSETS.`,
      ].join('\n'),
    );
  }
}

/**
 * The path of a program of a fitting version. It is the user's own, from KUBEBUILDER_ASSETS or PATH, or else one that
 * is installed into the cache once: by micromamba, or else from its makers' archive.
 */
export async function acquireProgram(program: Program, options: AcquireOptions = {}): Promise<string> {
  const { env = process.env, progress = () => undefined } = options;
  const failures: string[] = [];
  const fits = async (file: string) => {
    const failure = await whyUnfit(file, program, env);
    if (failure !== undefined) failures.push(failure);
    return failure === undefined;
  };

  for (const file of executablesNamed(program.name, [env.KUBEBUILDER_ASSETS, env.PATH].join(delimiter))) {
    if (await fits(file)) return file;
  }

  const hasMicromamba = executablesNamed('micromamba', env.PATH).length > 0;
  const candidates = [
    program.condaPackage === undefined ? undefined : condaInstaller(program.condaPackage, hasMicromamba, env),
    program.archive && archiveInstaller(program.archive),
  ]
    .filter((installer) => installer !== undefined)
    .map((installer) => {
      const entry = join(cacheDir(env), installer.key);
      return { installer, entry, file: join(entry, installer.binDir, program.name) };
    });

  for (const { entry, file } of candidates) {
    const published = await publishedAs(entry);
    if (published === undefined) continue;
    if (await fits(file)) return file;
    await withdraw(entry, published);
  }

  for (const { installer, entry, file } of candidates) {
    const failure = installer.unusable ?? (await install(installer, entry, progress).catch(messageOf));
    if (failure !== undefined) failures.push(`${installer.title}: ${failure}`);
    else if (await fits(file)) return file;
  }
  throw new ProgramUnavailable(program, failures);
}

async function install(installer: Installer, entry: string, progress: Progress): Promise<undefined> {
  progress(`Installing ${installer.title}`);
  const startedAt = Date.now();
  let detail = 'still working';
  const ticker = setInterval(() => {
    progress(`  ${detail} (${Math.round((Date.now() - startedAt) / 1000)} s)`);
  }, PROGRESS_INTERVAL_MS);
  try {
    await publish(entry, (dir) => installer.install(dir, (latest) => (detail = latest)));
  } finally {
    clearInterval(ticker);
  }
}

/** Every executable of that name in a list of folders written like PATH, in order. */
export function executablesNamed(name: string, searchPath = ''): string[] {
  const dirs = searchPath.split(delimiter).filter((dir) => dir !== '');
  return [...new Set(dirs.map((dir) => resolve(dir, name)))].filter(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

const describeVersions = ({ versions: { from, through } }: Program): string =>
  from === through ? from : `${from} to ${through.includes('.') ? through : `${through}.x`}`;

/** Why the file will not do as the program, or undefined if it will. */
async function whyUnfit(file: string, program: Program, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  let output: string;
  try {
    // Some kubectl wrappers ask the user's current cluster which version to be.
    const options = { env: { ...env, KUBECONFIG: devNull }, timeoutMs: PROBE_TIMEOUT_MS };
    output = await runOrThrow([file, ...program.versionArgs], options);
  } catch (error) {
    return messageOf(error);
  }
  const version = /\d+\.\d+/.exec(output)?.[0];
  if (version === undefined) return `${file} does not say its version`;
  const fits = compare(version, program.versions.from) >= 0 && compare(version, program.versions.through) <= 0;
  return fits ? undefined : `${file} is version ${version}`;
}

/** Compares as many parts as the bound has. */
function compare(version: string, bound: string): number {
  const parts = version.split('.');
  const differences = bound.split('.').map((part, index) => Number(parts[index]) - Number(part));
  return differences.find((difference) => difference !== 0) ?? 0;
}
