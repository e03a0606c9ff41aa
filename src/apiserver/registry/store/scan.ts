import { setImmediate as nextTurn } from 'node:timers/promises';
import type { StoredObject } from '../../storage/types.js';

/** Few enough that a selector which decodes each object holds up other requests for milliseconds only. */
const OBJECTS_PER_TURN = 1000;

/** The objects that match, in batches, letting other requests run between them. */
export async function* scanInTurns(
  objects: Iterable<StoredObject>,
  matches: (object: StoredObject) => boolean,
  signal: AbortSignal,
): AsyncGenerator<StoredObject[]> {
  let batch: StoredObject[] = [];
  let visited = 0;
  for (const object of objects) {
    if (matches(object)) batch.push(object);
    if (++visited % OBJECTS_PER_TURN !== 0) continue;
    yield batch;
    batch = [];
    await nextTurn(undefined, { signal });
  }
  yield batch;
}
