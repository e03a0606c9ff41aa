import { expired, hasReason } from '../../../machinery/errors/status.js';
import { nameOf } from '../../storage/key-range.js';
import type { Tally } from '../../storage/records/usage.js';
import type { Store } from '../../storage/store.js';
import { decodeToken, encodeToken, foreignToken } from '../continue-token.js';
import type { Call, Freshness, ListQuery, Page } from '../verbs.js';
import type { Converter } from '../versions/converter.js';
import { namespaceIn, prefixOf } from './keys.js';
import { Listing } from './listing.js';
import { catchUp, selectInStore, type StoreSelection } from './selection.js';

export async function listFromStore(store: Store, call: Call, query: ListQuery, converter?: Converter): Promise<Page> {
  const token = query.continue === undefined ? undefined : decodeContinueToken(query.continue);
  try {
    return await list(store, call, query, selectInStore(store, call, query, converter), token);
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

async function list(
  store: Store,
  call: Call,
  query: ListQuery,
  selection: StoreSelection,
  token: ContinueToken | undefined,
): Promise<Page> {
  const { signal } = call;
  const freshness = token === undefined ? query.freshness : freshnessOf(token);
  await catchUp(store, freshness, signal);
  const snapshot = store.snapshot(freshness.kind === 'exact' ? freshness.revision : undefined);
  const listing = new Listing(store, snapshot, selection, call);

  const prefix = prefixOf(call.codec.kind, call.namespace);
  const scope = namespaceIn(nameOf(selection.range));
  const isCounted = token?.scope === scope && 'prefix' in selection.range;
  const from = token
    ? { afterKey: prefix + token.after, remaining: isCounted ? token.remaining : undefined }
    : await listing.start();
  // Informers start with resourceVersion 0 and a limit, and Kubernetes gives them everything in one reply if it has all in memory.
  const isWhole = freshness.kind === 'any' && fitsOneReply(store.tally(nameOf(selection.range)));
  const { part, next } = await listing.page(from, isWhole ? Infinity : query.limit);

  const { revision } = snapshot;
  const resourceVersion = String(revision);
  if (next?.afterKey === undefined) return { metadata: { resourceVersion }, ...part };
  const { afterKey, remaining } = next;
  const hasSelector = query.labelSelector.length > 0 || query.fieldSelector.length > 0;
  return {
    metadata: {
      resourceVersion,
      continue: encodeContinueToken({ revision, after: afterKey.slice(prefix.length), remaining, scope }),
      remainingItemCount: hasSelector ? undefined : remaining,
    },
    ...part,
  };
}

/** Some 100,000 objects of 1 KB. Much more would outlast the request, and an informer would never get its list. */
const MAX_WHOLE_REPLY_BYTES = 128 * 1024 * 1024;
/** About how much a body has been compressed. */
const BODY_EXPANSION = 10;

const fitsOneReply = ({ bytes, bodyBytes }: Tally): boolean =>
  bytes + bodyBytes * (BODY_EXPANSION - 1) <= MAX_WHOLE_REPLY_BYTES;

const freshnessOf = ({ revision }: ContinueToken): Freshness =>
  revision === undefined ? { kind: 'latest' } : { kind: 'exact', revision };

/** Where a list left off. It holds no server-side state, so it works after a restart and on any server. */
export interface ContinueToken {
  /** Undefined to go on in the latest state, once the first page's has expired. */
  readonly revision: number | undefined;
  /** The last key looked at, less the prefix that the request's own path gives. */
  readonly after: string;
  /** How many objects follow it in the namespace `scope`, or in all if that is empty. */
  readonly remaining?: number | undefined;
  readonly scope?: string;
}

const encodeContinueToken = (token: ContinueToken): string => encodeToken(token);

export function decodeContinueToken(text: string): ContinueToken {
  const { revision, after, remaining, scope } = decodeToken(text);
  if (typeof after !== 'string') throw foreignToken();
  if (revision === undefined) return { revision, after };
  if (!isCount(revision) || revision === 0) throw foreignToken();
  return isCount(remaining) && typeof scope === 'string' ? { revision, after, remaining, scope } : { revision, after };
}

const isCount = (value: unknown): value is number =>
  typeof value === 'number' && Number.isSafeInteger(value) && value >= 0;
