import { expired, hasReason } from '../../../machinery/errors/status.js';
import type { Store } from '../../storage/store.js';
import type { Snapshot, StoredObject } from '../../storage/types.js';
import { decodeToken, encodeToken, foreignToken } from '../continue-token.js';
import type { Call, Freshness, ListQuery, Page } from '../verbs.js';
import { prefixOf } from './keys.js';
import { catchUp, scanInBatches, selectInStore } from './selection.js';

export async function listFromStore(store: Store, call: Call, query: ListQuery): Promise<Page> {
  const { range, matches } = selectInStore(call, query);
  const prefix = prefixOf(call.codec.kind, call.namespace);
  const token = query.continue === undefined ? undefined : decodeContinueToken(query.continue);
  const freshness = token === undefined ? query.freshness : freshnessOf(token);
  await catchUp(store, freshness, call.signal);
  const snapshot = freshness.kind === 'exact' ? snapshotAt(store, freshness.revision, token) : store.snapshot();

  // Informers start with resourceVersion 0 and a limit, and Kubernetes gives them everything in one reply.
  const limit = freshness.kind === 'any' ? Infinity : query.limit;
  const items: StoredObject[] = [];
  for await (const batch of scanInBatches(snapshot.scan(range, token && prefix + token.after), matches, call.signal)) {
    if (items.push(...batch) > limit) break;
  }

  const resourceVersion = String(snapshot.revision);
  const last = items.length > limit ? items[limit - 1] : undefined;
  if (last === undefined) return { metadata: { resourceVersion }, items };
  const hasSelector = query.labelSelector.length > 0 || query.fieldSelector.length > 0;
  return {
    metadata: {
      resourceVersion,
      continue: encodeContinueToken({ revision: snapshot.revision, after: last.key.slice(prefix.length) }),
      remainingItemCount: hasSelector ? undefined : snapshot.count(range, last.key),
    },
    items: items.slice(0, limit),
  };
}

const freshnessOf = ({ revision }: ContinueToken): Freshness =>
  revision === undefined ? { kind: 'latest' } : { kind: 'exact', revision };

function snapshotAt(store: Store, revision: number, token: ContinueToken | undefined): Snapshot {
  try {
    return store.snapshot(revision);
  } catch (error) {
    if (!hasReason(error, 'Expired')) throw error;
    if (token === undefined) throw expired('The resourceVersion for the provided list is too old.');
    throw expired(
      'The provided continue parameter is too old. List again from the start, or use the token in this reply to ' +
        'get the remaining objects as they are now.',
      { continue: encodeContinueToken({ revision: undefined, after: token.after }) },
    );
  }
}

/** Where a list left off. It holds no server-side state, so it works after a restart and on any server. */
export interface ContinueToken {
  /** Undefined to go on in the latest state, once the first page's has expired. */
  readonly revision: number | undefined;
  /** The last key sent, less the prefix that the request's own path gives. */
  readonly after: string;
}

const encodeContinueToken = (token: ContinueToken): string => encodeToken(token);

export function decodeContinueToken(text: string): ContinueToken {
  const { revision, after } = decodeToken(text);
  if (typeof after === 'string') {
    if (revision === undefined) return { revision, after };
    if (typeof revision === 'number' && Number.isSafeInteger(revision) && revision > 0) return { revision, after };
  }
  throw foreignToken();
}
