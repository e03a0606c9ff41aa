import { samePosition, startOf, type Backend, type Batch, type Position } from '../backends/backend.js';
import type { ObjectSource } from './object-source.js';

/** The log, oldest first, at least as far as the head was at the start. Throws if it does not chain up to the head. */
export async function* logBatches(backend: Backend): AsyncIterable<Batch> {
  let page = await backend.read(0);
  const goal = page.head;
  let reached = startOf(page);
  for (;;) {
    for (const batch of page.batches) {
      if (!samePosition(batch.parent, reached) || batch.position.revision <= reached.revision) throw brokenAt(reached);
      yield batch;
      reached = batch.position;
    }
    if (reached.revision >= page.head.revision && !samePosition(reached, page.head)) throw brokenAt(reached);
    if (reached.revision >= goal.revision) return;

    page = await backend.read(reached.revision);
    if (samePosition(startOf(page), reached)) continue;
    // A running server may have compacted the log between two pages. Then nothing older is left either.
    page = await backend.read(0);
    if (startOf(page).revision <= reached.revision) throw brokenAt(reached);
    reached = startOf(page);
  }
}

const brokenAt = ({ revision }: Position): Error =>
  new Error(`the store is damaged: its log does not lead from revision ${revision} to the head`);

/**
 * Fails at the end of a snapshot that lacks an object which the log holds and never deleted. A database looks like that
 * when its table of objects was emptied, or is still being loaded.
 */
export const withNoObjectMissing = (backend: Backend): ObjectSource => ({
  async snapshot(visit) {
    const { expected, lastRevision } = await keysInLog(backend);
    const position = await backend.snapshot((objects) => {
      for (const { key } of objects) expected.delete(key);
      return visit(objects);
    });
    if (expected.size === 0) return position;

    // A server may have deleted them meanwhile. If the log no longer reaches back to tell, they count as deleted.
    let reachesBack = position.revision === lastRevision;
    for await (const { parent, changes } of logBatches(backend)) {
      reachesBack ||= parent.revision <= lastRevision;
      if (parent.revision < lastRevision) continue;
      for (const { key, after } of changes) if (!after) expected.delete(key);
    }
    const [missing] = expected;
    if (missing === undefined || !reachesBack) return position;
    throw new Error(
      `the store lacks objects that were never deleted, such as ${missing}; it was emptied, or is being loaded`,
    );
  },
});

/** The size of the log bounds them. A damaged log proves nothing, and must not stand in the way of a backup. */
async function keysInLog(backend: Backend): Promise<{ expected: Set<string>; lastRevision: number }> {
  const expected = new Set<string>();
  let lastRevision = 0;
  try {
    for await (const { position, changes } of logBatches(backend)) {
      for (const { key, after } of changes) {
        if (after) expected.add(key);
        else expected.delete(key);
      }
      lastRevision = position.revision;
    }
  } catch {
    expected.clear();
  }
  return { expected, lastRevision };
}
