import { CHUNK_BYTES, samePosition, startOf, type Backend, type Batch, type Position } from '../backends/backend.js';

/** The log, oldest first, at least as far as the head was at the start. Throws if it does not chain up to the head. */
export async function* logBatches(backend: Pick<Backend, 'read'>, afterRevision = 0): AsyncIterable<Batch> {
  let page = await backend.read(afterRevision, CHUNK_BYTES);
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

    page = await backend.read(reached.revision, CHUNK_BYTES);
    if (samePosition(startOf(page), reached)) continue;
    // A running server may have compacted the log between two pages. Then nothing older is left either.
    page = await backend.read(0, CHUNK_BYTES);
    if (startOf(page).revision <= reached.revision) throw brokenAt(reached);
    reached = startOf(page);
  }
}

/** The objects may be sound all the same. */
export class BrokenLog extends Error {}

const brokenAt = ({ revision }: Position): Error =>
  new BrokenLog(
    `the store is damaged: its log does not lead from revision ${revision} to the head; "store migrate" drops the log`,
  );

export async function dropLogThrough(backend: Backend, revision: number): Promise<void> {
  for (let more = true; more;) ({ more } = await backend.compact(revision));
}

/** A few megabytes of keys. A table that was emptied, or is being loaded, shows in far fewer. */
export const MAX_RECENT_KEYS = 20_000;

/** The objects that were written last and not deleted, up to a revision. */
export interface RecentKeys {
  readonly keys: Set<string>;
  readonly revision: number;
}

/** A damaged log proves nothing, and must not stand in the way of a backup. It gives no keys. */
export async function recentKeys(backend: Pick<Backend, 'read'>): Promise<RecentKeys> {
  // Two generations, since dropping the oldest of one large set, again and again, is slow.
  let [older, newer, revision] = [new Set<string>(), new Set<string>(), 0];
  try {
    for await (const { position, changes } of logBatches(backend)) {
      for (const { key, after } of changes) {
        older.delete(key);
        if (!after) newer.delete(key);
        else if (newer.has(key) || newer.size < MAX_RECENT_KEYS / 2) newer.add(key);
        else [older, newer] = [newer, new Set([key])];
      }
      revision = position.revision;
    }
  } catch {
    return { keys: new Set(), revision };
  }
  return { keys: new Set([...older, ...newer]), revision };
}

/** Those of the keys that were not deleted since. If the log no longer reaches back to tell, all count as deleted. */
export async function neverDeleted(backend: Pick<Backend, 'read'>, recent: RecentKeys): Promise<string[]> {
  const keys = new Set(recent.keys);
  if (keys.size === 0) return [];
  let reached = recent.revision;
  for await (const { parent, position, changes } of logBatches(backend, reached)) {
    if (parent.revision !== reached) return [];
    for (const { key, after } of changes) if (!after) keys.delete(key);
    reached = position.revision;
  }
  const { head, batches } = await backend.read(reached, 0);
  return startOf({ head, batches }).revision === reached ? [...keys] : [];
}
