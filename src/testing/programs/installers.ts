import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { Archive } from './catalog.js';
import { runOrThrow } from './child.js';

export const PLATFORM = `${process.platform}-${process.arch}`;

/** Time for a few hundred megabytes over a slow line. */
const INSTALL_TIMEOUT_MS = 30 * 60_000;
/** Well above any pinned archive; it only keeps an endless reply from filling the disk. */
const MAX_ARCHIVE_BYTES = 1024 ** 3;

/** A way to put a program into the cache. */
export interface Installer {
  /** For messages: "Installing …". */
  readonly title: string;
  /** The name of its entry in the cache. */
  readonly key: string;
  /** Where `install` leaves the programs, below its folder. */
  readonly binDir: string;
  /** Why it cannot be used on this machine, if it cannot. */
  readonly unusable?: string;
  /** `report` replaces the detail shown with the next line of progress. */
  install(dir: string, report: (detail: string) => void): Promise<void>;
}

/** For the programs that no archive holds, and for a machine that reaches only package mirrors. */
export function condaInstaller(condaPackage: string, hasMicromamba: boolean, env: NodeJS.ProcessEnv): Installer {
  return {
    title: `${condaPackage} from conda-forge`,
    key: `conda-${condaPackage.replace(/[^\w.]+/g, '-')}-${PLATFORM}`,
    binDir: 'env/bin',
    unusable: hasMicromamba ? undefined : 'micromamba is not on PATH',
    async install(dir) {
      const create = ['create', '--yes', '--quiet', '--prefix', join(dir, 'env')];
      const channel = ['--override-channels', '-c', 'conda-forge'];
      await runOrThrow(['micromamba', ...create, ...channel, condaPackage], { env, timeoutMs: INSTALL_TIMEOUT_MS });
    },
  };
}

/** For a machine that has only Node. */
export function archiveInstaller({ name, binDir, files }: Archive): Installer | undefined {
  const file = files[PLATFORM];
  if (file === undefined) return undefined;
  return {
    title: file.url,
    key: `${name}-${PLATFORM}`,
    binDir,
    async install(dir, report) {
      const saved = join(dir, 'archive.tar.gz');
      const sha512 = await download(file.url, saved, report);
      if (sha512 !== file.sha512) throw new Error(`its SHA-512 sum is ${sha512}, not the pinned ${file.sha512}`);
      await runOrThrow(['tar', '-xzf', saved, '-C', dir], { timeoutMs: INSTALL_TIMEOUT_MS });
      await rm(saved);
    },
  };
}

/** Saves the reply, and gives its SHA-512 sum. */
async function download(url: string, file: string, report: (detail: string) => void): Promise<string> {
  const response = await fetch(url, { signal: AbortSignal.timeout(INSTALL_TIMEOUT_MS) }).catch((error: unknown) => {
    // fetch's own message is always "fetch failed".
    throw new Error(messageOf(error instanceof Error ? (error.cause ?? error) : error), { cause: error });
  });
  if (!response.ok || response.body === null) throw new Error(`the server answered ${response.status}`);

  const total = Number(response.headers.get('content-length'));
  const hash = createHash('sha512');
  async function* measure(chunks: AsyncIterable<Uint8Array>) {
    let received = 0;
    for await (const chunk of chunks) {
      received += chunk.length;
      if (received > MAX_ARCHIVE_BYTES) throw new Error(`it is larger than ${megabytes(MAX_ARCHIVE_BYTES)}`);
      hash.update(chunk);
      report(total > 0 ? `${megabytes(received)} of ${megabytes(total)}` : megabytes(received));
      yield chunk;
    }
  }
  await pipeline(measure(response.body), createWriteStream(file));
  return hash.digest('hex');
}

const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`;
