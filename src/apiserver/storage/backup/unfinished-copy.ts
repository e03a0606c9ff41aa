import type { Backend } from '../backend.js';
import { headOf } from './log-batches.js';

const MARK = 'unfinished copy of ';

/**
 * Until a copy is finished, the name of the target's last commit says whose copy it is. Any server's write replaces
 * that name, so a target that bears it holds nothing of its own, and a rerun may change it.
 */
export const markFor = (sourceName: string): string => `${MARK}${sourceName} #`;

/** The source of such a store may be in use still, and may hold more. */
export async function refuseUnfinishedCopy(backend: Backend): Promise<void> {
  const { commit } = await headOf(backend);
  if (!commit.startsWith(MARK)) return;
  const source = commit.slice(MARK.length, commit.lastIndexOf(' #'));
  throw new Error(`the store is an unfinished copy of ${source}; run the same "store copy" again to finish it`);
}
