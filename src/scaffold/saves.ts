import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sourceFiles } from './api-folders.js';

/** Polled, since `fs.watch` loses a file that an editor replaces, and hears nothing across some mounts. */
const POLL_INTERVAL_MS = 100;

/** Not the swap and backup files that editors write beside them. */
const SOURCE = /\.([cm]?[jt]sx?|json)$/;

function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${path} ${stats?.ctimeMs} ${stats?.size}`;
}

function stampOfSources(): string {
  try {
    return ['tsconfig.json', ...sourceFiles().filter((path) => SOURCE.test(path))].map(stampOf).join('\n');
  } catch {
    // A folder went while it was being read.
    return '';
  }
}

/**
 * Aborts once a file under `src` has changed from now on, and the changes have paused. `inputs` may name further files
 * at any time.
 */
export function nextSave(inputs: () => readonly string[]): AbortSignal {
  const saved = new AbortController();
  const [before, others] = [stampOfSources(), new Map<string, string>()];
  function hasOtherChanged(): boolean {
    for (const path of inputs().filter((each) => !each.startsWith(resolve('src') + '/'))) {
      if (!others.has(path)) others.set(path, stampOf(path));
    }
    return [...others].some(([path, stamp]) => stampOf(path) !== stamp);
  }

  void (async () => {
    for (let [last, now] = [before, before]; now !== last || (now === before && !hasOtherChanged());) {
      await sleep(POLL_INTERVAL_MS);
      [last, now] = [now, stampOfSources()];
    }
    saved.abort(new Error('a file was saved again'));
  })();
  return saved.signal;
}
