import { delimiter, join } from 'node:path';
import { messageOf } from '../../machinery/errors/message-of.js';
import { cacheDir, publish, publishedAs, withdraw } from './cache.js';
import type { Program } from './catalog.js';
import { condaSource } from './conda.js';
import { archiveSource } from './download.js';
import { executablesNamed } from './search-path.js';
import type { Progress, Source } from './source.js';
import { describeVersions, objectionTo } from './version.js';

const PROGRESS_INTERVAL_MS = 5_000;

export interface AcquireOptions {
  readonly env?: NodeJS.ProcessEnv;
  /** Hears of installs only; finding a program is silent. */
  readonly progress?: Progress;
}

/** No source had the program. The message says what was tried and what to install. */
export class ProgramUnavailable extends Error {
  override readonly name = 'ProgramUnavailable';

  constructor(program: Program, objections: readonly string[]) {
    super(
      [
        `${program.name} ${describeVersions(program)} is needed, and could not be found or installed:`,
        ...objections.map((objection) => `  - ${objection}`),
        `Install it (${program.homepage}) on PATH, or in a folder named by KUBEBUILDER_ASSETS.`,
      ].join('\n'),
    );
  }
}

/** The path of a program of a fitting version: the user's own, or else a cached one, or else newly installed. */
export async function acquireProgram(program: Program, options: AcquireOptions = {}): Promise<string> {
  const { env = process.env, progress = () => undefined } = options;
  const objections: string[] = [];
  const fits = async (file: string) => {
    const objection = await objectionTo(file, program, env);
    if (objection !== undefined) objections.push(objection);
    return objection === undefined;
  };

  const searchPaths = [env.KUBEBUILDER_ASSETS, env.PATH, program.systemDirs?.join(delimiter)];
  for (const file of searchPaths.flatMap((dirs) => executablesNamed(program.name, dirs))) {
    if (await fits(file)) return file;
  }

  const candidates = [
    program.condaPackage === undefined ? undefined : condaSource(program.condaPackage, env),
    program.archive && archiveSource(program.archive),
  ]
    .filter((source) => source !== undefined)
    .map((source) => {
      const entry = join(cacheDir(env), source.key);
      return { source, entry, file: join(entry, source.binDir, program.name) };
    });

  for (const { entry, file } of candidates) {
    const published = await publishedAs(entry);
    if (published === undefined) continue;
    if (await fits(file)) return file;
    await withdraw(entry, published);
  }

  for (const { source, entry, file } of candidates) {
    const failure = source.obstacle ?? (await install(source, entry, progress).catch(messageOf));
    if (failure !== undefined) objections.push(`${source.title}: ${failure}`);
    else if (await fits(file)) return file;
  }
  throw new ProgramUnavailable(program, objections);
}

async function install(source: Source, entry: string, progress: Progress): Promise<undefined> {
  progress(`Installing ${source.title}`);
  const startedAt = Date.now();
  let detail = 'still working';
  const ticker = setInterval(() => {
    progress(`  ${detail} (${Math.round((Date.now() - startedAt) / 1000)} s)`);
  }, PROGRESS_INTERVAL_MS);
  try {
    await publish(entry, (dir) => source.install(dir, (latest) => (detail = latest)));
  } finally {
    clearInterval(ticker);
  }
}
