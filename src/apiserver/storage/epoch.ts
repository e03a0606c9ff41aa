import type { Backend, Batch } from './backend.js';
import type { Cache } from './cache.js';
import { revisionBeyond } from './jump.js';
import { newPosition, samePosition, startOf } from './position.js';

/**
 * Makes sure that `cache` answers for no revision up to `issuedRevision`: they may have named other writes, in a
 * history that the backend has lost. Unless another server has seen to that already, it starts a new epoch.
 */
export async function disownRevisions(backend: Backend, cache: Cache, issuedRevision: number): Promise<void> {
  while (cache.oldestRevision <= issuedRevision) {
    const appended: Batch[] = [];
    await backend.append(cache.position.revision, (missed) => {
      if (!samePosition(startOf(missed), cache.position)) throw new Error('the log moved on while it was being loaded');
      cache.absorb(missed.batches);
      if (!samePosition(cache.position, missed.head) || cache.oldestRevision > issuedRevision) return undefined;
      // Other servers may have issued revisions that this one never saw.
      const revision = revisionBeyond(Math.max(issuedRevision, missed.head.revision));
      appended.push({ parent: missed.head, position: newPosition(revision), changes: [] });
      return appended[0];
    });
    cache.absorb(appended);
  }
}
