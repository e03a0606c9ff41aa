import { deadline } from '../../machinery/deadline.js';
import { revisionTooLarge } from '../../storage/errors.js';
import type { Store } from '../../storage/store.js';
import type { Freshness } from '../verbs.js';

/** How long a read waits for a revision that this server has not seen yet. */
const MAX_CATCH_UP_MS = 3000;

/** Resolves once the store is recent enough for the read. */
export async function catchUp(store: Store, freshness: Freshness, signal: AbortSignal): Promise<void> {
  if (freshness.kind === 'latest' || store.isCutOff) await store.refresh(signal);
  if (freshness.kind === 'latest' || freshness.kind === 'any') return;
  if (store.revision >= freshness.revision) return;

  const wait = deadline(signal, MAX_CATCH_UP_MS);
  const reached = await store.reach(freshness.revision, wait.signal).finally(() => wait.end());
  if (!reached) throw revisionTooLarge(freshness.revision, store.revision);
}
