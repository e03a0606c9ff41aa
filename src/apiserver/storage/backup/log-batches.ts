import type { Backend, Batch, Position } from '../backend.js';
import { samePosition, startOf } from '../position.js';

export const headOf = async (backend: Backend): Promise<Position> => (await backend.read(Number.MAX_SAFE_INTEGER)).head;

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
