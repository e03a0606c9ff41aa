import { setImmediate as nextTurn } from 'node:timers/promises';
import type { StoredObject } from '../../storage/types.js';

/** The objects that match, in batches, letting other requests run between them. */
export async function* scanInTurns(
  runs: Iterable<readonly StoredObject[]>,
  matches: (object: StoredObject) => boolean,
  signal: AbortSignal,
): AsyncGenerator<StoredObject[]> {
  let isFirst = true;
  for (const run of runs) {
    if (!isFirst) await nextTurn(undefined, { signal });
    isFirst = false;
    yield run.filter(matches);
  }
}
