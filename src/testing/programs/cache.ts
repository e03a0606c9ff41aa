import { existsSync } from 'node:fs';
import { lstat, mkdir, mkdtemp, readdir, readlink, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';

/** No install takes this long, so an unpublished folder of this age was interrupted. */
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

export function cacheDir({ XDG_CACHE_HOME = '' }: NodeJS.ProcessEnv): string {
  return join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), '.cache'), 'local-control-plane');
}

/**
 * Fills a private folder, then publishes it as the symbolic link `entry`. So an entry is whole or absent, and of two
 * installs at once the first to finish wins. A link, since a conda environment cannot be moved once it is made.
 */
export async function publish(entry: string, fill: (dir: string) => Promise<void>): Promise<void> {
  await mkdir(dirname(entry), { recursive: true });
  await removeAbandoned(entry);
  const dir = await mkdtemp(`${entry}@`);
  try {
    await fill(dir);
    await symlink(basename(dir), entry);
  } catch (error) {
    await rm(dir, { recursive: true, force: true });
    if (!existsSync(entry)) throw error;
  }
}

/** The folder that an entry stands for, if it is published. */
export const publishedAs = (entry: string): Promise<string | undefined> => readlink(entry).catch(() => undefined);

/** Takes a damaged entry out of use, unless someone has replaced it since it was found to be `damaged`. */
export async function withdraw(entry: string, damaged: string): Promise<void> {
  if ((await publishedAs(entry)) === damaged) await rm(entry, { force: true });
}

async function removeAbandoned(entry: string): Promise<void> {
  const published = await publishedAs(entry);
  for (const name of await readdir(dirname(entry))) {
    if (!name.startsWith(`${basename(entry)}@`) || name === published) continue;
    const dir = join(dirname(entry), name);
    const stats = await lstat(dir).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) await rm(dir, { recursive: true, force: true });
  }
}
